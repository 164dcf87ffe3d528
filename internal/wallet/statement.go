package wallet

import (
	"context"
	"strings"

	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/wallet/internal/store"
)

// Direction is which end of a statement comes first.
type Direction string

// The directions.
const (
	OldestFirst Direction = "oldest"
	NewestFirst Direction = "newest"
)

// Statement returns what changed a customer's balance, with the balance after each line.
func Statement(ctx context.Context, q postgres.Querier, customer id.Customer, direction Direction, request page.Request) (page.Page[Transaction], error) {
	var none page.Page[Transaction]
	from, err := request.AfterNumber()
	if err != nil {
		return none, err
	}
	if _, err := Get(ctx, q, customer); err != nil {
		return none, err
	}

	var rows []store.LedgerTransaction
	if direction == NewestFirst {
		rows, err = store.New(q).StatementListNewestFirst(ctx, store.StatementListNewestFirstParams{CustomerID: customer, Before: from, RowLimit: request.Fetch()})
	} else {
		rows, err = store.New(q).StatementList(ctx, store.StatementListParams{CustomerID: customer, After: from, RowLimit: request.Fetch()})
	}
	return page.Of(request, rows, transactionFromRow, func(t Transaction) string { return strings.TrimPrefix(string(t.ID), transactionPrefix) }), err
}

// ByReference returns the transactions of one kind that have the given references.
func ByReference(ctx context.Context, q postgres.Querier, kind Kind, references ...string) (map[string]Transaction, error) {
	rows, err := store.New(q).TransactionGetByReference(ctx, store.TransactionGetByReferenceParams{Kind: string(kind), Refs: references})
	found := make(map[string]Transaction, len(rows))
	for _, row := range rows {
		found[row.Reference] = transactionFromRow(row)
	}
	return found, err
}

// ByOrder returns an order's charge and refunds, oldest first.
func ByOrder(ctx context.Context, q postgres.Querier, order id.Order) ([]Transaction, error) {
	rows, err := store.New(q).TransactionListByOrder(ctx, string(order))
	all := make([]Transaction, len(rows))
	for i, row := range rows {
		all[i] = transactionFromRow(row)
	}
	return all, err
}
