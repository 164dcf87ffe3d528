// Package suppliertest is the contract that every supplier adapter must pass.
//
// The suite stands between the adapter and its fake and breaks the HTTP
// exchanges itself, so a fake needs no fault code for it. It calls the adapter
// as package orders does: Check, Traits, Inspect where that is due, Send, LookUp.
package suppliertest

import (
	"net/http"
	"testing"

	"github.com/holdfast/holdfast/internal/upstream"
)

// Harness describes one adapter and its fake, F.
type Harness[F http.Handler] struct {
	// NewFake returns a fresh stateful fake. It is called for every test, so it
	// should be cheap.
	NewFake func(*testing.T) F
	// Open builds the adapter for a base URL. It may be called several times
	// for one fake.
	Open func(t *testing.T, fake F, baseURL string) upstream.Supplier
	// Paid picks out the one call of a Send that has the effect. It must not
	// read the body.
	Paid func(*http.Request) bool
	// Exempt, if set, picks out calls that are never broken, such as the
	// exchange of a key for a token.
	Exempt func(*http.Request) bool
	// ErrorBody, if set, writes an error as the supplier does. The default is
	// {"message": ...}.
	ErrorBody func(status int, message string) string
	// Secrets are the credentials that must never appear in a result.
	Secrets []string
	// Webhook, if set, returns a genuine webhook that gives at least one notice.
	Webhook func(t *testing.T, fake F) upstream.Inbound
	// WebhookSigned means that a webhook's body is signed, so a change shows.
	WebhookSigned bool
	// NoResourceIDs means that the supplier knows resources by name alone.
	NoResourceIDs bool

	Cases []Case[F]
}

// Case is one action on one kind of product.
type Case[F http.Handler] struct {
	Name string
	// Request returns a valid request, after putting into the fake whatever it
	// acts on. The suite sets Reference, Key, Baseline, SupplierOrderID and
	// FirstSentAt, and Customer if that is empty.
	Request func(t *testing.T, fake F) upstream.Request
	// Effects is the fake's own count of the times that it did what the request
	// asks, for any reference. Only its growth after Request matters.
	Effects func(fake F, request upstream.Request) int
	// Finish completes the order at the fake. It is called only if the adapter
	// says Pending, and is needed only then.
	Finish func(t *testing.T, fake F, request upstream.Request)
	// Paid, if set, replaces Harness.Paid.
	Paid func(*http.Request) bool
	// NoCall means that the action changes nothing at the supplier, though it
	// may read. Effects is not needed.
	NoCall bool
}

// Run checks every case against the contract.
func Run[F http.Handler](t *testing.T, harness Harness[F]) {
	t.Helper()
	for _, c := range harness.Cases {
		checks := map[string]func(*trial[F]){
			"succeeds once":                   succeedsOnce[F],
			"sends nothing past the deadline": sendsNothingLate[F],
		}
		if !c.NoCall {
			checks["request lost"] = func(x *trial[F]) { requestLost(x, false) }
			checks["request lost on a reused connection"] = func(x *trial[F]) { requestLost(x, true) }
			checks["reply lost"] = func(x *trial[F]) { replyLost(x, false) }
			checks["reply lost on a reused connection"] = func(x *trial[F]) { replyLost(x, true) }
			checks["garbled reply is unknown"] = garbledReplyIsUnknown[F]
			checks["garbled look-up is unknown"] = garbledLookUpIsUnknown[F]
			checks["turned away is not acted on"] = turnedAwayIsNotActedOn[F]
			checks["dead supplier is not acted on"] = deadSupplierIsNotActedOn[F]
			checks["keys are as the traits say"] = keysMatchTraits[F]
			checks["echoed secrets are withheld"] = echoedSecretsAreWithheld[F]
			checks["another order is no evidence"] = anotherOrderIsNoEvidence[F]
			checks["broken listing ends in an error"] = brokenListingsFail[F]
		}
		for name, check := range checks {
			t.Run(c.Name+"/"+name, func(t *testing.T) {
				t.Parallel()
				check(newTrial(t, harness, c))
			})
		}
	}
	t.Run("only verified webhooks are read", func(t *testing.T) {
		t.Parallel()
		onlyVerifiedWebhooks(newTrial(t, harness, harness.Cases[0]))
	})
}
