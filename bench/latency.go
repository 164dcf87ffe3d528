package main

import (
	"context"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

type latencyCommand struct{}

func (latencyCommand) Run(ctx context.Context, l *lab) error {
	s, err := l.openShop(ctx, "", l.Wallets, "")
	if err != nil {
		return err
	}
	defer s.close()
	var accepted, fulfilled, alone []time.Duration
	for round := 1; round <= l.Rounds; round++ {
		full, err := s.orderRate(ctx, l.Duration, posting)
		if err != nil {
			return err
		}
		if err := l.quiesce(ctx); err != nil {
			return err
		}
		end := time.Now().Add(l.Duration)
		loaded, err := s.arrivals(ctx, full/3, end.Before)
		if err != nil {
			return err
		}
		single, err := s.oneClient(ctx, l.Duration/3)
		if err != nil {
			return err
		}
		accept, fulfil := quantile(loaded.accepted, 0.99), quantile(loaded.fulfilled, 0.99)
		accepted, fulfilled, alone = append(accepted, accept), append(fulfilled, fulfil), append(alone, median(single))
		say("round %d  %d orders at %.0f/s: p99 %.1f ms to accept, %.1f ms to fulfilled. Alone: %.1f ms",
			round, len(loaded.accepted), full/3, milliseconds(accept), milliseconds(fulfil), milliseconds(median(single)))
	}
	atMost("a third of full load, p99 to accept", milliseconds(median(accepted)), 25, "ms")
	atMost("a third of full load, p99 to fulfilled", milliseconds(median(fulfilled)), 100, "ms")
	atMost("one client alone, median to fulfilled", milliseconds(median(alone)), 15, "ms")
	return s.verify(ctx)
}

type latencies struct{ accepted, fulfilled []time.Duration }

// arrivals buys at a steady rate, however slow the replies, until over says so of
// the next order's moment. Each order is timed from when it was due to be sent,
// so a stall counts against every order that it delays.
func (s *shop) arrivals(ctx context.Context, perSecond float64, over func(due time.Time) bool) (latencies, error) {
	var (
		mu   sync.Mutex
		seen latencies
	)
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(2000) // within the server's limit on requests in flight
	gap := time.Duration(float64(time.Second) / perSecond)
	for next := time.Now(); sleep(ctx, time.Until(next)) == nil; {
		due := next
		group.Go(func() error {
			order, err := s.place(ctx, s.anyCustomer(), "com")
			accepted := time.Since(due)
			if err == nil {
				err = s.await(ctx, order)
			}
			fulfilled := time.Since(due)
			mu.Lock()
			defer mu.Unlock()
			seen.accepted, seen.fulfilled = append(seen.accepted, accepted), append(seen.fulfilled, fulfilled)
			return err
		})
		if next = next.Add(gap); over(next) {
			err := group.Wait()
			return seen, err
		}
	}
	_ = group.Wait()
	return latencies{}, context.Cause(ctx)
}

// oneClient buys one order after another for a span, and returns how long each took.
func (s *shop) oneClient(ctx context.Context, span time.Duration) ([]time.Duration, error) {
	var took []time.Duration
	for end := time.Now().Add(span); time.Now().Before(end); {
		start := time.Now()
		if err := s.buy(ctx, s.anyCustomer()); err != nil {
			return nil, err
		}
		took = append(took, time.Since(start))
	}
	return took, nil
}
