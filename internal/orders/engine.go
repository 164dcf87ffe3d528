package orders

import (
	"context"
	"encoding/json"
	"log/slog"
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/orders/internal/store"
	"github.com/holdfast/holdfast/internal/platform/batch"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/secrets"
	"github.com/holdfast/holdfast/internal/upstream"
)

// Options is what an Engine is made from.
type Options struct {
	DB        *postgres.DB
	Box       *secrets.Box
	Suppliers upstream.Suppliers
	Interval  time.Duration // the first pause before a re-read
	Log       *slog.Logger
}

// Engine places orders and advances them. Nothing in its memory matters: any
// number of engines may share a database, and any may be killed at any moment.
type Engine struct {
	Options

	queues   map[string]*Queue
	settling *batch.Batcher[observation, struct{}]
	reading  *batch.Batcher[id.Order, Order]
	waiters  waiters
}

// New returns an Engine. Orders advance only while something works its Queues.
func New(options Options) *Engine {
	e := &Engine{Options: options, queues: map[string]*Queue{}}
	for name, link := range options.Suppliers {
		e.queues[name] = &Queue{engine: e, link: link, woken: make(chan struct{}, 1)}
	}
	e.settling = postgres.BatchWrites(e.DB, func(seen observation) string { return string(seen.customer) }, e.settle)
	e.reading = postgres.BatchReads(e.DB, GetAll)
	return e
}

// Queues returns each supplier's queue, by its name.
func (e *Engine) Queues() map[string]*Queue { return e.queues }

// Unserved returns the suppliers that have open orders but are not configured,
// so that nothing would ever settle those orders.
func (e *Engine) Unserved(ctx context.Context) ([]string, error) {
	configured := []string{}
	for name := range e.Suppliers {
		configured = append(configured, name)
	}
	return store.New(e.DB).OrderGetUnservedSuppliers(ctx, configured)
}

func (e *Engine) rules(link upstream.Link[upstream.Supplier], order Order, now time.Time) rules {
	return rules{Traits: link.Adapter.Traits(order.Kind, order.Action), timeout: link.Settings.Timeout, interval: e.Interval, now: now}
}

// wakeAfter has the supplier's loop look for work as soon as tx commits.
func (e *Engine) wakeAfter(tx *postgres.Tx, supplier string) {
	if queue, configured := e.queues[supplier]; configured {
		tx.Hint(queue.wake)
	}
}

func (e *Engine) seal(order id.Order, details catalog.Details) ([]byte, error) {
	if details.IsZero() {
		return nil, nil
	}
	plain, err := json.Marshal(details)
	return e.Box.Seal(string(order), plain), err
}

func (e *Engine) details(r *record) (details catalog.Details, err error) {
	if r.sealed == nil {
		return details, nil
	}
	plain, err := e.Box.Open(string(r.ID), r.sealed)
	if err != nil {
		return details, err
	}
	return details, json.Unmarshal(plain, &details)
}
