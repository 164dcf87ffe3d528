package suppliertest

import (
	"bytes"
	"errors"
	"iter"
	"net/http"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/upstream"
)

func brokenListingsFail[F http.Handler](x *trial[F]) {
	if !x.request.Action.Acquires() {
		return // a purchase gives every listing something to show
	}
	x.sendAndFulfil()
	for listing, read := range x.listings() {
		var err error
		seen := x.wire.during(nil, func() { err = read() })
		if errors.Is(err, upstream.ErrUnsupported) {
			continue
		}
		require.NoError(x.t, err, listing)
		for name, garble := range x.garbles() {
			for call := 1; call <= seen.calls; call++ {
				broken := x.wire.during(fromCall(call, garble), func() { err = read() })
				if broken.calls < call {
					continue // the adapter remembers something from the first reading
				}
				require.Error(x.t, err, "%s: %s at call %d", listing, name, call)
				require.NotErrorIs(x.t, err, upstream.ErrUnsupported, "%s: %s at call %d", listing, name, call)
				x.discreet(upstream.Result{Message: err.Error()})
			}
		}
	}
}

// listings returns a way to read each listing that the adapter has, to its end.
func (x *trial[F]) listings() map[string]func() error {
	ctx, now := x.t.Context(), time.Now()
	since := now.Add(-time.Hour)
	all := map[string]func() error{}
	if s, ok := x.supplier.(upstream.Inventory); ok {
		all["Resources"] = func() error { return drain(s.Resources(ctx)) }
	}
	if s, ok := x.supplier.(upstream.Biller); ok {
		all["Charges"] = func() error { return drain(s.Charges(ctx, since, now.Add(time.Hour))) }
	}
	if s, ok := x.supplier.(upstream.Historian); ok {
		all["Orders"] = func() error { return drain(s.Orders(ctx, since)) }
	}
	if s, ok := x.supplier.(upstream.Inbox); ok {
		all["Messages"] = func() error { return drain(s.Messages(ctx, since)) }
	}
	if s, ok := x.supplier.(upstream.Balancer); ok {
		all["Balance"] = func() error {
			_, err := s.Balance(ctx)
			return err
		}
	}
	return all
}

func drain[T any](listing iter.Seq2[T, error]) error {
	for _, err := range listing {
		if err != nil {
			return err
		}
	}
	return nil
}

func onlyVerifiedWebhooks[F http.Handler](x *trial[F]) {
	notifier, ok := x.supplier.(upstream.Notifier)
	if !ok {
		require.Nil(x.t, x.harness.Webhook, "the harness has a webhook, and the adapter is no Notifier")
		return
	}
	refuse := func(inbound upstream.Inbound, what string) {
		notices, err := notifier.Notices(x.t.Context(), inbound)
		require.ErrorIs(x.t, err, upstream.ErrUnverified, what)
		require.Empty(x.t, notices, what)
	}
	refuse(upstream.Inbound{Header: http.Header{}, Body: []byte("{}"), Now: time.Now()}, "no credentials")
	if x.harness.Webhook == nil {
		return
	}

	genuine := x.harness.Webhook(x.t, x.fake)
	notices, err := notifier.Notices(x.t.Context(), genuine)
	require.NoError(x.t, err)
	require.NotEmpty(x.t, notices)
	again, err := notifier.Notices(x.t.Context(), genuine)
	require.NoError(x.t, err)
	require.Len(x.t, again, len(notices))
	for i, notice := range notices {
		require.NotEmpty(x.t, notice.ID)
		require.Equal(x.t, notice.ID, again[i].ID, "a notice keeps its id on every delivery")
	}

	bare := upstream.Inbound{Header: http.Header{"Content-Type": genuine.Header.Values("Content-Type")}, Body: genuine.Body, Now: genuine.Now}
	refuse(bare, "a genuine body without its credentials")
	if x.harness.WebhookSigned {
		genuine.Body = append(bytes.Clone(genuine.Body), '0')
		refuse(genuine, "a changed body")
	}
}
