// Package inventory compares what each supplier lists with the services that
// are live here. The listing is staged in a table and compared in SQL, so memory
// does not grow with it, and no transaction is open while the supplier answers.
package inventory

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/jobs"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/inventory/internal/store"
	"github.com/holdfast/holdfast/internal/upstream"
)

const batchSize = 2000

// Settings is the [inventory] table.
type Settings struct {
	Every time.Duration `toml:"every"`
}

// Defaults returns the settings that hold unless the file says otherwise.
func Defaults() Settings { return Settings{Every: 24 * time.Hour} }

// Check names a setting that cannot be used.
func (s Settings) Check() error {
	if s.Every < time.Second {
		return errors.New("inventory.every: must be at least 1s")
	}
	return nil
}

// Comparer compares inventories. Any number may share a database.
type Comparer struct {
	DB        *postgres.DB
	Suppliers upstream.Suppliers
	Orders    *orders.Engine
}

// Comparison is what one whole listing showed.
type Comparison struct {
	Supplier    string                     `json:"supplier"`
	Listed      int64                      `json:"listed" doc:"Resources at the supplier."`
	Differences map[discrepancies.Kind]int `json:"differences" doc:"By kind of discrepancy, new or not."`
	Postponed   int                        `json:"postponed" doc:"Differences that an open or recent order may explain. The next listing judges them."`
	Cleared     int                        `json:"cleared" doc:"Discrepancies that this listing explained."`
}

// Jobs returns a job for each supplier that lists its inventory.
func (c *Comparer) Jobs(settings Settings) []jobs.Job {
	var all []jobs.Job
	for name, link := range c.Suppliers {
		if _, lists := link.Adapter.(upstream.Inventory); !lists {
			continue
		}
		all = append(all, jobs.Job{Name: "inventory_" + name, Every: settings.Every, Run: func(ctx context.Context) error {
			if _, err := c.Compare(ctx, name); !errors.Is(err, errNoInventory) {
				return err
			}
			return nil
		}})
	}
	return all
}

var (
	errNoInventory = fault.Refused("not_supported", "this supplier does not list its inventory")
	errTakenOver   = fault.Busy("comparison_in_progress", "a later comparison with this supplier has taken over")
)

// CompareFor is Compare at a person's request.
func (c *Comparer) CompareFor(ctx context.Context, by access.Decision, supplier string) (Comparison, error) {
	if _, err := c.Suppliers.Find(supplier); err != nil {
		return Comparison{}, err
	}
	if err := c.DB.Tx(ctx, func(tx *postgres.Tx) error { return access.Audit(ctx, tx, by, "inventory.compare", supplier) }); err != nil {
		return Comparison{}, err
	}
	return c.Compare(ctx, supplier)
}

// Compare lists a supplier's inventory now, raises what differs and clears what
// no longer does. If the listing fails, nothing changes.
func (c *Comparer) Compare(ctx context.Context, supplier string) (Comparison, error) {
	link, err := c.Suppliers.Find(supplier)
	if err != nil {
		return Comparison{}, err
	}
	inventory, lists := link.Adapter.(upstream.Inventory)
	if !lists {
		return Comparison{}, errNoInventory
	}

	r := &run{Comparer: c, Comparison: Comparison{Supplier: supplier, Differences: map[discrepancies.Kind]int{}}}
	err = c.DB.Tx(ctx, func(tx *postgres.Tx) (err error) {
		r.since = tx.Now.Add(-lag(link.Adapter))
		r.number, err = store.New(tx).RunBegin(ctx, supplier)
		return err
	})
	if err != nil {
		return Comparison{}, fmt.Errorf("begin a comparison with %s: %w", supplier, err)
	}
	defer func() { _ = store.New(c.DB).RunDiscard(ctx, r.number) }() // failing that, the next run sweeps up

	if err := r.stage(ctx, inventory); err != nil {
		return Comparison{}, err
	}
	if err := r.conclude(ctx); err != nil {
		return Comparison{}, fmt.Errorf("compare the inventory of %s: %w", supplier, err)
	}
	return r.Comparison, nil
}

// lag is how long a purchase may be missing from what the supplier shows.
func lag(supplier upstream.Supplier) (longest time.Duration) {
	for _, kind := range []catalog.Kind{catalog.Domain, catalog.Number, catalog.Licence} {
		longest = max(longest, supplier.Traits(kind, catalog.Purchase).SettleWindow)
	}
	return longest
}

// run is one comparison under way.
type run struct {
	*Comparer
	Comparison
	number int64
	since  time.Time // the listing may not show what changed here after this
}

// step runs work in a transaction, unless a later run has begun: what an older
// listing shows must not undo what a newer one concluded.
func (r *run) step(ctx context.Context, work func(*postgres.Tx, *store.Queries) error) error {
	return r.DB.Tx(ctx, func(tx *postgres.Tx) error {
		queries := store.New(tx)
		latest, err := queries.RunLock(ctx, r.Supplier)
		if err != nil {
			return err
		}
		if latest != r.number {
			return errTakenOver
		}
		return work(tx, queries)
	})
}

// stage copies the whole listing into the database.
func (r *run) stage(ctx context.Context, inventory upstream.Inventory) error {
	const longestText = 500
	rows := store.ItemInsertParams{Run: r.number}
	flush := func() error {
		return r.step(ctx, func(_ *postgres.Tx, queries *store.Queries) error {
			added, err := queries.ItemInsert(ctx, rows)
			r.Listed, rows = r.Listed+added, store.ItemInsertParams{Run: r.number}
			return err
		})
	}
	for resource, err := range inventory.Resources(ctx) {
		if errors.Is(err, upstream.ErrUnsupported) {
			return errNoInventory
		}
		if err != nil {
			return fault.New(fault.KindUnavailable, "listing_failed", "the inventory of %s could not be read whole, so nothing was concluded: %v", r.Supplier, err)
		}
		var expiry clock.Date
		if !resource.ExpiresAt.IsZero() {
			expiry = clock.DateOf(resource.ExpiresAt, r.DB.Zone)
		}
		rows.ResourceIds = append(rows.ResourceIds, postgres.Text(resource.ID, longestText))
		rows.Names = append(rows.Names, postgres.Text(resource.Name, longestText))
		rows.Quantities = append(rows.Quantities, resource.Quantity)
		rows.AutoRenews = append(rows.AutoRenews, resource.AutoRenews)
		rows.ExpiresOn = append(rows.ExpiresOn, expiry)
		rows.Refs = append(rows.Refs, postgres.Text(string(resource.Reference), longestText))
		if len(rows.Names) < batchSize {
			continue
		}
		if err := flush(); err != nil {
			return err
		}
	}
	return flush()
}
