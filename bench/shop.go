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
		err = s.awaitOrders(ctx, "stub")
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

// placeMany places orders for domains under a TLD, and does not wait for them.
func (s *shop) placeMany(ctx context.Context, count int, tld string) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(clients)
	for range count {
		group.Go(func() error {
			_, err := s.place(ctx, s.anyCustomer(), tld)
			return err
		})
	}
	return group.Wait()
}
