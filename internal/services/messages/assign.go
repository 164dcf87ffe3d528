package messages

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/services/messages/internal/store"
)

const (
	// announcedBody is in characters, of which JSON may spell each in six bytes.
	// It keeps an event under 20 kB.
	announcedBody = 3000
	// undatedReach is how old a message with no time may be: it outlasts
	// suppliers' retries and manual resends.
	undatedReach = 45 * 24 * time.Hour

	undatedMessage discrepancies.Kind = "undated_message"
)

var receivedEvent = events.Define[Message]("sms.received", "A customer's number received a text message.")

// tenure is a customer's time with a number. It counts from their order, because
// the supplier may deliver before we learn that the purchase went through.
type tenure = store.TenureListRow

// verdict is whose a message is. The zero verdict is nobody's.
type verdict struct {
	holder  tenure
	wait    bool // a purchase that is not settled may have brought it
	unclear bool // it has no time, and the number has changed hands
}

// judge decides whose a message is. tenures are its number's at its supplier,
// in the order that they ended, with the unsettled purchases last.
func judge(m store.Message, tenures []tenure) verdict {
	earliest, latest := m.ReceivedAt, m.ReceivedAt
	switch {
	case !m.Dated:
		earliest = earliest.Add(-undatedReach)
	case latest.Nanosecond() == 0: // a supplier that counts in seconds
		latest = latest.Add(time.Second - time.Microsecond)
	}
	for n, t := range tenures {
		switch ended := t.EndedAt != nil; {
		case ended && !t.EndedAt.After(earliest):
			continue
		case ended && !t.EndedAt.After(m.ReceivedAt):
			return verdict{unclear: true}
		case !t.Unsettled && !t.BeganAt.After(latest):
			return verdict{holder: t}
		}
		return verdict{wait: slices.ContainsFunc(tenures[n:], func(t tenure) bool { return t.Unsettled && !t.BeganAt.After(latest) })}
	}
	return verdict{}
}

// assign settles whose some waiting messages are, where that can be known yet.
// The caller has locked or made them.
func (i *Inbox) assign(ctx context.Context, tx *postgres.Tx, waiting []store.Message) error {
	if len(waiting) == 0 {
		return nil
	}
	numbers := make([]string, len(waiting))
	for n, m := range waiting {
		numbers[n] = m.Number
	}
	queries := store.New(tx)
	rows, err := queries.TenureList(ctx, numbers)
	if err != nil {
		return fmt.Errorf("find numbers' holders: %w", err)
	}
	type line struct{ supplier, number string }
	tenures := map[line][]tenure{}
	for _, t := range rows {
		tenures[line{t.Supplier, t.Number}] = append(tenures[line{t.Supplier, t.Number}], t)
	}

	var (
		settled  store.MessageSettleParams
		announce []events.Draft
		findings []discrepancies.Finding
	)
	for _, m := range waiting {
		v := judge(m, tenures[line{m.Supplier, m.Number}])
		switch {
		case v.wait:
			continue
		case v.unclear:
			findings = append(findings, undated(m))
		case v.holder.ServiceID != "":
			opened, err := open(i.Box, m, v.holder.ServiceID, v.holder.CustomerID)
			if err != nil {
				return err
			}
			opened.Text = opened.upTo(announcedBody)
			announce = append(announce, receivedEvent.With(opened).Sealed(i.Box))
		}
		settled.Ids, settled.ServiceIds = append(settled.Ids, m.ID), append(settled.ServiceIds, string(v.holder.ServiceID))
	}
	if err := queries.MessageSettle(ctx, settled); err != nil {
		return fmt.Errorf("assign messages: %w", err)
	}
	if err := discrepancies.Raise(ctx, tx, findings...); err != nil {
		return err
	}
	return events.Record(ctx, tx, announce...)
}

func undated(m store.Message) discrepancies.Finding {
	return discrepancies.Finding{
		Topic: discrepancies.Topic{Kind: undatedMessage, Subject: m.Supplier + " " + m.Number}, Upstream: m.Supplier,
		Summary:  m.Number + " has lately had another holder, and its messages come with no time of arrival, so they are shown to nobody.",
		NextStep: "Have the supplier send received_at with each message.",
		Evidence: map[string]string{"supplier_message_id": m.SupplierID},
	}
}

// AssignWaiting delivers the messages that arrived before their number's
// purchase was settled.
func (i *Inbox) AssignWaiting(ctx context.Context) error {
	var after string
	return postgres.Drain(func() (count int64, err error) {
		err = i.DB.Keyed(ctx, func(tx *postgres.Tx) error {
			waiting, err := store.New(tx).MessageLockWaiting(ctx, store.MessageLockWaitingParams{After: after, RowLimit: batchSize})
			if err != nil || len(waiting) == 0 {
				return err
			}
			count, after = int64(len(waiting)), waiting[len(waiting)-1].ID
			return i.assign(ctx, tx, waiting)
		})
		return count, err
	})
}
