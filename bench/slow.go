package main

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"
)

type slowCommand struct {
	Calls int           `default:"2000" help:"Calls open at once."`
	Delay time.Duration `default:"2s" help:"How long each takes."`
}

// dawdler delays a stub's orders.
type dawdler struct {
	delay time.Duration
	gate  sync.RWMutex // while it is locked, no call ends
	open  atomic.Int64
}

func (d *dawdler) wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			d.open.Add(1)
			defer d.open.Add(-1)
			time.Sleep(d.delay)
			d.gate.RLock()
			defer d.gate.RUnlock()
		}
		next.ServeHTTP(w, r)
	})
}

// Run times the other supplier twice. Calls that merely stay open should cost it
// nothing. Calls that end and are replaced are orders too, and share the processor.
func (c slowCommand) Run(ctx context.Context, l *lab) error {
	delays := &dawdler{delay: c.Delay}
	slow := newStub(delays.wrap)
	defer slow.Close()
	s, err := l.openShop(ctx, "", l.Wallets, slow.settings("slow")+fmt.Sprintf("concurrency = %d\ntimeout = \"10m\"\n", c.Calls))
	if err != nil {
		return err
	}
	defer s.close()
	if err := s.putDomains(ctx, "net", "slow"); err != nil {
		return err
	}
	alone, err := s.orderRate(ctx, l.Duration, posting)
	if err != nil {
		return err
	}
	show("the other supplier alone", alone, "orders/s")

	// Enough to keep every call busy for a whole run, after the first ones end.
	queued := c.Calls * (2 + int(l.Duration/c.Delay))
	if err := c.holdOpen(ctx, s, delays, queued, alone); err != nil {
		return err
	}
	start := time.Now()
	beside, err := s.orderRate(ctx, l.Duration, posting)
	if err != nil {
		return err
	}
	turnover := float64(slow.orders.Load()) / time.Since(start).Seconds()
	show(fmt.Sprintf("the slow supplier, with each call ending after %s", c.Delay), turnover, "orders/s")
	show("  the other supplier meanwhile", beside, "orders/s")
	show("  against its rate alone", beside/alone, "x")

	if err := s.awaitOrders(ctx, "slow"); err != nil {
		return err
	}
	if sold := slow.orders.Load(); sold != int64(queued) {
		return fmt.Errorf("%d orders were placed with the slow supplier, and it sold %d", queued, sold)
	}
	if err := s.showPeak(300); err != nil {
		return err
	}
	return s.verify(ctx)
}

// holdOpen queues the slow supplier's orders, and measures while its first calls stay open.
func (c slowCommand) holdOpen(ctx context.Context, s *shop, delays *dawdler, queued int, alone float64) error {
	delays.gate.Lock()
	defer delays.gate.Unlock()
	if err := s.placeMany(ctx, queued, "net"); err != nil {
		return err
	}
	if err := await(ctx, "the calls to open", func() bool { return delays.open.Load() >= int64(c.Calls) }); err != nil {
		return err
	}
	show("calls held open at the slow supplier", float64(delays.open.Load()), "")

	// Background work opens short transactions, so one look could find one by chance.
	var samples []float64
	for range 21 {
		busy, err := queryOne[float64](ctx, s.database, `SELECT count(*)::float8 FROM pg_stat_activity
			WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid() AND xact_start IS NOT NULL`)
		if err != nil {
			return err
		}
		samples = append(samples, busy)
		time.Sleep(40 * time.Millisecond)
	}
	atMost("  connections in a transaction, median of 21 looks", median(samples), 0, "")
	beside, err := s.orderRate(ctx, s.lab.Duration, posting)
	if err != nil {
		return err
	}
	show("  the other supplier meanwhile", beside, "orders/s")
	atLeast("  against its rate alone", beside/alone, 0.9, "x")
	return nil
}
