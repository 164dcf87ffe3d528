package renewals

import (
	"cmp"
	"context"
	"iter"
	"maps"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/renewals/internal/store"
)

// renewing is a batch of services that may be renewed within a horizon.
type renewing struct {
	services []store.RenewingListRow
	products map[string]catalog.Product
	err      error
}

// position is a place in their order. The zero position is its start.
type position struct {
	customer id.Customer
	service  id.Service
}

// A list wants a page and a report wants everything, so batches start small and grow.
const firstRead, largestRead = 128, 1024

func (r *Renewer) renewing(ctx context.Context, tx *postgres.Tx, horizon Horizon, after position) iter.Seq[renewing] {
	if after.customer < horizon.Customer {
		after = position{customer: horizon.Customer}
	}
	return func(yield func(renewing) bool) {
		read := store.RenewingListParams{
			AfterCustomer: string(after.customer), AfterService: string(after.service), LastCustomer: cmp.Or(string(horizon.Customer), "~"),
			PaidThrough: tx.Today().AddDays(horizon.Days + r.longestLead()), RowLimit: firstRead,
		}
		batch := renewing{err: horizon.check(ctx, tx)}
		for {
			if batch.err == nil {
				batch.err = batch.read(ctx, tx, read)
			}
			if !yield(batch) || batch.err != nil || len(batch.services) < read.RowLimit {
				return
			}
			last := batch.services[len(batch.services)-1]
			read.AfterCustomer, read.AfterService, read.RowLimit = string(last.CustomerID), string(last.ID), min(2*read.RowLimit, largestRead)
		}
	}
}

// read replaces the batch with the next, and changes nothing that the last refers to.
func (b *renewing) read(ctx context.Context, q postgres.Querier, which store.RenewingListParams) (err error) {
	b.services, err = store.New(q).RenewingList(ctx, which)
	var skus []string
	for _, service := range b.services {
		if _, known := b.products[service.Sku]; !known {
			skus = append(skus, service.Sku)
		}
	}
	if err != nil || len(skus) == 0 {
		return err
	}
	products, err := catalog.GetAll(ctx, q, skus)
	maps.Copy(products, b.products)
	b.products = products
	return err
}

// longestLead returns the most days by which any renewal comes before its period.
func (r *Renewer) longestLead() int {
	lead := r.Settings.DomainLeadDays
	for supplier := range r.Orders.Suppliers {
		for _, kind := range kinds {
			lead = max(lead, int((r.Orders.Suppliers.TermsFor(supplier, kind).CutOff+cutOffMargin+drift)/day)+1)
		}
	}
	return lead
}

// readAhead has the database find each batch while the one before is worked on.
// It does not return while a read is under way.
func readAhead(batches iter.Seq[renewing]) iter.Seq[renewing] {
	return func(yield func(renewing) bool) {
		read, enough := make(chan renewing), make(chan struct{})
		go func() {
			defer close(read)
			for batch := range batches {
				select {
				case read <- batch:
				case <-enough:
					return
				}
			}
		}()
		defer func() {
			close(enough)
			for range read { // until the reader has ended
			}
		}()
		for batch := range read {
			if !yield(batch) {
				return
			}
		}
	}
}
