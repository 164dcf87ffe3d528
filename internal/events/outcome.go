package events

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/events/internal/store"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// The discrepancies that sending raises.
const (
	EndpointDisabled  discrepancies.Kind = "webhook_endpoint_disabled"
	AttemptsExhausted discrepancies.Kind = "webhook_undelivered"
)

const (
	day          = 24 * time.Hour
	disableAfter = 5 * day
)

// retryWaits is the schedule of Standard Webhooks: ten attempts over 75 hours.
var retryWaits = []time.Duration{
	5 * time.Second, 5 * time.Minute, 30 * time.Minute, 2 * time.Hour, 5 * time.Hour, 10 * time.Hour, 14 * time.Hour, 20 * time.Hour, day,
}

// outcome is what became of a claimed delivery.
type outcome struct {
	parcel
	attempt    *DeliveryAttempt // nil if it was given back unsent
	retryAfter time.Duration
}

func (o outcome) gone() bool { return o.attempt != nil && o.attempt.Status == http.StatusGone }

func (o outcome) exhausted() bool {
	return o.attempt != nil && !o.attempt.succeeded() && o.failures >= len(retryWaits)
}

// next decides what follows for the delivery.
func (o outcome) next(now time.Time) (state DeliveryState, failures int, dueAt time.Time) {
	switch {
	case o.attempt == nil:
		return Pending, o.failures, now
	case o.attempt.succeeded():
		return Delivered, o.failures, now
	case o.event.Test || o.exhausted():
		return Failed, o.failures + 1, now
	}
	return Pending, o.failures + 1, now.Add(clock.Jitter(max(retryWaits[o.failures], min(o.retryAfter, day))))
}

// record commits a set of outcomes, and what they show about the endpoint.
func (s *Sender) record(ctx context.Context, endpointID EndpointID, outcomes []outcome) error {
	now := s.db.Clock.Now()
	return s.db.Keyed(ctx, func(tx *postgres.Tx) error {
		e, err := lockEndpoint(ctx, tx, endpointID)
		if err != nil {
			return err
		}
		if err := e.saveOutcomes(ctx, tx, outcomes, now); err != nil || !e.is(Enabled) {
			return err
		}
		var findings []discrepancies.Finding
		if i := slices.IndexFunc(outcomes, outcome.exhausted); i >= 0 {
			findings = append(findings, e.undelivered(outcomes[i], now))
		}
		if reason := e.judge(outcomes, now); reason != "" {
			e.disable(reason)
			findings = append(findings, discrepancies.Finding{
				Topic:    e.disabledTopic(),
				Summary:  fmt.Sprintf("Webhook endpoint %s was disabled: %s.", e.ID, reason),
				NextStep: "Mend the receiver, enable the endpoint, then recover the events that it missed.",
				Evidence: map[string]string{"endpoint_id": e.ID},
			})
		}
		if err := discrepancies.Raise(ctx, tx, findings...); err != nil {
			return err
		}
		return e.save(ctx, tx)
	})
}

func (e *endpoint) saveOutcomes(ctx context.Context, tx *postgres.Tx, outcomes []outcome, now time.Time) error {
	var rows store.DeliveryRecordParams
	// A resend can overtake an attempt, and one statement changes a row only once.
	var repeats []outcome
	seen := make(map[id.Event]bool, len(outcomes))
	for _, o := range outcomes {
		if seen[o.event.ID] {
			repeats = append(repeats, o)
			continue
		}
		seen[o.event.ID] = true
		attempts := []*DeliveryAttempt{}
		if o.attempt != nil {
			attempts = append(attempts, o.attempt)
		}
		encoded, err := json.Marshal(attempts)
		if err != nil {
			return err
		}
		state, failures, dueAt := o.next(now)
		rows.EndpointIds = append(rows.EndpointIds, e.ID)
		rows.EventIds = append(rows.EventIds, string(o.event.ID))
		rows.Claims = append(rows.Claims, o.lapsesAt)
		rows.States = append(rows.States, string(state))
		rows.Failures = append(rows.Failures, failures)
		rows.DueAt = append(rows.DueAt, dueAt)
		rows.Attempts = append(rows.Attempts, encoded)
	}
	if err := store.New(tx).DeliveryRecord(ctx, rows); err != nil || len(repeats) == 0 {
		return err
	}
	return e.saveOutcomes(ctx, tx, repeats, now)
}

// judge notes how long the endpoint has been failing, and returns a reason to
// disable it if there is one.
func (e *endpoint) judge(outcomes []outcome, now time.Time) string {
	if slices.ContainsFunc(outcomes, outcome.gone) {
		return "it answered 410 Gone"
	}
	for _, o := range outcomes {
		switch {
		case o.attempt == nil:
		case o.attempt.succeeded():
			e.FailingSince, e.LastFailedAt = nil, nil
		case now.Sub(postgres.Time(e.LastFailedAt)) > disableAfter: // two failures far apart are not days of failure
			e.FailingSince, e.LastFailedAt = &now, &now
		default:
			e.LastFailedAt = &now
		}
	}
	if e.FailingSince != nil && e.LastFailedAt.Sub(*e.FailingSince) >= disableAfter {
		return "every attempt failed for five days"
	}
	return ""
}

// undelivered is raised once a day for an endpoint, however many events it misses.
func (e *endpoint) undelivered(o outcome, now time.Time) discrepancies.Finding {
	return discrepancies.Finding{
		Topic:    discrepancies.Topic{Kind: AttemptsExhausted, Subject: e.ID + "/" + now.Format(time.DateOnly)},
		Summary:  fmt.Sprintf("Webhook endpoint %s did not accept event %s in ten attempts. It may have missed others.", e.ID, o.event.ID),
		NextStep: "List the endpoint's failed deliveries, mend the receiver, then recover them.",
		Evidence: map[string]string{"endpoint_id": e.ID, "event_id": string(o.event.ID)},
	}
}
