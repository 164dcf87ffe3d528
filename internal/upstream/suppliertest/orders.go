package suppliertest

import (
	"context"
	"crypto/rand"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/upstream"
)

func succeedsOnce[F http.Handler](x *trial[F]) {
	seen := x.sendAndFulfil()
	if x.sample.NoCall {
		require.Zero(x.t, seen.paid, "paid calls")
		require.Zero(x.t, x.effects(), "effects at the supplier")
	} else {
		require.Equal(x.t, 1, seen.paid, "paid calls")
	}
	x.lookUpAndFulfil()
}

// connect leaves the adapter with an idle connection, or with none. net/http
// resends by itself only on a connection that it has used before.
func (x *trial[F]) connect(reused bool) {
	x.supplier = x.harness.Open(x.t, x.fake, x.url)
	if reused {
		x.lookUp(nil)
	}
}

func (x *trial[F]) sendIntoDoubt(p plan, what string) {
	x.t.Helper()
	result, seen := x.send(p)
	x.expect(result, what, upstream.Unknown)
	require.Equal(x.t, 1, seen.paid, "%s: paid calls", what)
}

func requestLost[F http.Handler](x *trial[F], reused bool) {
	x.connect(reused)
	x.sendIntoDoubt(firstPaid(hangUp), "a lost request")

	result, _ := x.lookUp(nil)
	require.NotEqual(x.t, upstream.Fulfilled, result.Outcome, "the supplier never had this order")
	require.Zero(x.t, x.effects(), "effects at the supplier")
	if x.traits.AbsenceConclusive {
		x.expect(result, "an order that never arrived", upstream.Absent)
		x.request.Key = rand.Text()
		x.sendAndFulfil()
	}
}

func replyLost[F http.Handler](x *trial[F], reused bool) {
	x.connect(reused)
	x.sendIntoDoubt(firstPaid(afterActing(hangUp)), "a lost reply")
	x.connect(false) // another instance may be the one to look
	x.lookUpAndFulfil()
}

func garbledReplyIsUnknown[F http.Handler](x *trial[F]) {
	for name, garble := range x.garbles() {
		fresh := newTrial(x.t, x.harness, x.sample)
		fresh.sendIntoDoubt(fromPaid(garble), name)
		fresh.lookUpAndFulfil()
	}
}

func garbledLookUpIsUnknown[F http.Handler](x *trial[F]) {
	for name, garble := range x.garbles() {
		result, _ := x.lookUp(fromCall(1, garble))
		x.expect(result, name+", before the order", upstream.Unknown)
	}

	x.sendIntoDoubt(firstPaid(afterActing(hangUp)), "a lost reply")
	inDoubt := x.request
	sound, seen := x.lookUp(nil)
	for name, garble := range x.garbles() {
		for call := 1; call <= seen.calls; call++ {
			x.request = inDoubt
			result, _ := x.lookUp(fromCall(call, garble))
			if call == 1 {
				x.expect(result, name, upstream.Unknown)
			} else { // the calls before it may have been evidence enough
				x.expect(result, name+", part way", upstream.Unknown, upstream.Pending, sound.Outcome)
			}
		}
	}
	x.lookUpAndFulfil()
}

func turnedAwayIsNotActedOn[F http.Handler](x *trial[F]) {
	for _, status := range []int{http.StatusUnauthorized, http.StatusTooManyRequests} {
		what := http.StatusText(status)
		turnAway := x.errorReply(status, what)
		for _, p := range []plan{fromCall(1, turnAway), fromPaid(turnAway)} {
			result, _ := x.send(p)
			x.expect(result, what, upstream.Unavailable, upstream.Deferred)
		}
		result, _ := x.lookUp(fromCall(1, turnAway))
		x.expect(result, what+" to a look-up", upstream.Unavailable, upstream.Unknown)
	}
	require.Zero(x.t, x.effects(), "effects at the supplier")
	x.sendAndFulfil()
}

func deadSupplierIsNotActedOn[F http.Handler](x *trial[F]) {
	// No connection to this server is ever made, as nobody trusts its
	// certificate. A closed port would do, but a parallel test could take it.
	dead := httptest.NewUnstartedServer(x.wire)
	dead.Config.ErrorLog = log.New(io.Discard, "", 0)
	dead.StartTLS()
	defer dead.Close()
	x.supplier = x.harness.Open(x.t, x.fake, dead.URL)

	result, _ := x.send(nil)
	x.expect(result, "no connection", upstream.Unavailable, upstream.Deferred)
	result, _ = x.lookUp(nil)
	x.expect(result, "no connection for a look-up", upstream.Unavailable, upstream.Unknown)
	require.Zero(x.t, x.effects(), "effects at the supplier")
}

func keysMatchTraits[F http.Handler](x *trial[F]) {
	if x.traits.KeyLifetime == 0 {
		require.False(x.t, x.sendAndFulfil().keyed, "an idempotency key went to a supplier that does not honour keys")
		return
	}
	x.sendIntoDoubt(firstPaid(afterActing(hangUp)), "a lost reply")
	x.sendAndFulfil()
}

func echoedSecretsAreWithheld[F http.Handler](x *trial[F]) {
	// Every result is searched for secrets on its way back.
	for _, status := range []int{http.StatusBadRequest, http.StatusUnauthorized, http.StatusInternalServerError} {
		for _, secret := range x.secrets() {
			echo := x.errorReply(status, "we do not accept "+secret+" here")
			result, _ := x.send(fromPaid(echo))
			require.NotEqual(x.t, upstream.Fulfilled, result.Outcome)
			x.send(fromCall(1, echo))
			x.lookUp(fromCall(1, echo))
		}
	}
}

func anotherOrderIsNoEvidence[F http.Handler](x *trial[F]) {
	if !x.request.Action.Acquires() {
		return // the service is already ours, and has one open order at most
	}
	x.sendAndFulfil()
	if !x.prepare() {
		return // stopped before anything could be sent
	}
	result, _ := x.lookUp(nil)
	require.NotEqual(x.t, upstream.Fulfilled, result.Outcome, "the name was bought by another order")
	result, _ = x.send(nil)
	require.NotEqual(x.t, upstream.Fulfilled, result.Outcome, "the name was bought by another order")
	result, _ = x.lookUp(nil)
	require.NotEqual(x.t, upstream.Fulfilled, result.Outcome, "the name was bought by another order")
	require.Equal(x.t, 1, x.effects(), "effects at the supplier")
}

// overdue is a context whose deadline has passed but whose timer has not fired,
// as in a process that was frozen.
type overdue struct{ context.Context }

func (overdue) Deadline() (time.Time, bool) { return time.Now().Add(-time.Second), true }

func sendsNothingLate[F http.Handler](x *trial[F]) {
	x.connect(true)
	expired, cancel := context.WithTimeout(x.t.Context(), -time.Second)
	defer cancel()
	for _, ctx := range []context.Context{expired, overdue{x.t.Context()}} {
		var result upstream.Result
		seen := x.wire.during(nil, func() { result = x.supplier.Send(ctx, x.request) })
		require.Zero(x.t, seen.calls, "calls after the deadline")
		if !x.sample.NoCall {
			x.expect(result, "past the deadline", upstream.Unavailable, upstream.Deferred, upstream.Unknown)
		}
	}
}
