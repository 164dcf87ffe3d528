package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

type slowCommand struct {
	Calls int           `default:"2000" help:"Calls open at once, up to the default concurrency."`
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

// slowRound is one round's figures. The rates are orders a second.
type slowRound struct {
	alone, besideHeld, besideEnding float64 // the other supplier's
	ending                          float64 // the slow supplier's
	inTransaction                   float64 // connections, while the calls are held
	peak                            float64 // megabytes
}

// Run times the other supplier twice. Calls that merely stay open should cost it
// nothing. Calls that end and are replaced are orders too, and share the processor.
func (c slowCommand) Run(ctx context.Context, l *lab) error {
	var held, ending, together, busy, peaks []float64
	for round := 1; round <= l.Rounds; round++ {
		r, err := c.round(ctx, l)
		if err != nil {
			return err
		}
		say("round %d  the other supplier: %.0f/s alone, %.0f/s beside held calls, %.0f/s beside %.0f/s of slow ones. Peak %.0f MB",
			round, r.alone, r.besideHeld, r.besideEnding, r.ending, r.peak)
		held, ending = append(held, r.besideHeld/r.alone), append(ending, r.besideEnding/r.alone)
		together, busy, peaks = append(together, (r.besideEnding+r.ending)/r.alone), append(busy, r.inTransaction), append(peaks, r.peak)
	}
	atMost(fmt.Sprintf("%d calls held open: connections in a transaction", c.Calls), median(busy), 0, "")
	atLeast("  the other supplier, against its rate alone", median(held), 0.9)
	show(fmt.Sprintf("each call ending after %s: the other supplier, likewise", c.Delay), median(ending), "x")
	atLeast("  both suppliers together", median(together), 0.9)
	atMost("the server's peak memory", slices.Max(peaks), 300, "MB")
	return nil
}

func (c slowCommand) round(ctx context.Context, l *lab) (r slowRound, err error) {
	delays := &dawdler{delay: c.Delay}
	slow := newStub(delays.wrap)
	defer slow.Close()
	s, err := l.openShop(ctx, "", l.Wallets, slow.settings("slow")+`timeout = "10m"`+"\n") // to outlast the hold
	if err != nil {
		return r, err
	}
	defer s.close()
	if err := s.putDomains(ctx, "net", "slow"); err != nil {
		return r, err
	}
	if r.alone, err = s.orderRate(ctx, l.Duration, posting); err != nil {
		return r, err
	}

	// Enough to keep every call busy for a whole run, after the first ones end.
	queued := c.Calls * (2 + int(l.Duration/c.Delay))
	if r.besideHeld, r.inTransaction, err = c.holdOpen(ctx, s, delays, queued); err != nil {
		return r, err
	}
	start := time.Now()
	if r.besideEnding, err = s.orderRate(ctx, l.Duration, posting); err != nil {
		return r, err
	}
	r.ending = float64(slow.orders.Load()) / time.Since(start).Seconds()

	if err := s.awaitOrders(ctx, "slow"); err != nil {
		return r, err
	}
	if sold := slow.orders.Load(); sold != int64(queued) {
		return r, fmt.Errorf("%d orders were placed with the slow supplier, and it sold %d", queued, sold)
	}
	used, err := s.usage()
	if err != nil {
		return r, err
	}
	r.peak = used.peak
	return r, s.verify(ctx)
}

// holdOpen queues the slow supplier's orders, and measures while its first calls stay open.
func (c slowCommand) holdOpen(ctx context.Context, s *shop, delays *dawdler, queued int) (otherRate, inTransaction float64, err error) {
	delays.gate.Lock()
	defer delays.gate.Unlock()
	if err := s.placeMany(ctx, queued, "net"); err != nil {
		return 0, 0, err
	}
	if err := await(ctx, "the calls to open", func() bool { return delays.open.Load() >= int64(c.Calls) }); err != nil {
		return 0, 0, err
	}
	// Background work opens short transactions, so one look could find one by chance.
	var looks []float64
	for range 21 {
		busy, err := queryOne[float64](ctx, s.database, `SELECT count(*)::float8 FROM pg_stat_activity
			WHERE datname = current_database() AND backend_type = 'client backend' AND pid <> pg_backend_pid() AND xact_start IS NOT NULL`)
		if err != nil {
			return 0, 0, err
		}
		looks = append(looks, busy)
		time.Sleep(40 * time.Millisecond)
	}
	if err := s.lab.quiesce(ctx); err != nil {
		return 0, 0, err
	}
	otherRate, err = s.orderRate(ctx, s.lab.Duration, posting)
	return otherRate, median(looks), err
}
