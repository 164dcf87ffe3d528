package stripe

import (
	"context"
	"encoding/json"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"time"

	sdk "github.com/stripe/stripe-go/v85"

	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/upstream"
)

const fraudWarning = "radar.early_fraud_warning.created"

// eventTypes is what can change a top-up. The list call takes at most twenty.
var eventTypes = []string{
	"checkout.session.completed", "checkout.session.expired",
	"checkout.session.async_payment_succeeded", "checkout.session.async_payment_failed",
	"payment_intent.succeeded", "payment_intent.payment_failed", "payment_intent.canceled",
	"charge.updated", "charge.refunded", "refund.created", "refund.updated", "refund.failed",
	"charge.dispute.created", "charge.dispute.closed", "charge.dispute.funds_withdrawn", "charge.dispute.funds_reinstated",
	fraudWarning,
}

// event is the little that we read of one, which is the same in every API version.
type event struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Livemode bool   `json:"livemode"`
	Account  string `json:"account"` // set if it is a connected account's
	Data     struct {
		Object json.RawMessage `json:"object"`
	} `json:"data"`
}

type subject struct {
	ID             string            `json:"id"`
	Object         string            `json:"object"`
	PaymentIntent  string            `json:"payment_intent"`
	Metadata       map[string]string `json:"metadata"`
	AmountReceived int64             `json:"amount_received"`
	Currency       string            `json:"currency"`
}

func (*gateway) Acknowledgement() upstream.Acknowledgement { return upstream.Acknowledgement{} }

func (g *gateway) Notices(_ context.Context, request upstream.Inbound) ([]payments.Notice, error) {
	if !g.verified(request) {
		return nil, upstream.ErrUnverified
	}
	var e event
	if json.Unmarshal(request.Body, &e) == nil {
		if notice, ok := g.notice(e); ok {
			return []payments.Notice{notice}, nil
		}
	}
	return nil, nil
}

var signedAt = regexp.MustCompile(`(?:^|,)t=([^,]*)`)

// verified checks the time itself, because the library lets any future one pass.
func (g *gateway) verified(request upstream.Inbound) bool {
	header := request.Header.Get("Stripe-Signature")
	times := signedAt.FindAllStringSubmatch(header, -1)
	if len(times) != 1 { // or the one that is checked need not be the one that is signed
		return false
	}
	seconds, err := strconv.ParseInt(times[0][1], 10, 64)
	if err != nil || request.Now.Sub(time.Unix(seconds, 0)).Abs() > sdk.WebhookDefaultTolerance {
		return false
	}
	return slices.ContainsFunc(g.secrets, func(secret config.Secret) bool {
		return sdk.ValidatePayload(request.Body, header, string(secret), sdk.WithIgnoreTolerance()) == nil
	})
}

func (g *gateway) notice(e event) (payments.Notice, bool) {
	var about subject
	if e.Livemode != g.live || e.Account != "" || !slices.Contains(eventTypes, e.Type) || json.Unmarshal(e.Data.Object, &about) != nil {
		return payments.Notice{}, false
	}
	notice := payments.Notice{ID: e.ID, TopUp: payments.TopUpID(about.Metadata[topUpField]), Payment: about.PaymentIntent}
	if about.Object == "payment_intent" {
		notice.Payment, notice.Claimed = about.ID, digits.Money(about.AmountReceived, about.Currency)
	}
	if e.Type == fraudWarning { // it moves no money, so the event's word is enough
		notice.Facts = []payments.Fact{{Kind: payments.Warning, ID: about.ID, Payment: about.PaymentIntent, Note: "the payer's bank suspects fraud"}}
	}
	return notice, true
}

func (*gateway) History() time.Duration { return 30 * 24 * time.Hour }

func (g *gateway) NoticesSince(ctx context.Context, since time.Time) iter.Seq2[payments.Notice, error] {
	params := &sdk.EventListParams{
		ListParams:   sdk.ListParams{Limit: new(pageSize)},
		CreatedRange: &sdk.RangeQueryParams{GreaterThanOrEqual: since.Unix()},
		Types:        sdk.StringSlice(eventTypes),
	}
	return listing(ctx, g.client.V1Events.List, params, func(listed *sdk.Event) (payments.Notice, bool) {
		e := event{ID: listed.ID, Type: string(listed.Type), Livemode: listed.Livemode, Account: listed.Account}
		if listed.Data != nil {
			e.Data.Object = listed.Data.Raw
		}
		return g.notice(e)
	})
}
