// Package probes keeps a record of whether each supplier answers and of what the
// reseller has on account there, so that reports and pages need make no call.
package probes

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/shopspring/decimal"
	"golang.org/x/sync/errgroup"

	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/probes/internal/store"
	"github.com/holdfast/holdfast/internal/upstream"
)

// Interval is how often suppliers are probed.
const Interval = 10 * time.Minute

// Probe is the latest look at one supplier. Its times are wall time.
type Probe struct {
	Supplier string
	At       time.Time
	Failure  string // empty if it answered

	// Balance is the last one read, which may be older than a failed probe. It
	// is nil if the supplier has never told.
	Balance   *money.Cost
	BalanceAt time.Time
}

// Run probes every supplier and records the results. A supplier's failure is
// such a result, and not an error.
func Run(ctx context.Context, db *postgres.DB, suppliers upstream.Suppliers) error {
	queries := store.New(db)
	var group errgroup.Group
	for name, link := range suppliers {
		group.Go(func() error {
			row := store.ProbeRecordParams{Supplier: name, ProbedAt: db.Clock.Now()}
			balance, err := probe(ctx, link.Adapter)
			if err != nil {
				row.Failure = postgres.Text(err.Error(), 500)
			}
			if balance != nil {
				row.Balance, row.Currency, row.BalanceAt = decimal.NewNullDecimal(balance.Amount), balance.Currency, &row.ProbedAt
			}
			return queries.ProbeRecord(ctx, row)
		})
	}
	return errors.Join(group.Wait(), queries.ProbeDeleteOthers(ctx, slices.Collect(maps.Keys(suppliers))))
}

func probe(ctx context.Context, supplier upstream.Supplier) (*money.Cost, error) {
	if prober, ok := supplier.(upstream.Prober); ok {
		if err := prober.Probe(ctx); err != nil {
			return nil, err
		}
	}
	balancer, ok := supplier.(upstream.Balancer)
	if !ok {
		return nil, nil
	}
	switch balance, err := balancer.Balance(ctx); {
	case errors.Is(err, upstream.ErrUnsupported):
		return nil, nil
	case err != nil:
		return nil, err
	default:
		return &balance, nil
	}
}

// Latest returns each supplier's latest probe, by name.
func Latest(ctx context.Context, q postgres.Querier) ([]Probe, error) {
	rows, err := store.New(q).ProbeList(ctx)
	all := make([]Probe, len(rows))
	for i, row := range rows {
		all[i] = Probe{Supplier: row.Supplier, At: row.ProbedAt, Failure: row.Failure, BalanceAt: postgres.Time(row.BalanceAt)}
		if row.Balance.Valid {
			all[i].Balance = &money.Cost{Money: money.New(row.Balance.Decimal, row.Currency)}
		}
	}
	return all, err
}
