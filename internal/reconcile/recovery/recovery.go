// Package recovery brings a database that was restored from a backup back into
// step with the upstreams, which remember all that happened after it.
//
// Begin stops everything that could spend. Check lists what upstreams hold and we
// do not, as discrepancies. An operator adopts or resolves each, and Finish lets
// the work go on.
package recovery

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/pauses"
	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/inventory"
	"github.com/holdfast/holdfast/internal/reconcile/recovery/internal/store"
	"github.com/holdfast/holdfast/internal/renewals"
)

// Recoverer runs recoveries. Any number may share a database.
type Recoverer struct {
	DB        *postgres.DB
	Orders    *orders.Engine
	Renewals  *renewals.Renewer
	Inventory *inventory.Comparer
	Payments  *payments.Engine
}

// Recovery is how one stands. Its times are wall time.
type Recovery struct {
	BeganAt      time.Time `json:"began_at"`
	BackupAt     time.Time `json:"backup_at" doc:"What happened after this may be lost."`
	ConclusiveAt time.Time `json:"conclusive_at" doc:"Whatever was sent before the restore shows by then. It can finish only after a later check."`
	CheckedAt    time.Time `json:"checked_at,omitzero"`

	openedAt time.Time
}

var (
	begunEvent = events.Define[Recovery]("recovery.begun",
		"The database was restored from a backup. What was reported after backup_at may be lost, and nothing is sold until recovery.finished.")
	finishedEvent = events.Define[Recovery]("recovery.finished",
		"Selling has resumed after a restore. Of the requests made since backup_at, send again, in order and with their keys, only those that still stand. "+
			"Leave out what was refused, failed, was cancelled or has been released since, and requests for a top-up: a repeat would be carried out afresh.")
)

// Get returns the recovery under way, or refuses with not_recovering.
func Get(ctx context.Context, q postgres.Querier) (Recovery, error) {
	row, err := store.New(q).RecoveryGet(ctx)
	if postgres.IsNoRows(err) {
		err = fault.Refused("not_recovering", "no recovery is under way; `api recover` begins one")
	}
	return Recovery{
		BeganAt: row.BeganAt, BackupAt: row.BackupAt, ConclusiveAt: row.ConclusiveAt, CheckedAt: postgres.Time(row.CheckedAt), openedAt: row.OpenedAt,
	}, err
}

// Begin pauses all spending, and puts every open order and payment in doubt. It
// returns how many orders that was. A zero backupAt is read from the database.
func (r *Recoverer) Begin(ctx context.Context, tx *postgres.Tx, by access.Decision, backupAt time.Time) (int, error) {
	queries, now := store.New(tx), r.DB.Clock.Now()
	if backupAt.After(now) {
		return 0, fault.Invalid("backup-at", "is in the future")
	}
	lastUse, err := queries.BackupMoment(ctx, now)
	if err != nil {
		return 0, err
	}
	if _, err := pauses.Begin(ctx, tx, by, pauses.Recovery); err != nil {
		return 0, err
	}
	err = queries.RecoveryBegin(ctx, store.RecoveryBeginParams{
		BeganAt: now, OpenedAt: tx.Now, BackupAt: cmp.Or(backupAt, lastUse), ConclusiveAt: now.Add(r.longestDoubt()),
	})
	if err != nil {
		return 0, err
	}
	if err := queries.SequencesSkip(ctx, now.UnixMicro()); err != nil {
		return 0, fmt.Errorf("skip the numbers given out after the backup: %w", err)
	}
	if err := events.Restored(ctx, tx, now); err != nil {
		return 0, err
	}
	begun, err := Get(ctx, tx)
	if err != nil {
		return 0, err
	}
	if err := events.Record(ctx, tx, begunEvent.With(begun)); err != nil {
		return 0, err
	}
	if err := payments.DoubtAll(ctx, tx, now); err != nil {
		return 0, err
	}
	if err := access.Audit(ctx, tx, by, "recovery.begin", pauses.Recovery); err != nil {
		return 0, err
	}
	return r.Orders.DoubtAll(ctx, tx, by)
}

// longestDoubt is how long a request that left just now may take to show.
func (r *Recoverer) longestDoubt() (longest time.Duration) {
	for _, link := range r.Orders.Suppliers {
		for _, kind := range []catalog.Kind{catalog.Domain, catalog.Number, catalog.Licence} {
			for _, action := range []catalog.Action{catalog.Purchase, catalog.Renew, catalog.SetQuantity} {
				longest = max(longest, link.Settings.Timeout+link.Adapter.Traits(kind, action).SettleWindow)
			}
		}
	}
	for _, link := range r.Payments.Gateways {
		longest = max(longest, link.Settings.Timeout)
	}
	return longest
}

// Findings lists what must be cleared before the recovery can finish, oldest first.
func Findings(ctx context.Context, q postgres.Querier, request page.Request) (found page.Page[discrepancies.Discrepancy], err error) {
	after, err := request.After()
	if err != nil {
		return found, err
	}
	current, err := Get(ctx, q)
	if err != nil {
		return found, err
	}
	ids, err := store.New(q).FindingList(ctx, store.FindingListParams{
		After: after, OwnKinds: id.Strings(ownKinds), InventoryKinds: id.Strings(inventoryKinds), OpenedAt: current.openedAt, RowLimit: request.Fetch(),
	})
	if err != nil {
		return found, err
	}
	all := make([]discrepancies.Discrepancy, len(ids))
	for i, one := range ids {
		if all[i], err = discrepancies.Get(ctx, q, one); err != nil {
			return found, err
		}
	}
	return page.Of(request, all,
		func(d discrepancies.Discrepancy) discrepancies.Discrepancy { return d },
		func(d discrepancies.Discrepancy) string { return string(d.ID) }), nil
}

// lock returns the recovery under way, and keeps it from finishing meanwhile.
func lock(ctx context.Context, tx *postgres.Tx) (Recovery, error) {
	if err := store.New(tx).RecoveryLock(ctx); err != nil {
		return Recovery{}, err
	}
	return Get(ctx, tx)
}

// Finish lifts the pause, once a check made late enough has left no finding.
func (r *Recoverer) Finish(ctx context.Context, tx *postgres.Tx, by access.Decision) (Recovery, error) {
	if err := by.RequireReason(); err != nil {
		return Recovery{}, err
	}
	current, err := lock(ctx, tx)
	if err != nil {
		return current, err
	}
	switch left, err := Findings(ctx, tx, page.Request{Limit: 1}); {
	case err != nil:
		return current, err
	case len(left.Data) > 0:
		return current, fault.Busy("findings_open", "findings are still open, such as %s: %s", left.Data[0].ID, left.Data[0].Summary)
	case current.CheckedAt.Before(current.ConclusiveAt):
		return current, fault.Busy("check_needed", "a request sent before the restore may not show until %s; check again after that", current.ConclusiveAt.Format(time.RFC3339))
	}
	if err := store.New(tx).RecoveryFinish(ctx, r.DB.Clock.Now()); err != nil {
		return current, err
	}
	if err := pauses.EndRecovery(ctx, tx); err != nil {
		return current, err
	}
	if err := events.Record(ctx, tx, finishedEvent.With(current)); err != nil {
		return current, err
	}
	return current, access.Audit(ctx, tx, by, "recovery.finish", pauses.Recovery)
}
