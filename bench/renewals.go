package main

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

type renewalsCommand struct {
	Services int `default:"100000" help:"Services due at once."`
	Arrivals int `default:"20" help:"New orders a second meanwhile."`
}

func (c renewalsCommand) Run(ctx context.Context, l *lab) error {
	yardstick, err := l.orderRate(ctx, trial{l.Wallets, posting})
	if err != nil {
		return err
	}
	show("the order path", yardstick, "orders/s")

	s, err := l.openShop(ctx, "", l.Wallets, "sandbox = true")
	if err != nil {
		return err
	}
	defer s.close()
	moved := book{customers: 1 + c.Services/10, services: c.Services, due: time.Now().UTC().AddDate(0, 0, 60)}
	if err := s.moveIn(ctx, moved); err != nil {
		return err
	}

	start := time.Now()
	if _, err := s.call(ctx, http.MethodPost, "/v1/sandbox/clock", fmt.Sprintf(`{"now":%q}`, moved.due.Format(time.RFC3339))); err != nil {
		return err
	}
	meanwhile, err := s.arrivals(ctx, float64(c.Arrivals), func(time.Time) bool {
		return s.supplier.renewals.Load() >= int64(c.Services) || time.Since(start) > 20*time.Minute
	})
	if err == nil {
		err = s.awaitOrders(ctx, "stub")
	}
	if err != nil {
		return err
	}
	rate := float64(c.Services) / time.Since(start).Seconds()
	renewed, err := queryOne[int](ctx, s.database, "SELECT count(DISTINCT service_id) FROM orders WHERE action = 'renew' AND state = 'fulfilled'")
	if err != nil {
		return err
	}
	if sold := int(s.supplier.renewals.Load()); renewed != c.Services || sold != c.Services {
		return fmt.Errorf("%d services were due, %d were renewed, and the supplier sold %d renewals", c.Services, renewed, sold)
	}
	show(fmt.Sprintf("%d domains, numbers and licences", c.Services), rate, "renewals/s")
	atLeast("  against the order path", rate/yardstick, 1)
	show(fmt.Sprintf("%d new orders meanwhile, p99 to accept", len(meanwhile.accepted)), milliseconds(quantile(meanwhile.accepted, 0.99)), "ms")
	show("  median to fulfilled", milliseconds(median(meanwhile.fulfilled)), "ms")
	show("  p99 to fulfilled", milliseconds(quantile(meanwhile.fulfilled, 0.99)), "ms")
	if err := s.showPeak(200); err != nil {
		return err
	}
	return s.verify(ctx)
}

// moveIn imports a book, and lets the database come to rest.
func (s *shop) moveIn(ctx context.Context, moved book) error {
	balances, services, err := moved.prepare(ctx, s)
	if err != nil {
		return err
	}
	if _, err := run(s.command(ctx, "import", "balances", balances)); err != nil {
		return err
	}
	if _, err := run(s.command(ctx, "import", "services", services)); err != nil {
		return err
	}
	if err := s.awaitReviews(ctx); err != nil {
		return err
	}
	// In the weeks that the clock skips, autovacuum would have done this.
	if err := execute(ctx, s.database, "VACUUM ANALYZE services, customers, wallets"); err != nil {
		return err
	}
	return s.lab.quiesce(ctx)
}
