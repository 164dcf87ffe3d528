package sandbox_test

import (
	"context"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/sandbox"
	"github.com/holdfast/holdfast/internal/upstream"
)

func TestMagicNamesStrikeEveryKindAndLetTheOrderThroughInTheEnd(t *testing.T) {
	t.Parallel()
	const unknown, absent, fulfilled, refused = upstream.Unknown, upstream.Absent, upstream.Fulfilled, upstream.Refused
	for _, c := range []struct {
		word, ending               string
		sent, seen, repeat, afresh upstream.Outcome
		purchases                  int
	}{
		{"lost-reply", "01", unknown, fulfilled, fulfilled, refused, 1},
		{"lost-request", "02", unknown, absent, fulfilled, refused, 1},
		{"stored-500", "03", unknown, absent, unknown, fulfilled, 1},
		{"bought-500", "04", unknown, fulfilled, unknown, refused, 1},
		{"pending", "06", upstream.Pending, upstream.Pending, upstream.Pending, refused, 0},
		{"refused", "08", refused, absent, refused, refused, 0},
		{"premium", "09", refused, absent, refused, refused, 0},
		{"late", "10", unknown, absent, fulfilled, refused, 1},
		{"no-balance", "11", upstream.Deferred, absent, upstream.Deferred, fulfilled, 1},
		{"latest", "99", fulfilled, fulfilled, fulfilled, refused, 1},
	} {
		rig := newSupplierRig(t, sandbox.SupplierOptions{Delay: time.Hour})
		for kind, name := range map[catalog.Kind]string{
			catalog.Domain: c.word + ".com", catalog.Licence: c.word + "-2.example.org", catalog.Number: "+120298765" + c.ending,
		} {
			request := orderFor(catalog.Purchase, kind, name)
			rig.send(request, c.sent)
			require.Equal(t, c.seen, rig.lookUp(request).Outcome, name)
			rig.send(request, c.repeat)
			rig.send(underNewKey(request), c.afresh)
			require.Equal(t, c.purchases, rig.Count(name, catalog.Purchase), name)
			require.Equal(t, 3, rig.Requests(name, ""), name)
		}
	}
}

func TestTimedMagicEndsByItself(t *testing.T) {
	t.Parallel()
	rig := newSupplierRig(t, sandbox.SupplierOptions{Delay: time.Millisecond})
	rig.send(orderFor(catalog.Purchase, catalog.Domain, "slow.com"), upstream.Fulfilled)
	for name, want := range map[string]upstream.Outcome{"pending.com": upstream.Fulfilled, "rejected.com": upstream.Failed} {
		request := orderFor(catalog.Transfer, catalog.Domain, name)
		rig.send(request, upstream.Pending)
		require.Eventually(t, func() bool { return rig.lookUp(request).Outcome == want }, time.Minute, time.Millisecond, name)
	}
	rig.send(orderFor(catalog.Transfer, catalog.Domain, "rejected.com"), upstream.Pending)

	late := orderFor(catalog.Purchase, catalog.Domain, "late.com")
	rig.send(late, upstream.Unknown)
	rig.wall.Advance(time.Millisecond)
	require.Equal(t, upstream.Fulfilled, rig.lookUp(late).Outcome)
}

func TestWebhookMagic(t *testing.T) {
	t.Parallel()
	for name, want := range map[string][]string{
		"pending.com":            {"order.pending", "order.fulfilled"},
		"webhooks-dropped.com":   nil,
		"webhooks-doubled.com":   {"order.pending", "order.pending", "order.fulfilled", "order.fulfilled"},
		"webhooks-reordered.com": {"order.fulfilled", "order.pending"},
	} {
		rig := newSupplierRig(t, sandbox.SupplierOptions{Delay: time.Hour})
		heard, request := rig.listen(), orderFor(catalog.Purchase, catalog.Domain, name)
		rig.send(request, upstream.Pending)
		rig.FlushWebhooks()
		require.True(t, rig.Finish(request.Reference))
		require.False(t, rig.Fail(request.Reference))

		var types []string
		ids := map[string]bool{}
		for _, notice := range heard() {
			require.Equal(t, request.Reference, notice.Reference)
			types, ids[notice.ID] = append(types, notice.Type), true
		}
		require.Equal(t, want, types, name)
		require.Len(t, ids, min(len(want), 2), "a repeat keeps its id")
	}
}

func TestOnlyALiveKeyPreventsASecondRenewal(t *testing.T) {
	t.Parallel()
	for _, noKeys := range []bool{false, true} {
		rig := newSupplierRig(t, sandbox.SupplierOptions{NoKeys: noKeys})
		rig.AddResource(sandbox.Resource{Kind: catalog.Domain, Name: "example.com"})
		request := orderFor(catalog.Renew, catalog.Domain, "example.com")
		rig.send(request, upstream.Fulfilled)
		if !noKeys {
			rig.wall.Advance(24*time.Hour - time.Second)
			rig.send(request, upstream.Fulfilled)
			other := request
			other.Periods = 2
			rig.send(other, upstream.Conflict)
			require.Equal(t, 1, rig.Count("", ""))
			rig.wall.Advance(time.Second)
		}
		rig.send(request, upstream.Fulfilled)
		require.Equal(t, 1, rig.lookUp(request).Duplicates)
		require.Len(t, rig.OrdersFor(request.Reference), 2)
	}
}

func TestHeldRequestOutlivesItsCaller(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		stage       sandbox.Stage
		open        func(*sandbox.Gate)
		held, after int
	}{
		"released before acting": {sandbox.BeforeActing, (*sandbox.Gate).Release, 0, 1},
		"dropped before acting":  {sandbox.BeforeActing, (*sandbox.Gate).Drop, 0, 0},
		"dropped after acting":   {sandbox.AfterActing, (*sandbox.Gate).Drop, 1, 1},
	} {
		rig := newSupplierRig(t, sandbox.SupplierOptions{})
		rig.Hold("", "", c.stage).Release() // nothing came to it, so it is gone
		request := orderFor(catalog.Purchase, catalog.Domain, "example.com")
		gate := rig.Hold(request.Name, "", c.stage)
		caller, kill := context.WithCancel(t.Context())
		go func() {
			<-gate.Reached()
			kill()
		}()
		require.Equal(t, upstream.Unknown, rig.adapter.Send(caller, request).Outcome, name)
		require.Equal(t, "request_in_progress", rig.send(request, upstream.Unknown).Code, name)
		require.Equal(t, c.held, rig.Count("", ""), name)
		c.open(gate)
		require.Equal(t, c.after, rig.Count("", ""), name)
		rig.send(request, upstream.Fulfilled)
		require.Equal(t, 1, rig.Count("", ""), name)
	}
}

func TestScriptsAndOutages(t *testing.T) {
	t.Parallel()
	rig := newSupplierRig(t, sandbox.SupplierOptions{})
	request := orderFor(catalog.Purchase, catalog.Domain, "example.com")
	rig.Script("", catalog.Renew, sandbox.Refused)
	rig.Script(request.Name, catalog.Purchase, sandbox.RequestLost|sandbox.Pending, sandbox.NoBalance)
	for health, want := range map[sandbox.Health]upstream.Outcome{
		sandbox.Down: upstream.Unknown, sandbox.RateLimiting: upstream.Unavailable, sandbox.RejectingToken: upstream.Unavailable,
	} {
		rig.SetHealth(health)
		rig.send(request, want)
		require.Error(t, rig.adapter.(upstream.Prober).Probe(t.Context()))
	}
	rig.SetHealth(sandbox.Up)
	require.NoError(t, rig.adapter.(upstream.Prober).Probe(t.Context()))

	rig.send(request, upstream.Unknown)
	rig.send(underNewKey(request), upstream.Deferred)
	require.Empty(t, rig.Orders())
	require.True(t, rig.ActLate(request.Reference))
	require.False(t, rig.ActLate(request.Reference))
	require.True(t, rig.Finish(request.Reference))
	require.Equal(t, upstream.Fulfilled, rig.lookUp(request).Outcome)

	rig.ClearScripts()
	rig.send(orderFor(catalog.Renew, catalog.Domain, request.Name), upstream.Fulfilled)
}
