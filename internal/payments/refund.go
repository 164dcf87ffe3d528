package payments

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/pauses"
	"github.com/holdfast/holdfast/internal/payments/internal/store"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/wallet"
)

// RefundState is how far a refund has come.
type RefundState string

// The states of a refund. A bank can still return one that has succeeded.
const (
	RefundPending   RefundState = "pending" // its money is held
	RefundSucceeded RefundState = "succeeded"
	RefundFailed    RefundState = "failed"
)

const noReason = "the gateway gave no reason"

// TopUpRefund is unspent money on its way back to where it came from.
type TopUpRefund struct {
	ID        RefundID       `json:"id"`
	TopUp     TopUpID        `json:"top_up_id"`
	Customer  id.Customer    `json:"customer_id"`
	State     RefundState    `json:"state" enum:"pending,succeeded,failed"`
	Amount    money.Money    `json:"amount"`
	Currency  money.Currency `json:"currency"`
	GatewayID string         `json:"gateway_id,omitempty"`
	Failure   string         `json:"failure,omitempty"`
	CreatedAt time.Time      `json:"created_at"`
}

var refundEvents = map[RefundState]events.Type[TopUpRefund]{
	RefundSucceeded: events.Define[TopUpRefund]("top_up.refunded", "A refund went back to the means of payment."),
	RefundFailed:    events.Define[TopUpRefund]("top_up.refund_failed", "A refund failed, and its money is in the wallet again."),
}

func refundView(topUp store.TopUp, row store.TopUpRefund) TopUpRefund {
	return TopUpRefund{
		ID: RefundID(row.ID), TopUp: TopUpID(topUp.ID), Customer: topUp.CustomerID, State: RefundState(row.State),
		Amount: money.New(row.Amount, topUp.Currency), Currency: topUp.Currency, GatewayID: row.Handle, Failure: row.Failure, CreatedAt: row.CreatedAt,
	}
}

// Refund holds unspent money and queues its return to a top-up's source. A nil
// amount is all that is left of the top-up. It is refused with not_paid,
// refund_pending, exceeds_credit, wallet_frozen or insufficient_funds. After a
// recovery, a request for a refund that was lost gets that one, and nothing is sent.
func (e *Engine) Refund(ctx context.Context, tx *postgres.Tx, by access.Decision, topUp TopUpID, amount *string) (made TopUpRefund, err error) {
	if err := by.RequireReason(); err != nil {
		return made, err
	}
	if err := pauses.RefuseInRecovery(ctx, tx); err != nil {
		return made, err
	}
	err = e.change(ctx, tx, topUp, func(c *change) error {
		if !c.in(Paid) {
			return fault.Refused("not_paid", "this top-up is %s", c.State)
		}
		if made, err = c.claimLostRefund(ctx, amount); err != nil || made.ID != "" {
			return err
		}
		if pending := c.pendingRefund(); pending != nil {
			return fault.Refused("refund_pending", "refund %s of this top-up must end first", pending.ID)
		}
		book, err := wallet.Lock(ctx, tx, c.CustomerID)
		if err != nil {
			return err
		}
		sum, err := c.refundable(ctx, amount)
		if err != nil {
			return err
		}
		refundID, now := string(id.New[RefundID]()), e.DB.Clock.Now()
		if err := book.Hold(c.CustomerID, refundID, sum); err != nil {
			return err
		}
		row, err := c.queries.RefundInsert(ctx, store.RefundInsertParams{
			ID: refundID, TopUpID: c.ID, Amount: sum.Amount, GatewayKey: uuid.NewString(), CreatedAt: tx.Now, AskedAt: now,
		})
		if err != nil {
			return err
		}
		c.refunds, made = append(c.refunds, row), refundView(c.TopUp, row)
		// A call that is under way was for something else, and must not be taken for this refund's.
		c.NextCall, c.WaitingSince, c.Attempt, c.ClaimedUntil = string(refund), now, c.Attempt+1, nil
		c.hurry(now)
		return book.Save(ctx)
	})
	if err != nil {
		return made, err
	}
	return made, access.Audit(ctx, tx, by, "top_up.refund", topUp)
}

func (c *change) refundable(ctx context.Context, amount *string) (money.Money, error) {
	link, err := c.engine.gateway(c.Gateway)
	if err != nil {
		return money.Money{}, err
	}
	taken, err := wallet.TakenBack(ctx, c.tx, LedgerReference(c.Gateway, c.Payment))
	if err != nil {
		return money.Money{}, err
	}
	left := c.amount().Sub(taken)
	sum := left
	if amount != nil {
		if sum, err = money.ParsePositive("amount", *amount, c.Currency); err != nil {
			return sum, err
		}
	}
	if !left.IsPositive() || sum.Cmp(left) > 0 {
		return sum, fault.Refused("exceeds_credit", "%s is left of this top-up", left)
	}
	return sum, link.Adapter.Check(sum)
}

// isOf reports whether a fact is about one of our refunds.
func isOf(refund store.TopUpRefund, fact store.PaymentFact) bool {
	return fact.Reference == refund.ID || fact.GatewayID == refund.Handle
}

// followRefunds brings each refund's state into line with the facts about it.
func (c *change) followRefunds(ctx context.Context, all facts) error {
	for i := range c.refunds {
		refund := &c.refunds[i]
		state, failure := RefundState(refund.State), refund.Failure
		for _, fact := range all.where(func(f store.PaymentFact) bool { return isOf(*refund, f) }) {
			refund.Handle = cmp.Or(refund.Handle, fact.GatewayID)
			if failures := all.named(RefundFailure, fact.GatewayID); len(failures) > 0 {
				state, failure = RefundFailed, cmp.Or(failures[0].Note, noReason)
			} else if Kind(fact.Kind) == Refunded && fact.Posted.Valid {
				state, failure = RefundSucceeded, ""
			}
		}
		if err := c.endRefund(ctx, refund, state, failure); err != nil {
			return err
		}
	}
	return nil
}

// endRefund moves a refund, and releases its hold if no posting has captured it.
func (c *change) endRefund(ctx context.Context, refund *store.TopUpRefund, state RefundState, failure string) error {
	was := RefundState(refund.State)
	if state == was {
		return nil
	}
	c.moveRefund(refund, state, failure)
	if was != RefundPending {
		return nil
	}
	book, err := wallet.Lock(ctx, c.tx, c.CustomerID)
	if err != nil {
		return err
	}
	book.Release(c.CustomerID, refund.ID, money.New(refund.Amount, c.Currency))
	return book.Save(ctx)
}

func (c *change) moveRefund(refund *store.TopUpRefund, state RefundState, failure string) {
	refund.State, refund.Failure = string(state), failure
	c.announce = append(c.announce, refundEvents[state].With(refundView(c.TopUp, *refund)))
	c.explained = append(c.explained, discrepancies.Topic{Kind: RefundStalled, Subject: refund.ID})
}
