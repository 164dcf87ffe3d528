package services

import (
	"cmp"
	"context"
	"encoding/json"
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/services/internal/store"
)

// Insert stores new services.
func Insert(ctx context.Context, tx *postgres.Tx, all []Service) error {
	if len(all) == 0 {
		return nil
	}
	rows := store.ServiceInsertParams{CreatedAt: tx.Now}
	for _, s := range all {
		rows.Ids = append(rows.Ids, string(s.ID))
		rows.CustomerIds = append(rows.CustomerIds, string(s.Customer))
		rows.Kinds = append(rows.Kinds, string(s.Kind))
		rows.Names = append(rows.Names, s.Name)
		rows.Skus = append(rows.Skus, s.SKU)
		rows.Suppliers = append(rows.Suppliers, s.Supplier)
		rows.ResourceIds = append(rows.ResourceIds, s.ResourceID)
		rows.States = append(rows.States, string(s.State))
		rows.Quantities = append(rows.Quantities, s.Quantity)
		rows.Currencies = append(rows.Currencies, string(s.Currency))
		rows.Prices = append(rows.Prices, s.Price.Amount)
		rows.Periods = append(rows.Periods, string(s.Period))
		rows.BillingDays = append(rows.BillingDays, s.BillingDay)
		rows.PaidThrough = append(rows.PaidThrough, s.PaidThrough)
		rows.AutoRenew = append(rows.AutoRenew, s.AutoRenew)
		rows.ExpiresAt = append(rows.ExpiresAt, s.ExpiresAt)
		rows.BillingHolds = append(rows.BillingHolds, s.BillingHold)
		rows.ReviewAt = append(rows.ReviewAt, cmp.Or(s.ReviewAt, tx.Now))
	}
	return store.New(tx).ServiceInsert(ctx, rows)
}

// Save writes back services that this transaction has locked.
func Save(ctx context.Context, tx *postgres.Tx, all ...Service) error {
	if len(all) == 0 {
		return nil
	}
	var rows store.ServiceUpdateParams
	for _, s := range all {
		standing, err := json.Marshal(storedStanding{s.Standing, s.GraceUntil, s.EndsOn, s.NextAttemptAt})
		if err != nil {
			return err
		}
		rows.Ids = append(rows.Ids, string(s.ID))
		rows.ResourceIds = append(rows.ResourceIds, s.ResourceID)
		rows.States = append(rows.States, string(s.State))
		rows.Quantities = append(rows.Quantities, s.Quantity)
		rows.BillingDays = append(rows.BillingDays, s.BillingDay)
		rows.PaidThrough = append(rows.PaidThrough, s.PaidThrough)
		rows.AutoRenew = append(rows.AutoRenew, s.AutoRenew)
		rows.ExpiresAt = append(rows.ExpiresAt, s.ExpiresAt)
		rows.EndedAt = append(rows.EndedAt, s.EndedAt)
		rows.Prices = append(rows.Prices, s.Price.Amount)
		rows.ScheduledQuantities = append(rows.ScheduledQuantities, s.ScheduledQuantity)
		rows.CancelAtPeriodEnd = append(rows.CancelAtPeriodEnd, s.CancelAtPeriodEnd)
		rows.BillingHolds = append(rows.BillingHolds, s.BillingHold)
		rows.WaitingFor = append(rows.WaitingFor, s.WaitingFor)
		rows.AmountsDue = append(rows.AmountsDue, s.AmountDue.Amount)
		rows.LostOn = append(rows.LostOn, s.LostOn)
		rows.Standings = append(rows.Standings, standing)
		rows.ReviewAt = append(rows.ReviewAt, cmp.Or(s.ReviewAt, tx.Now))
	}
	return store.New(tx).ServiceUpdate(ctx, rows)
}

// Get returns one service.
func Get(ctx context.Context, q postgres.Querier, service id.Service) (Service, error) {
	row, err := store.New(q).ServiceGet(ctx, service)
	return fromRow(row), postgres.OrNotFound(err, "service", service)
}

// Lock returns those of the services that exist, locked in id order. Services
// are locked before orders and wallets.
func Lock(ctx context.Context, tx *postgres.Tx, ids ...id.Service) (map[id.Service]Service, error) {
	found := make(map[id.Service]Service, len(ids))
	if len(ids) == 0 {
		return found, nil
	}
	rows, err := store.New(tx).ServiceLock(ctx, id.Strings(ids))
	for _, row := range rows {
		found[row.ID] = fromRow(row)
	}
	return found, err
}

// LockOne is Lock for a service that must exist.
func LockOne(ctx context.Context, tx *postgres.Tx, service id.Service) (Service, error) {
	found, err := Lock(ctx, tx, service)
	if err == nil && len(found) == 0 {
		err = fault.NotFound("service", service)
	}
	return found[service], err
}

// LockDue locks up to limit of a supplier's services whose review was due by a
// time. It passes over those that another transaction has.
func LockDue(ctx context.Context, tx *postgres.Tx, supplier string, by time.Time, limit int) ([]Service, error) {
	rows, err := store.New(tx).ServiceLockDue(ctx, store.ServiceLockDueParams{Supplier: supplier, Now: by, RowLimit: limit})
	return fromRows(rows), err
}

// Live returns the services with the given names that have not ended.
func Live(ctx context.Context, q postgres.Querier, names []string) (map[Subject]Service, error) {
	rows, err := store.New(q).ServiceGetLive(ctx, names)
	found := make(map[Subject]Service, len(rows))
	for _, row := range rows {
		service := fromRow(row)
		found[service.Subject()] = service
	}
	return found, err
}

// Filter narrows a list. Empty fields match everything.
type Filter struct {
	Customer id.Customer  `query:"customer_id"`
	Kind     catalog.Kind `query:"kind" enum:"domain,number,licence"`
	State    State        `query:"state" enum:"active,past_due,suspended,ended"`
	Name     string       `query:"name" maxLength:"300"`
}

// List returns services, newest first.
func List(ctx context.Context, q postgres.Querier, filter Filter, request page.Request) (page.Page[Service], error) {
	before, err := request.Before()
	if err != nil {
		return page.Page[Service]{}, err
	}
	rows, err := store.New(q).ServiceList(ctx, store.ServiceListParams{
		Before: before, OfCustomer: string(filter.Customer), Kind: string(filter.Kind), State: string(filter.State),
		Names: catalog.Spellings(filter.Name), RowLimit: request.Fetch(),
	})
	return page.Of(request, rows, fromRow, func(s Service) string { return string(s.ID) }), err
}

func fromRows(rows []store.Service) []Service {
	all := make([]Service, len(rows))
	for i, row := range rows {
		all[i] = fromRow(row)
	}
	return all
}

func fromRow(row store.Service) Service {
	var stored storedStanding
	_ = json.Unmarshal(row.Standing, &stored) // Save wrote it from the same type
	return Service{
		ID: row.ID, Customer: row.CustomerID, Kind: catalog.Kind(row.Kind), Name: row.Name, SKU: row.Sku,
		Supplier: row.Supplier, ResourceID: row.ResourceID, State: State(row.State), Quantity: row.Quantity,
		Period: catalog.Period(row.Period), BillingDay: row.BillingDay, PaidThrough: row.PaidThrough, AutoRenew: row.AutoRenew,
		ScheduledQuantity: row.ScheduledQuantity, Currency: row.Currency, Price: money.New(row.Price.Decimal, row.Currency),
		ExpiresAt: postgres.Time(row.ExpiresAt), CreatedAt: row.CreatedAt, EndedAt: postgres.Time(row.EndedAt),
		CancelAtPeriodEnd: row.CancelAtPeriodEnd, BillingHold: row.BillingHold, WaitingFor: row.WaitingFor,
		AmountDue: money.New(row.AmountDue, row.Currency), LostOn: row.LostOn,
		Standing: stored.Standing, GraceUntil: stored.GraceUntil, EndsOn: stored.EndsOn, NextAttemptAt: stored.NextAttemptAt,
	}
}
