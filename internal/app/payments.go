package app

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/payments/adyen"
	"github.com/holdfast/holdfast/internal/payments/stripe"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/jobs"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/renewals"
	"github.com/holdfast/holdfast/internal/sandbox"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/webhooks"
)

var gatewayDrivers = []upstream.Driver[payments.Gateway]{
	stripe.Driver,
	adyen.Driver,
	sandbox.GatewayDriver,
}

// ConnectGateways builds the configured gateways' adapters. It makes no call.
func ConnectGateways(settings Settings, wall clock.Clock) (payments.Gateways, error) {
	settings.PublicURL = settings.payerURL()
	for name := range settings.Gateways {
		if _, taken := settings.Suppliers[name]; taken {
			return nil, fmt.Errorf("gateways.%s: a supplier has this name too, and they would share a webhook address", name)
		}
		if settings.PublicURL == "" {
			return nil, errors.New("public_url: is required with a gateway, because customers pay through an address below it")
		}
	}
	return connect("gateways", gatewayDrivers, settings.Gateways, settings, wall)
}

// payerURL is where customers' browsers reach the API. In a sandbox they may be on this machine.
func (s Settings) payerURL() string {
	if s.PublicURL == "" && s.Sandbox {
		return "http://" + s.Listen
	}
	return s.PublicURL
}

func (a *App) wirePayments() {
	a.Payments = payments.New(payments.Options{
		DB: a.DB, Gateways: a.Gateways, PublicURL: a.Settings.payerURL(), Interval: a.Settings.Reconcile.Interval, Log: a.Log,
		Renewals: a.comingRenewals,
	})
	for name, link := range a.Gateways {
		a.Receiver.Sources[name] = webhooks.FromGateway(link, a.Payments)
	}
}

func (a *App) comingRenewals(ctx context.Context, tx *postgres.Tx, customer id.Customer, days int) (total money.Money, err error) {
	for service, err := range a.Renewals.Upcoming(ctx, tx, renewals.Horizon{Customer: customer, Days: days}) {
		if err != nil {
			return total, err
		}
		total = total.Add(service.Total.Times(len(service.Periods)))
	}
	return total, nil
}

func (a *App) paymentJobs() []jobs.Job {
	if len(a.Gateways) == 0 {
		return nil
	}
	return []jobs.Job{
		{Name: "read_gateway_notices", Every: 5 * time.Minute, Run: a.Payments.CatchUp},
		{Name: "top_up_low_wallets", Every: 15 * time.Second, Run: a.Payments.TopUpLow},
		{Name: "top_up_for_renewals", Every: time.Hour, Run: a.Payments.TopUpAhead},
	}
}
