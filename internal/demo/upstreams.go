package demo

import (
	"context"
	"maps"
	"net/http"
	"time"

	"github.com/holdfast/holdfast/internal/app"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/sandbox"
	"github.com/holdfast/holdfast/internal/upstream"
)

const (
	supplierName = "sandbox"
	gatewayName  = "play"
)

// startUpstreams serves the sandbox's supplier and gateway, and adds them to the settings.
func (d *demo) startUpstreams(ctx context.Context) (err error) {
	d.supplier, err = sandbox.NewSupplier(sandbox.SupplierOptions{Clock: d.DB.Clock, BusinessTime: func() time.Time {
		now, _ := d.DB.Now(ctx) // fails only when the demo is stopping
		return now
	}})
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, d.supplier.Close)
	supplierURL, err := d.serve(ctx, anyPort, http.HandlerFunc(d.serveSupplier))
	if err != nil {
		return err
	}
	d.Settings.Suppliers = with(d.Settings.Suppliers, supplierName, upstream.Settings{Type: "generic", Timeout: 5 * time.Second, Own: config.Table{
		"base_url": supplierURL, "token": d.supplier.Token(), "webhook_secrets": []string{d.supplier.WebhookSecret()}, "settle_window": "10s",
	}})

	d.gateway = sandbox.NewGateway(d.DB.Clock)
	gatewayURL, err := d.serve(ctx, anyPort, d.gateway)
	d.Settings.Gateways = with(d.Settings.Gateways, gatewayName, upstream.Settings{Type: "sandbox", Own: config.Table{"base_url": gatewayURL}})
	return err
}

// serveSupplier cannot look up one order, which therefore stays in doubt for the console to show.
func (d *demo) serveSupplier(w http.ResponseWriter, r *http.Request) {
	if order := d.unreadable.Load(); order != nil && r.URL.Query().Get("reference") == *order {
		http.Error(w, `{"code":"registry_timeout","message":"The registry did not answer."}`, http.StatusGatewayTimeout)
		return
	}
	d.supplier.ServeHTTP(w, r)
}

// serve runs handler until ctx ends, and returns its URL.
func (d *demo) serve(ctx context.Context, address string, handler http.Handler) (string, error) {
	listener, err := listen(ctx, address)
	if err != nil {
		return "", err
	}
	d.group.Go(func() error { return app.ServeHTTP(ctx, listener, handler, d.Log) })
	return "http://" + listener.Addr().String(), nil
}

func with(configured map[string]upstream.Settings, name string, own upstream.Settings) map[string]upstream.Settings {
	all := map[string]upstream.Settings{}
	maps.Copy(all, configured)
	all[name] = own
	return all
}
