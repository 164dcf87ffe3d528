package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

const clients = 64

// workloads is how many wallets the orders are spread over.
var workloads = []int{1000, 1}

// manner is how a client places orders.
type manner string

const (
	// posting places orders back to back, as a storefront that learns outcomes
	// from events does. The clock runs until the last one is fulfilled.
	posting manner = "post"
	// waiting reads each order until it is fulfilled before placing the next,
	// as a checkout page does: two requests an order.
	waiting manner = "post and wait"
)

type ordersCommand struct{}

func (ordersCommand) Run(ctx context.Context, l *lab) error {
	type trial struct {
		wallets int
		manner  manner
	}
	var trials []trial
	for _, manner := range []manner{posting, waiting} {
		for _, wallets := range workloads {
			trials = append(trials, trial{wallets, manner})
		}
	}
	rates, ratios := map[trial][]float64{}, map[trial][]float64{}
	for round := 1; round <= l.Rounds; round++ {
		yardstick, err := l.pgbench(ctx)
		if err != nil {
			return err
		}
		say("round %d  pgbench TPC-B                %6.0f/s", round, yardstick)
		for _, t := range trials {
			rate, err := l.orderRate(ctx, t.wallets, t.manner)
			if err != nil {
				return err
			}
			rates[t], ratios[t] = append(rates[t], rate), append(ratios[t], rate/yardstick)
			say("round %d  %-13s %4d wallets   %6.0f/s  %.2f x pgbench", round, t.manner, t.wallets, rate, rate/yardstick)
		}
	}
	for _, t := range trials {
		say("median   %-13s %4d wallets   %6.0f/s  %.2f x pgbench", t.manner, t.wallets, median(rates[t]), median(ratios[t]))
	}
	return nil
}

// orderRate returns fulfilled orders a second on an empty database, and checks the books afterwards.
func (l *lab) orderRate(ctx context.Context, wallets int, how manner) (float64, error) {
	s, err := l.openShop(ctx, "", wallets, "")
	if err != nil {
		return 0, err
	}
	defer s.close()
	rate, err := s.orderRate(ctx, l.Duration, how)
	if err != nil {
		return 0, err
	}
	_, err = run(s.command(ctx, "verify"))
	return rate, err
}

// shop is an instance that sells "com" from the instant supplier "stub", to funded customers.
type shop struct {
	*instance
	supplier  *stub
	customers []string
	close     func()
}

// openShop starts a shop on a database, or on a new one if that is "". settings is added to its file.
func (l *lab) openShop(ctx context.Context, database string, wallets int, settings string) (_ *shop, err error) {
	s := &shop{supplier: newStub()}
	own := database == ""
	s.close = func() {
		if s.instance != nil {
			s.stop()
		}
		s.supplier.Close()
		if own {
			l.dropDatabase(database)
		}
	}
	defer func() {
		if err != nil {
			s.close()
		}
	}()
	if own {
		if database, err = l.newDatabase(ctx); err != nil {
			return nil, err
		}
	}
	if s.instance, err = l.serve(ctx, database, settings+"\n"+s.supplier.settings("stub")); err != nil {
		return nil, err
	}
	if err := s.putDomains(ctx, "com", "stub"); err != nil {
		return nil, err
	}
	if s.customers, err = s.fund(ctx, wallets); err != nil {
		return nil, err
	}
	return s, l.quiesce(ctx)
}

func (s *shop) anyCustomer() string { return s.customers[rand.IntN(len(s.customers))] }

// orderRate has every client order for a span, and returns fulfilled orders a second.
func (s *shop) orderRate(ctx context.Context, span time.Duration, how manner) (float64, error) {
	start, soldBefore := time.Now(), s.supplier.orders.Load()
	placed, err := saturate(ctx, span, func(ctx context.Context) error {
		order, err := s.place(ctx, s.anyCustomer(), "com")
		if err == nil && how == waiting {
			err = s.await(ctx, order)
		}
		return err
	})
	if err == nil {
		err = awaitNone(ctx, s.database, "SELECT FROM orders WHERE supplier = 'stub' AND due_at IS NOT NULL")
	}
	if err != nil {
		return 0, err
	}
	took := time.Since(start)
	fulfilled, err := queryOne[int64](ctx, s.database,
		"SELECT count(*) FROM orders WHERE supplier = 'stub' AND state = 'fulfilled' AND action = 'purchase' AND created_at >= $1", start)
	if sold := s.supplier.orders.Load() - soldBefore; err == nil && (fulfilled != placed || sold != placed) {
		err = fmt.Errorf("%d orders were placed, %d fulfilled, and the supplier sold %d", placed, fulfilled, sold)
	}
	return float64(placed) / took.Seconds(), err
}

// saturate has every client repeat work, back to back, for a span. It returns how often work was done.
func saturate(ctx context.Context, span time.Duration, work func(context.Context) error) (int64, error) {
	var done atomic.Int64
	group, ctx := errgroup.WithContext(ctx)
	start := time.Now()
	for range clients {
		group.Go(func() error {
			for time.Since(start) < span {
				if err := work(ctx); err != nil {
					return err
				}
				done.Add(1)
			}
			return nil
		})
	}
	err := group.Wait()
	return done.Load(), err
}
