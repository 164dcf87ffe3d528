package payments

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/payments/internal/store"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/upstream"
)

// Options is what an Engine is made from.
type Options struct {
	DB        *postgres.DB
	Gateways  Gateways
	PublicURL string        // where customers' browsers reach the API
	Interval  time.Duration // the first pause before a re-read
	Log       *slog.Logger
	// Renewals returns what a customer's automatic renewals will take from the
	// wallet within some days, apart from what is held already.
	Renewals func(ctx context.Context, tx *postgres.Tx, customer id.Customer, days int) (money.Money, error)
}

// Engine creates top-ups and advances them. Nothing in its memory matters.
type Engine struct {
	Options
	queues map[string]*Queue
}

// New returns an Engine. Top-ups advance only while something works its Queues.
func New(options Options) *Engine {
	e := &Engine{Options: options, queues: map[string]*Queue{}}
	for name, link := range options.Gateways {
		e.queues[name] = &Queue{engine: e, link: link, woken: make(chan struct{}, 1)}
	}
	return e
}

// Queues returns each gateway's queue, by its name.
func (e *Engine) Queues() map[string]*Queue { return e.queues }

// Unserved returns the gateways that have open top-ups, pending refunds or automatic
// top-up but are not configured, so that nothing would ever advance those.
func (e *Engine) Unserved(ctx context.Context) ([]string, error) {
	return store.New(e.DB).GatewayListUnserved(ctx, slices.AppendSeq([]string{}, maps.Keys(e.Gateways)))
}

// gateway returns the named gateway. The name may be left out if there is only one.
func (e *Engine) gateway(name string) (upstream.Link[Gateway], error) {
	names := slices.Sorted(maps.Keys(e.Gateways))
	if name == "" && len(names) == 1 {
		name = names[0]
	}
	link, configured := e.Gateways[name]
	switch {
	case configured:
		return link, nil
	case len(names) == 0:
		return link, fault.Refused("gateway_not_configured", "no payment gateway is configured")
	case name == "":
		return link, fault.Invalid("gateway", "name one of %s", strings.Join(names, ", "))
	default:
		return link, fault.Refused("gateway_not_configured", "no gateway named %q is configured", name)
	}
}

// wakeAfter has the gateway's loop look for work as soon as tx commits.
func (e *Engine) wakeAfter(tx *postgres.Tx, gateway string) {
	if queue, configured := e.queues[gateway]; configured {
		tx.Hint(queue.wake)
	}
}

// LedgerReference returns the reference under which the ledger knows one of a gateway's ids.
func LedgerReference(gateway, gatewayID string) string { return gateway + ":" + gatewayID }
