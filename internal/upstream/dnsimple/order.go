package dnsimple

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/upstream"
)

// order is DNSimple's record of a registration, a transfer or a renewal. Its
// state decides: a 201 often carries one that has only begun.
type order struct {
	ID     int64  `json:"id"`
	State  string `json:"state"`
	Period int    `json:"period"` // a transfer has none
	Reason string `json:"status_description"`
}

// paidActions gives each one's route, and its words for under way and done.
var paidActions = map[catalog.Action]struct{ route, working, done string }{
	catalog.Purchase: {"registrations", "registering", "registered"},
	catalog.Transfer: {"transfers", "transferring", "transferred"},
	catalog.Renew:    {"renewals", "renewing", "renewed"},
}

// preparing bounds the free calls before a paid one to half of the step's time.
// A paid call that began at the last moment would only end in doubt.
func preparing(ctx context.Context) (context.Context, context.CancelFunc) {
	if deadline, ok := ctx.Deadline(); ok {
		return context.WithTimeout(ctx, time.Until(deadline)/2)
	}
	return context.WithCancel(ctx)
}

// place makes the one call that spends money. An error is that call's own.
func (s *supplier) place(ctx context.Context, req upstream.Request, q quote, body any) (upstream.Result, error) {
	placed, err := call[order](ctx, s, http.MethodPost, s.registrar(req.Name, paidActions[req.Action].route), body)
	if err != nil {
		return upstream.Result{}, err
	}
	result := s.follow(ctx, req, placed)
	if result.Outcome != upstream.Failed {
		result.Cost = q.cost
	}
	return result, nil
}

// readOrder looks up an order whose id we were told.
func (s *supplier) readOrder(ctx context.Context, req upstream.Request) (upstream.Result, error) {
	found, err := get[order](ctx, s, s.registrar(req.Name, paidActions[req.Action].route, req.SupplierOrderID))
	if err != nil {
		return upstream.Result{}, err
	}
	if strconv.FormatInt(found.ID, 10) != req.SupplierOrderID {
		return upstream.Result{}, unreadable("the reply is not about order %s", req.SupplierOrderID)
	}
	return s.follow(ctx, req, found), nil
}

// follow turns DNSimple's record into an outcome, and finishes a done order.
func (s *supplier) follow(ctx context.Context, req upstream.Request, o order) (result upstream.Result) {
	if o.ID == 0 {
		return upstream.FromError(unreadable("the reply has an order with no id"))
	}
	switch states := paidActions[req.Action]; o.State {
	case "new", states.working:
		result = upstream.Pending.Because(o.State, "DNSimple is working on it")
	case "failed", "cancelled":
		result = upstream.Failed.Because(o.State, "%s", cmp.Or(o.Reason, "DNSimple gave no reason"))
	case states.done:
		result = s.collect(ctx, req, o)
	default:
		result = unknownState("order", o.State)
	}
	result.SupplierOrderID = strconv.FormatInt(o.ID, 10)
	return result
}

// collect reads what a done order delivered. Money has been spent by now, so a
// call that fails leaves it Pending, and never "not acted on".
func (s *supplier) collect(ctx context.Context, req upstream.Request, o order) upstream.Result {
	if o.Period != 0 && o.Period != req.Periods {
		return wrongTerm(req, o.Period)
	}
	found, err := s.domain(ctx, req.Name)
	switch {
	case err != nil:
		return unfinished("read the domain", err)
	case !found.held(), req.Action == catalog.Renew && yearsAdded(req, found) == 0:
		return upstream.Pending.Because(codeFinishing, "DNSimple has completed the order, but the domain does not show it yet")
	}
	return s.finish(ctx, req, found)
}

const (
	codeFinishing = "finishing"
	// patience is how long refused settings are tried again, in case the
	// registry was not ready for them.
	patience = 15 * time.Minute
)

// finish makes the free calls that follow a paid one. Auto-renewal must end up
// off. A setting that is refused for good does not keep a bought domain from
// its owner, who can set it again.
func (s *supplier) finish(ctx context.Context, req upstream.Request, d *domain) upstream.Result {
	if err := s.disableAutoRenewal(ctx, d); err != nil {
		return unfinished("switch auto-renewal off", err)
	}
	result := d.result(upstream.Fulfilled)
	if !req.Action.Acquires() {
		return result
	}
	result.Resource.Reference = req.Reference
	patient := s.age(req) < patience
	for _, setting := range []struct {
		name string
		err  error
	}{
		{"name servers", s.setNameServers(ctx, req.Name, req.Details.NameServers)},
		{"transfer lock", s.setLock(ctx, req.Name, req.Details.TransferLock)},
	} {
		switch {
		case setting.err == nil:
		case patient || !refused(setting.err):
			return unfinished("set the "+setting.name, setting.err)
		default:
			result.Code = upstream.CodeSettingsRefused
			result.Message = strings.TrimSpace(fmt.Sprintf("%s DNSimple refused the %s: %s.",
				result.Message, setting.name, upstream.FromError(setting.err).Message))
		}
	}
	return result
}

func unfinished(task string, err error) upstream.Result {
	cause := upstream.FromError(err)
	result := upstream.Pending.Because(codeFinishing, "DNSimple has completed the order, but we could not %s yet: %s", task, cause.Message)
	result.RetryAfter = cause.RetryAfter
	return result
}

func wrongTerm(req upstream.Request, years int) upstream.Result {
	return upstream.Conflict.Because("wrong_term", "the order is for %d years, but DNSimple shows %d", req.Periods, years)
}

// priced gives today's price as the cost of an order whose reply was lost, since
// DNSimple's records state none. The outcome stands with or without it.
func (s *supplier) priced(ctx context.Context, req upstream.Request, result upstream.Result) upstream.Result {
	if result.Outcome == upstream.Fulfilled {
		if q, err := s.quote(ctx, req); err == nil {
			result.Cost = q.cost
		}
	}
	return result
}
