package orders

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/upstream"
)

// observation is the result of one claim's call.
type observation struct {
	order    id.Order
	customer id.Customer
	service  id.Service
	attempt  int
	result   upstream.Result
}

// report settles an observation, and waits out a short loss of the database. If
// it gives up nothing is lost: the claim lapses and the order is read again.
func (e *Engine) report(ctx context.Context, seen observation) {
	const patience = 6
	for tries := 1; ; tries++ {
		_, err := e.settling.Do(ctx, seen)
		if err == nil {
			return
		}
		if tries == patience || !postgres.IsUnavailable(err) {
			e.Log.Error("could not settle an order; it will be read again", "order", seen.order, "outcome", seen.result.Outcome, "error", err)
			return
		}
		time.Sleep(clock.Jitter(clock.Backoff(100*time.Millisecond, 2*time.Second, tries)))
	}
}

// settle records observations and all that follows from them, in one transaction.
func (e *Engine) settle(ctx context.Context, tx *postgres.Tx, observations []observation) ([]struct{}, error) {
	var orderIDs []id.Order
	var serviceIDs []id.Service
	for _, seen := range observations {
		orderIDs = append(orderIDs, seen.order)
		if seen.service != "" {
			serviceIDs = append(serviceIDs, seen.service)
		}
	}
	s, err := e.beginSettlement(ctx, tx, orderIDs, serviceIDs)
	if err != nil {
		return nil, err
	}
	for _, seen := range observations {
		// A worker whose claim was taken over, or ended by a person, changes nothing.
		if r := s.records[seen.order]; r != nil && r.attempt == seen.attempt {
			result, err := s.attribute(ctx, r, seen.result)
			if err != nil {
				return nil, err
			}
			if err := s.observe(r, result); err != nil {
				return nil, err
			}
		}
	}
	return make([]struct{}, len(observations)), s.save(ctx)
}

// observe applies the verdict on one call.
func (s *settlement) observe(r *record, result upstream.Result) error {
	made := r.progress.Call
	rules := s.engine.rules(s.engine.Suppliers[r.Supplier], r.Order, s.now)
	v := r.decide(result, rules)

	result = r.heedDomain(result)
	r.SupplierOrderID = cmp.Or(result.SupplierOrderID, r.SupplierOrderID)
	if result.Cost != nil && r.State != Fulfilled && (v.state == Fulfilled || v.state == Pending || v.alarm == boughtLate) {
		r.setCost(result.Cost)
	}
	if r.prompted && r.progress.Call == read {
		v.wait = min(v.wait, time.Second)
	}
	s.schedule(r, v.wait)

	if v.state == Fulfilled && r.State != Fulfilled && r.Cost.Exceeds(r.sought.MaxCost) {
		s.findings = append(s.findings, r.finding(overCeiling, result, s.tx.Today()))
	}
	if result.Outcome == upstream.Fulfilled && result.Code == upstream.CodeUnreadableCost {
		s.findings = append(s.findings, r.finding(unreadableCost, result, s.tx.Today()))
	}
	if result.Duplicates > 0 {
		s.findings = append(s.findings, r.finding(boughtTwice, result, s.tx.Today()))
	}
	if v.alarm == boughtLate {
		r.Late = LateUndecided
	}
	if v.alarm != noAlarm {
		s.raise(r, r.finding(v.alarm, result, s.tx.Today()))
	}
	if v.state != r.State {
		if err := s.move(r, v.state, v.failure, result.Resource); err != nil {
			return err
		}
		if r.State.Final() {
			s.cleared, r.progress.Raised = append(s.cleared, r.progress.Raised...), nil
		}
	}
	s.note(r, Step{Kind: stepKinds[made], Outcome: result.Outcome, Code: result.Code, Message: result.Message})
	return nil
}

// raise records a finding that lasts as long as the order's trouble does.
func (s *settlement) raise(r *record, finding discrepancies.Finding) {
	if !slices.Contains(r.progress.Raised, finding.Topic) {
		r.progress.Raised = append(r.progress.Raised, finding.Topic)
		s.findings = append(s.findings, finding)
	}
}
