package orders

import (
	"context"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/services"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/wallet"
)

// Cancel ends an order that was never sent, and releases its hold. Cancelling
// it again changes nothing.
func (e *Engine) Cancel(ctx context.Context, tx *postgres.Tx, by access.Decision, orderID id.Order) (Order, error) {
	s, r, err := e.lockOne(ctx, tx, orderID)
	switch {
	case err != nil:
		return Order{}, err
	case r.State == Cancelled:
		return r.Order, nil
	case r.State == InDoubt && r.progress.Unsent:
		return Order{}, fault.Busy("order_in_progress", "the order was restored from a backup; send this again once it is known whether it was sent")
	case r.State != Queued:
		return Order{}, fault.Refused("not_cancellable", "the order is %s: only one that was never sent can be cancelled", r.State)
	}
	r.progress.finish(false, s.now)
	s.schedule(r, 0)
	if err := s.move(r, Cancelled, nil, nil); err != nil {
		return Order{}, err
	}
	s.cleared, r.progress.Raised = r.progress.Raised, nil
	return s.conclude(ctx, r, by, "cancel")
}

// Ruling is how a person settles an order.
type Ruling string

// The first two rulings are for an order that is pending or in doubt, the other
// two for one that was carried out after it had failed.
const (
	RuleFulfilled Ruling = "fulfilled"
	RuleFailed    Ruling = "failed"
	RuleCharge    Ruling = "charge"
	RuleWriteOff  Ruling = "write_off"
)

// Resolution is a Ruling with what the operator learnt from the supplier.
type Resolution struct {
	Outcome    Ruling          `json:"outcome" enum:"fulfilled,failed,charge,write_off" doc:"fulfilled or failed for an order that is pending or in doubt; charge or write_off for one that was carried out after it had failed."`
	ResourceID string          `json:"resource_id,omitempty" maxLength:"200" doc:"With fulfilled: the supplier's id for what was bought."`
	Cost       *money.CostText `json:"cost,omitempty" doc:"With fulfilled: what the supplier charged."`
}

// Resolve settles an order on a person's word.
func (e *Engine) Resolve(ctx context.Context, tx *postgres.Tx, by access.Decision, orderID id.Order, resolution Resolution) (Order, error) {
	if err := by.RequireReason(); err != nil {
		return Order{}, err
	}
	s, r, err := e.lockOne(ctx, tx, orderID)
	if err != nil {
		return Order{}, err
	}
	switch resolution.Outcome {
	case RuleFulfilled, RuleFailed:
		err = s.resolveOpen(r, resolution)
	case RuleCharge, RuleWriteOff:
		err = s.resolveLate(ctx, r, resolution.Outcome)
	default:
		err = fault.Invalid("outcome", "must be fulfilled, failed, charge or write_off")
	}
	if err != nil {
		return Order{}, err
	}
	if err := discrepancies.ResolveTopics(ctx, tx, by, r.progress.Raised...); err != nil {
		return Order{}, err
	}
	r.progress.Raised = nil
	return s.conclude(ctx, r, by, string(resolution.Outcome))
}

func (s *settlement) resolveOpen(r *record, resolution Resolution) (err error) {
	switch {
	case r.State.Final():
		return fault.Refused("already_final", "the order is already %s", r.State)
	case r.State == Queued:
		return fault.Refused("never_sent", "the order was never sent, so there is nothing to resolve; cancel it instead")
	case r.claimed && r.progress.Call == send && s.now.Before(r.dueAt):
		return fault.Busy("order_in_progress", "an attempt is under way; send this again once it has ended")
	case r.claimed && r.progress.Call == send: // its worker was lost, and nobody has taken over yet
		r.progress.mayHaveActed(rules{})
	}
	if err := s.engine.checkResourceID(r, resolution); err != nil {
		return err
	}
	if resolution.Cost != nil {
		cost, err := resolution.Cost.Parse("cost")
		if err != nil {
			return err
		}
		r.setCost(cost)
	}
	r.progress.finish(resolution.Outcome == RuleFailed || r.progress.Rounds > 1, s.now)
	s.schedule(r, s.engine.Interval)
	if resolution.Outcome == RuleFailed {
		return s.move(r, Failed, &Failure{Code: "failed_by_operator", Message: "an operator found that it was not carried out"}, nil)
	}
	return s.move(r, Fulfilled, nil, &upstream.Resource{ID: resolution.ResourceID})
}

// checkResourceID refuses to leave a service under an id, or none, by which its
// supplier could not renew it.
func (e *Engine) checkResourceID(r *record, resolution Resolution) error {
	link, configured := e.Suppliers[r.Supplier]
	if !configured || resolution.Outcome != RuleFulfilled || resolution.ResourceID == "" && !r.Action.Acquires() {
		return nil
	}
	renewal := r.request()
	renewal.Action, renewal.Periods, renewal.ResourceID = catalog.Renew, 1, resolution.ResourceID
	if err := link.Adapter.Check(renewal); err != nil {
		return fault.Invalid("resource_id", "%s could not renew the service: %v", r.Supplier, err)
	}
	return nil
}

// resolveLate accounts for what a failed order bought. Either way the customer
// gets it, where that is still possible; the ruling is only about who pays.
func (s *settlement) resolveLate(ctx context.Context, r *record, ruling Ruling) error {
	if r.Late != LateUndecided {
		return fault.Refused("nothing_to_settle", "the order is %s, with no late purchase waiting for a decision", r.State)
	}
	obstacle, err := s.obstacle(ctx, r)
	switch {
	case err != nil:
		return err
	case obstacle != "" && ruling == RuleCharge:
		return fault.Refused("cannot_deliver", "%s, so this can only be written off", obstacle)
	case obstacle == "":
		if err := s.deliver(r, r.progress.Found); err != nil {
			return err
		}
	}

	posting := r.debit()
	r.Late, r.NeedsConsent = LateCharged, false
	if ruling == RuleWriteOff {
		r.Late = LateWrittenOff
		posting.Kind, posting.Amount, posting.Tax = wallet.WriteOff, money.Money{}, money.Money{}
	}
	s.pay(r, func(book *wallet.Book) { book.Post(posting) })
	s.events = append(s.events, lateEvent.With(r.Order))
	return nil
}

// obstacle says what has happened since the order failed that keeps its
// purchase from being delivered, if anything has.
func (s *settlement) obstacle(ctx context.Context, r *record) (string, error) {
	open, err := Open(ctx, s.tx, []string{r.Name})
	if err != nil {
		return "", err
	}
	if other, busy := open[r.Subject()]; busy {
		return "", other.InTheWay()
	}
	live, err := services.Live(ctx, s.tx, []string{r.Name})
	service, held := live[r.Subject()]
	switch {
	case r.Action.Acquires() && held:
		return r.Name + " now belongs to service " + string(service.ID), err
	case r.Action.Acquires():
	case service.ID != r.Service:
		return "the service has ended", err
	case r.Action == catalog.Renew && service.PaidThrough != r.PeriodStart:
		return "the period has been paid for by another order", err
	case r.Action == catalog.SetQuantity && (service.Quantity != r.sought.CurrentQuantity || service.PaidThrough != r.PeriodEnd):
		return "the seats or the period have changed since", err
	}
	return "", err
}

// Consent lets automatic orders try again after one that failed but may have been sent.
func (e *Engine) Consent(ctx context.Context, tx *postgres.Tx, by access.Decision, orderID id.Order) (Order, error) {
	if err := by.RequireReason(); err != nil {
		return Order{}, err
	}
	s, r, err := e.lockOne(ctx, tx, orderID)
	switch {
	case err != nil:
		return Order{}, err
	case r.Late == LateUndecided:
		return Order{}, fault.Refused("needs_decision", "the supplier did carry this order out: charge it or write it off")
	case !r.NeedsConsent:
		return Order{}, fault.Refused("nothing_to_settle", "the order is %s, and holds nothing back", r.State)
	}
	r.NeedsConsent = false
	return s.conclude(ctx, r, by, "consent")
}

// Reread has an order looked up again now. It never sends anything that the
// poller would not.
func (e *Engine) Reread(ctx context.Context, tx *postgres.Tx, by access.Decision, orderID id.Order) (Order, error) {
	order, err := Get(ctx, tx, orderID)
	if err != nil {
		return Order{}, err
	}
	if err := e.prompt(ctx, tx, []id.Order{orderID}, Step{Kind: StepDecision, Code: "reread", Message: by.Reason, Actor: by.Actor}); err != nil {
		return Order{}, err
	}
	return order, access.Audit(ctx, tx, by, "order.reread", orderID)
}

// lockOne begins a settlement of one order, for a person's decision.
func (e *Engine) lockOne(ctx context.Context, tx *postgres.Tx, orderID id.Order) (*settlement, *record, error) {
	order, err := Get(ctx, tx, orderID)
	if err != nil {
		return nil, nil, err
	}
	if err := LockNames(ctx, tx, []string{order.Name}); err != nil {
		return nil, nil, err
	}
	s, err := e.beginSettlement(ctx, tx, []id.Order{orderID}, []id.Service{order.Service})
	if err != nil {
		return nil, nil, err
	}
	return s, s.records[orderID], nil
}

// conclude records a person's decision and saves what it did.
func (s *settlement) conclude(ctx context.Context, r *record, by access.Decision, decision string) (Order, error) {
	s.note(r, Step{Kind: StepDecision, Code: decision, Message: by.Reason, Actor: by.Actor})
	if err := access.Audit(ctx, s.tx, by, "order."+decision, r.ID); err != nil {
		return Order{}, err
	}
	return r.Order, s.save(ctx)
}
