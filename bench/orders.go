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

type ordersCommand struct{}

func (ordersCommand) Run(ctx context.Context, l *lab) error {
	rates, ratios := map[int][]float64{}, map[int][]float64{}
	for round := 1; round <= l.Rounds; round++ {
		yardstick, err := l.pgbench(ctx)
		if err != nil {
			return err
		}
		say("round %d  pgbench TPC-B        %6.0f/s", round, yardstick)
		for _, wallets := range workloads {
			rate, err := l.orderRate(ctx, wallets)
			if err != nil {
				return err
			}
			rates[wallets], ratios[wallets] = append(rates[wallets], rate), append(ratios[wallets], rate/yardstick)
			say("round %d  holdfast %4d wallets %6.0f/s  %.2f x pgbench", round, wallets, rate, rate/yardstick)
		}
	}
	for _, wallets := range workloads {
		say("median   holdfast %4d wallets %6.0f/s  %.2f x pgbench", wallets, median(rates[wallets]), median(ratios[wallets]))
	}
	return nil
}

// orderRate returns fulfilled orders a second on an empty database, and checks the books afterwards.
func (l *lab) orderRate(ctx context.Context, wallets int) (float64, error) {
	database, err := l.newDatabase(ctx)
	if err != nil {
		return 0, err
	}
	defer l.dropDatabase(database)
	supplier := newStub()
	defer supplier.Close()
	api, err := l.serve(ctx, database, supplier.settings("stub"))
	if err != nil {
		return 0, err
	}
	defer api.stop()
	if err := api.putDomains(ctx, "com", "stub"); err != nil {
		return 0, err
	}
	customers, err := api.fund(ctx, wallets)
	if err != nil {
		return 0, err
	}
	if err := l.quiesce(ctx); err != nil {
		return 0, err
	}

	done, rate, err := saturate(ctx, l.Duration, func(ctx context.Context) error { return api.buy(ctx, pick(customers), "com") })
	if err != nil {
		return 0, err
	}
	if bought := supplier.orders.Load(); bought != done {
		return 0, fmt.Errorf("%d orders were fulfilled, but the supplier sold %d", done, bought)
	}
	_, err = run(api.command(ctx, "verify"))
	return rate, err
}

// saturate has every client repeat work, back to back, for a span. It returns
// how often work was done, and that as a rate a second.
func saturate(ctx context.Context, span time.Duration, work func(context.Context) error) (int64, float64, error) {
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
	return done.Load(), float64(done.Load()) / time.Since(start).Seconds(), err
}

func pick(customers []string) string { return customers[rand.IntN(len(customers))] }
