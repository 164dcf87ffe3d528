package generic

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/upstream"
)

const codeWrongReference = "wrong_reference"

// Send posts the order.
func (s *supplier) Send(ctx context.Context, request upstream.Request) upstream.Result {
	return s.send(ctx, request).Scrubbed(request.Details, s.token)
}

func (s *supplier) send(ctx context.Context, request upstream.Request) upstream.Result {
	key := request.Key
	if s.traits.KeyLifetime == 0 {
		key = ""
	}
	r, err := s.call(ctx, "/v1/orders", key, new(newOrderRequest(request)))
	if err != nil {
		return upstream.FromError(err)
	}
	if r.status < http.StatusOK || r.status > http.StatusAccepted {
		return s.refusal(r)
	}
	var placed struct {
		order
		problem
	}
	if err := json.Unmarshal(r.body, &placed); err != nil {
		return upstream.FromError(err)
	}
	if placed.Code.value == codeChargeInDoubt {
		return s.trouble(r)
	}
	result := placed.evidenceFor(request)
	result.RetryAfter = clock.RetryAfter(r.header, s.clock.Now())
	return result
}

// refusal reads an error from the paid call. Status and code must agree before
// it is believed that nothing was bought.
func (s *supplier) refusal(r reply) upstream.Result {
	result := s.trouble(r)
	type answer struct {
		status int
		code   string
	}
	switch (answer{r.status, result.Code}) {
	case answer{http.StatusUnprocessableEntity, upstream.CodeNotAvailable},
		answer{http.StatusUnprocessableEntity, upstream.CodePriceChanged},
		answer{http.StatusBadRequest, upstream.CodeInvalidRequest}:
		result.Outcome = upstream.Refused
	case answer{http.StatusPaymentRequired, upstream.CodeInsufficientBalance}:
		result.Outcome, result.KeySpent = upstream.Deferred, true
	case answer{http.StatusUnprocessableEntity, "idempotency_key_reused"}:
		result.Outcome = upstream.Conflict
	}
	return result
}

// weight orders what the records under one reference may show. A record that we
// cannot read outranks a failure, because it might be a purchase.
var weight = []upstream.Outcome{
	upstream.Absent, upstream.Failed, upstream.Unknown, upstream.Pending, upstream.Fulfilled, upstream.Conflict,
}

// LookUp reads every order that bears our reference.
func (s *supplier) LookUp(ctx context.Context, request upstream.Request) upstream.Result {
	found := upstream.Result{Outcome: upstream.Absent}
	var purchases []string
	judge := func(o order) (upstream.Result, error) { return o.evidenceFor(request), nil }
	for result, err := range list(ctx, s, "/v1/orders", url.Values{"reference": {string(request.Reference)}}, judge) {
		if errors.Is(err, upstream.ErrUnsupported) {
			return upstream.Unknown.Because("unexpected_status", "GET /v1/orders was not found: check base_url")
		}
		if err != nil {
			return s.failedRead(err, request.Details)
		}
		if result.Outcome == upstream.Fulfilled && (result.SupplierOrderID == "" || !slices.Contains(purchases, result.SupplierOrderID)) {
			purchases = append(purchases, result.SupplierOrderID)
		}
		if slices.Index(weight, result.Outcome) > slices.Index(weight, found.Outcome) {
			found = result
		}
	}
	found.Duplicates = max(len(purchases)-1, 0)
	return found.Scrubbed(request.Details, s.token)
}

// evidenceFor says what the supplier's record shows about our request.
func (o order) evidenceFor(request upstream.Request) upstream.Result {
	if o.Reference != request.Reference {
		return upstream.Unknown.Because(codeWrongReference, "the reply is not about this order")
	}
	result := o.read()
	if result.Outcome != upstream.Fulfilled {
		return result
	}
	if result.Resource == nil && !request.Action.Acquires() {
		return result
	}
	got := cmp.Or(result.Resource, &upstream.Resource{})
	if request.Kind != catalog.Licence && namesAnother(got.Name, request.Name) {
		result.Outcome, result.Code = upstream.Conflict, "wrong_resource"
		result.Message = "the supplier fulfilled this order with " + got.Name
		return result
	}
	// A bridge that gives no id is told the name alone from now on.
	got.ID, got.Name = cmp.Or(got.ID, request.ResourceID), request.Name
	result.Resource = got
	return result
}

// namesAnother reports whether given is a domain or number, and not a spelling of ours.
func namesAnother(given, ours string) bool {
	if given == "" || given == ours {
		return false
	}
	spellings := catalog.Spellings(given)
	return len(spellings) > 0 && !slices.Contains(spellings, ours)
}

func (o order) read() upstream.Result {
	result := upstream.Result{SupplierOrderID: string(o.ID.value)}
	failure := o.Failure.value
	switch o.State {
	case "pending":
		result.Outcome = upstream.Pending
	case "fulfilled":
		result.Outcome, result.Cost = upstream.Fulfilled, o.Cost.value.price()
		if result.Cost == nil && o.Cost != (optional[amount]{}) {
			result.Code, result.Message = upstream.CodeUnreadableCost, "the supplier's cost cannot be read, so it is not known"
		}
		if o.Resource.value != (resource{}) {
			result.Resource = new(o.Resource.value.read())
		}
	case "failed":
		result.Outcome, result.Code, result.Message = upstream.Failed, cmp.Or(failure.Code.value, "supplier_failed"), failure.Message.value
		if result.Code == codeChargeInDoubt {
			result.Outcome = upstream.Unknown
		}
	default:
		result.Outcome, result.Code, result.Message = upstream.Unknown, "unknown_state", "the order's state is given as: "+o.State
	}
	return result
}

// Inspect finds the subject in the inventory. A bridge that has none says
// Absent, which before a renewal means only that nothing is known.
func (s *supplier) Inspect(ctx context.Context, request upstream.Request) upstream.Result {
	query := url.Values{"resource_id": {request.ResourceID}}
	if request.ResourceID == "" {
		query = url.Values{"kind": {string(request.Kind)}, "name": {request.Name}}
	}
	for held, err := range list(ctx, s, "/v1/inventory", query, readResource) {
		switch {
		case errors.Is(err, upstream.ErrUnsupported):
			return upstream.Absent.Because("unsupported", "the supplier has no inventory")
		case err != nil:
			return s.failedRead(err, request.Details)
		// The bridge may have ignored the filter.
		case held.ID == request.ResourceID && held.ID != "", request.ResourceID == "" && strings.EqualFold(held.Name, request.Name):
			return upstream.Result{Outcome: upstream.Seen, Resource: &held}
		}
	}
	return upstream.Result{Outcome: upstream.Absent}
}

// Probe looks up an order that cannot exist, which every bridge can answer.
func (s *supplier) Probe(ctx context.Context) error {
	result := s.LookUp(ctx, upstream.Request{Reference: id.New[id.Order]()})
	if result.Outcome == upstream.Absent {
		return nil
	}
	if result.Code == codeWrongReference {
		result.Message = "GET /v1/orders does not filter by reference"
	}
	return result.Err()
}
