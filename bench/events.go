package main

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"
)

type eventsCommand struct{}

// receiver is a webhook endpoint that answers at once.
type receiver struct {
	mu      sync.Mutex
	arrived map[string]time.Time // by event
}

func (e *receiver) ServeHTTP(_ http.ResponseWriter, r *http.Request) {
	_, _ = io.Copy(io.Discard, r.Body)
	e.mu.Lock()
	defer e.mu.Unlock()
	e.arrived[r.Header.Get("Webhook-Id")] = time.Now()
}

func (e *receiver) count() int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return len(e.arrived)
}

// after returns how many events came after a moment, and how long after it the last one did.
func (e *receiver) after(moment time.Time) (behind int, lag time.Duration) {
	e.mu.Lock()
	defer e.mu.Unlock()
	for _, at := range e.arrived {
		if at.After(moment) {
			behind, lag = behind+1, max(lag, at.Sub(moment))
		}
	}
	return behind, lag
}

func (eventsCommand) Run(ctx context.Context, l *lab) error {
	var rates, ratios, lags []float64
	for round := 1; round <= l.Rounds; round++ {
		without, err := l.orderRate(ctx, trial{l.Wallets, posting})
		if err != nil {
			return err
		}
		say("round %d  without an endpoint %6.0f orders/s", round, without)
		rate, lag, err := l.deliveringRate(ctx)
		if err != nil {
			return err
		}
		rates, ratios, lags = append(rates, rate), append(ratios, rate/without), append(lags, lag.Seconds())
	}
	show("with every event delivered to one endpoint", median(rates), "orders/s")
	show("  against the rate without", median(ratios), "x")
	atMost("from the last purchase to the last delivery", median(lags), 1, "s")
	return nil
}

// deliveringRate returns the order rate with an endpoint, and how long delivery outlasted the orders.
func (l *lab) deliveringRate(ctx context.Context) (rate float64, lag time.Duration, err error) {
	events := &receiver{arrived: map[string]time.Time{}}
	endpoint := httptest.NewServer(events)
	defer endpoint.Close()
	s, err := l.openShop(ctx, "", l.Wallets, "sandbox = true") // which allows an endpoint on loopback
	if err != nil {
		return 0, 0, err
	}
	defer s.close()
	earlier, err := queryOne[int](ctx, s.database, "SELECT count(*) FROM events")
	if err != nil {
		return 0, 0, err
	}
	if _, err := s.create(ctx, "/v1/webhook-endpoints", fmt.Sprintf(`{"url":%q}`, endpoint.URL)); err != nil {
		return 0, 0, err
	}
	if rate, err = s.orderRate(ctx, l.Duration, posting); err != nil {
		return 0, 0, err
	}
	due, err := queryOne[int](ctx, s.database, "SELECT count(*) - $1 FROM events", earlier)
	if err != nil {
		return 0, 0, err
	}
	if err := await(ctx, "every event to arrive", func() bool { return events.count() >= due }); err != nil {
		return 0, 0, err
	}
	behind, lag := events.after(*s.supplier.latest.Load())
	say("         with one            %6.0f orders/s; %d of %d events came after the last purchase, within %.2f s", rate, behind, due, lag.Seconds())
	return rate, lag, s.verify(ctx)
}
