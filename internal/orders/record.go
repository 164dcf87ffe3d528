package orders

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/orders/internal/store"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/upstream"
)

// record is an order with everything that is stored beside it.
type record struct {
	Order
	sought   sought
	sealed   []byte // its catalog.Details, encrypted; nil if it has none
	progress progress

	attempt   int
	claimed   bool
	claimedAt time.Time
	prompted  bool
	dueAt     time.Time // zero when nothing more will be done
}

// request returns what the supplier is sent, less the details.
func (r *record) request() upstream.Request {
	return upstream.Request{
		Reference: r.ID, Customer: r.Customer, Action: r.Action, Kind: r.Kind, SKU: r.sought.SKU, Name: r.Name,
		Period: r.Period, Periods: r.Periods, Quantity: r.Quantity, MaxCost: r.sought.MaxCost,
		ResourceID: r.sought.ResourceID, CurrentQuantity: r.sought.CurrentQuantity, CurrentExpiry: r.sought.CurrentExpiry,
		Key: r.progress.Key, Baseline: r.progress.Baseline, SupplierOrderID: r.SupplierOrderID, FirstSentAt: r.progress.FirstSentAt,
		Delivered: r.State == Fulfilled,
	}
}

func orderFromRow(row store.Order) Order {
	net, tax := money.New(row.Net, row.Currency), money.New(row.Tax, row.Currency)
	order := Order{
		ID: row.ID, Customer: row.CustomerID, State: State(row.State), Action: catalog.Action(row.Action),
		Kind: catalog.Kind(row.Kind), Name: row.Name, SKU: row.Sku, Supplier: row.Supplier,
		Period: catalog.Period(row.Period), Periods: row.Periods, Quantity: row.Quantity,
		Currency: row.Currency, Net: net, Tax: tax, Total: net.Add(tax),
		Service: row.ServiceID, IdempotencyKey: row.IdempotencyKey, Automatic: row.Automatic,
		PeriodStart: row.PeriodStart, PeriodEnd: row.PeriodEnd, SupplierOrderID: row.SupplierOrderID,
		Late: Late(row.Late), NeedsConsent: row.NeedsConsent,
		CreatedAt: row.CreatedAt, DoubtedAt: postgres.Time(row.DoubtedAt), FinishedAt: postgres.Time(row.FinishedAt),
	}
	if row.FailureCode != "" {
		order.Failure = &Failure{Code: row.FailureCode, Message: row.FailureMessage}
	}
	if row.Cost.Valid {
		order.setCost(&money.Cost{Money: money.New(row.Cost.Decimal, row.CostCurrency)})
	}
	return order
}

func recordsFromRows(rows []store.Order) ([]*record, error) {
	records := make([]*record, len(rows))
	for i, row := range rows {
		r := &record{
			Order: orderFromRow(row), sealed: row.Details, attempt: row.Attempt, claimed: row.Claimed,
			claimedAt: postgres.Time(row.ClaimedAt), prompted: row.Prompted, dueAt: postgres.Time(row.DueAt),
		}
		if err := errors.Join(json.Unmarshal(row.Request, &r.sought), json.Unmarshal(row.Progress, &r.progress)); err != nil {
			return nil, fmt.Errorf("decode order %s: %w", row.ID, err)
		}
		records[i] = r
	}
	return records, nil
}

func lockRecords(ctx context.Context, tx *postgres.Tx, ids ...id.Order) ([]*record, error) {
	rows, err := store.New(tx).OrderLock(ctx, id.Strings(ids))
	if err != nil {
		return nil, fmt.Errorf("lock orders: %w", err)
	}
	return recordsFromRows(rows)
}

func insertRecords(ctx context.Context, tx *postgres.Tx, records []*record, due time.Time) error {
	rows := store.OrderInsertParams{CreatedAt: tx.Now, DueAt: due}
	for _, r := range records {
		request, err := json.Marshal(r.sought)
		if err != nil {
			return err
		}
		progress, err := json.Marshal(r.progress)
		if err != nil {
			return err
		}
		rows.Ids = append(rows.Ids, string(r.ID))
		rows.CustomerIds = append(rows.CustomerIds, string(r.Customer))
		rows.ServiceIds = append(rows.ServiceIds, string(r.Service))
		rows.IdempotencyKeys = append(rows.IdempotencyKeys, r.IdempotencyKey)
		rows.Automatic = append(rows.Automatic, r.Automatic)
		rows.Actions = append(rows.Actions, string(r.Action))
		rows.Kinds = append(rows.Kinds, string(r.Kind))
		rows.Names = append(rows.Names, r.Name)
		rows.Skus = append(rows.Skus, r.SKU)
		rows.Suppliers = append(rows.Suppliers, r.Supplier)
		rows.Period = append(rows.Period, string(r.Period))
		rows.Periods = append(rows.Periods, r.Periods)
		rows.Quantities = append(rows.Quantities, r.Quantity)
		rows.PeriodStarts = append(rows.PeriodStarts, r.PeriodStart)
		rows.PeriodEnds = append(rows.PeriodEnds, r.PeriodEnd)
		rows.Currencies = append(rows.Currencies, string(r.Currency))
		rows.Nets = append(rows.Nets, r.Net.Amount)
		rows.Taxes = append(rows.Taxes, r.Tax.Amount)
		rows.Requests = append(rows.Requests, request)
		rows.Details = append(rows.Details, r.sealed)
		rows.Progress = append(rows.Progress, progress)
	}
	if err := store.New(tx).OrderInsert(ctx, rows); err != nil {
		return fmt.Errorf("insert orders: %w", err)
	}
	return nil
}

// updateRecords writes back locked orders, and ends any claim on them.
func updateRecords(ctx context.Context, tx *postgres.Tx, records []*record) error {
	var rows store.OrderUpdateParams
	for _, r := range records {
		progress, err := json.Marshal(r.progress)
		if err != nil {
			return err
		}
		var failure Failure
		if r.Failure != nil {
			failure = *r.Failure
		}
		var cost money.Cost
		if r.Cost != nil {
			cost = *r.Cost
		}
		rows.Ids = append(rows.Ids, string(r.ID))
		rows.States = append(rows.States, string(r.State))
		rows.ServiceIds = append(rows.ServiceIds, string(r.Service))
		rows.PeriodStarts = append(rows.PeriodStarts, r.PeriodStart)
		rows.PeriodEnds = append(rows.PeriodEnds, r.PeriodEnd)
		rows.FailureCodes = append(rows.FailureCodes, failure.Code)
		rows.FailureMessages = append(rows.FailureMessages, failure.Message)
		rows.SupplierOrderIds = append(rows.SupplierOrderIds, r.SupplierOrderID)
		rows.Costs = append(rows.Costs, cost.Amount)
		rows.CostCurrencies = append(rows.CostCurrencies, string(cost.Currency))
		rows.Late = append(rows.Late, string(r.Late))
		rows.NeedsConsent = append(rows.NeedsConsent, r.NeedsConsent)
		rows.Progress = append(rows.Progress, progress)
		rows.DoubtedAt = append(rows.DoubtedAt, r.DoubtedAt)
		rows.FinishedAt = append(rows.FinishedAt, r.FinishedAt)
		rows.DueAt = append(rows.DueAt, r.dueAt)
	}
	if err := store.New(tx).OrderUpdate(ctx, rows); err != nil {
		return fmt.Errorf("update orders: %w", err)
	}
	return nil
}
