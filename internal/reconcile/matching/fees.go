package matching

import (
	"context"
	"fmt"
	"slices"

	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/reconcile/matching/internal/store"
	"github.com/holdfast/holdfast/internal/wallet"
)

const (
	feesAtOnce = 2000
	// undone ends the reference of the posting that undoes a fee. Against cannot
	// link the two, as that is for what is taken from a credit or a charge.
	undone = ":withdrawn"
)

// fee is what a gateway kept, by a file's account.
type fee struct {
	reference string // in the ledger, the first time that it is posted
	payment   string // the reference of its payment's credit
	amount    money.Money
}

// recordFees posts the fees that a gateway reports nowhere but in its file. No wallet's balance changes.
func (p *pass) recordFees(ctx context.Context, s *Statement, statementID int64) error {
	if err := p.postWaitingFees(ctx); err != nil {
		return err
	}
	for lines := range slices.Chunk(s.lines, feesAtOnce) {
		var fees []fee
		for _, l := range lines {
			if l.fee != nil {
				fees = append(fees, fee{payments.LedgerReference(p.upstream, l.id), payments.LedgerReference(p.upstream, l.name), *l.fee})
			}
		}
		if err := p.postFees(ctx, statementID, fees); err != nil {
			return err
		}
	}
	return nil
}

// postWaitingFees posts the fees whose payments have been credited since their file came.
func (p *pass) postWaitingFees(ctx context.Context) error {
	rows, err := p.queries.WaitingFeeTakeCredited(ctx, p.upstream)
	if err != nil {
		return err
	}
	byStatement := map[int64][]fee{}
	for _, row := range rows {
		byStatement[row.StatementID] = append(byStatement[row.StatementID], fee{row.Reference, row.Payment, money.New(row.Amount, row.Currency)})
	}
	for statementID, fees := range byStatement {
		if err := p.postFees(ctx, statementID, fees); err != nil {
			return err
		}
	}
	return nil
}

// postFees posts those of a statement's fees that do not stand already. One
// whose payment is not credited has no customer yet, so it waits.
func (p *pass) postFees(ctx context.Context, statementID int64, fees []fee) error {
	if len(fees) == 0 {
		return nil
	}
	var credits, references []string
	for _, f := range fees {
		credits, references = append(credits, f.payment), append(references, f.reference)
	}
	credited, err := wallet.ByReference(ctx, p.tx, wallet.Credit, credits...)
	if err != nil {
		return err
	}
	free, err := p.freeReferences(ctx, references)
	if err != nil {
		return err
	}
	var postings []wallet.Posting
	posted := store.PostedFeesInsertParams{StatementID: statementID}
	waiting := store.WaitingFeeInsertParams{StatementID: statementID, Upstream: p.upstream}
	for _, f := range fees {
		reference, isNew := free[f.reference]
		if !isNew {
			continue
		}
		delete(free, f.reference) // a file may have it twice
		if credit, ours := credited[f.payment]; ours {
			posted.Refs = append(posted.Refs, reference)
			postings = append(postings, wallet.Posting{
				Customer: credit.Customer, Kind: wallet.GatewayFee, Reference: reference, Description: "Gateway fee", Cost: &money.Cost{Money: f.amount},
			})
			continue
		}
		waiting.Refs, waiting.Payments = append(waiting.Refs, f.reference), append(waiting.Payments, f.payment)
		waiting.Currencies, waiting.Amounts = append(waiting.Currencies, string(f.amount.Currency)), append(waiting.Amounts, f.amount.Amount)
	}
	if err := p.queries.WaitingFeeInsert(ctx, waiting); err != nil || len(postings) == 0 {
		return err
	}
	if err := p.queries.PostedFeesInsert(ctx, posted); err != nil {
		return err
	}
	return wallet.PostUnannounced(ctx, p.tx, postings)
}

// freeReferences returns the reference to post each fee under, and leaves out
// those that stand. The ledger takes a reference once, so a fee that was undone
// comes back as REFERENCE:2, then REFERENCE:3.
func (p *pass) freeReferences(ctx context.Context, firsts []string) (map[string]string, error) {
	free := make(map[string]string, len(firsts))
	for generation, suffix := 1, ""; len(firsts) > 0; generation++ {
		references := make([]string, len(firsts))
		for i, first := range firsts {
			references[i] = first + suffix
			free[first] = references[i]
		}
		taken, err := p.queries.FeeGetTaken(ctx, store.FeeGetTakenParams{Refs: references, Undone: undone})
		if err != nil {
			return nil, err
		}
		firsts = nil
		for _, t := range taken {
			first := t.Reference[:len(t.Reference)-len(suffix)]
			delete(free, first)
			if t.Undone {
				firsts = append(firsts, first)
			}
		}
		suffix = fmt.Sprint(":", generation+1)
	}
	return free, nil
}

// undoFees posts the opposite of each fee that a withdrawn statement posted, and forgets those that wait.
func (p *pass) undoFees(ctx context.Context, statementID int64) error {
	if err := p.queries.WaitingFeeWithdraw(ctx, store.WaitingFeeWithdrawParams{Upstream: p.upstream, StatementID: statementID}); err != nil {
		return err
	}
	references, err := p.queries.PostedFeesWithdraw(ctx, statementID)
	if err != nil {
		return err
	}
	for batch := range slices.Chunk(slices.Concat(references...), feesAtOnce) {
		fees, err := p.queries.FeeGetBooked(ctx, batch)
		if err != nil {
			return err
		}
		postings := make([]wallet.Posting, len(fees))
		for i, f := range fees {
			postings[i] = wallet.Posting{
				Customer: f.CustomerID, Kind: wallet.GatewayFee, Reference: f.Reference + undone, Description: "Gateway fee withdrawn",
				Cost: &money.Cost{Money: money.New(f.Amount.Neg(), f.Currency)},
			}
		}
		if err := wallet.PostUnannounced(ctx, p.tx, postings); err != nil {
			return err
		}
	}
	return nil
}
