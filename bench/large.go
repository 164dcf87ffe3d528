package main

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/holdfast/holdfast/bench/seed"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

type largeCommand struct {
	Sustain  time.Duration `default:"10m" help:"How long the sustained run lasts."`
	Interval time.Duration `default:"1m" help:"How often it prints its rate."`
}

func (c largeCommand) Run(ctx context.Context, l *lab) error {
	database, err := l.seeded(ctx, seed.Size{Orders: l.History, Customers: l.Customers})
	if err != nil {
		return err
	}
	defer l.dropDatabase(database)
	stored, err := tableBytes(ctx, database)
	if err != nil {
		return err
	}
	show("stored for each seeded order", stored/float64(l.History), "bytes")

	var empties, ratios []float64
	for round := 1; round <= l.Rounds; round++ {
		empty, err := l.orderRate(ctx, trial{l.Wallets, posting})
		if err != nil {
			return err
		}
		var full float64
		err = l.withShop(ctx, database, "", func(s *shop) (err error) {
			full, err = s.orderRate(ctx, l.Duration, posting)
			return err
		})
		if err != nil {
			return err
		}
		empties, ratios = append(empties, empty), append(ratios, full/empty)
		say("round %d  empty %6.0f/s  seeded %6.0f/s  %.2f x", round, empty, full, full/empty)
	}
	atLeast(fmt.Sprintf("order rate with %d stored, against an empty database", l.History), median(ratios), 0.8)
	return l.withShop(ctx, database, "", func(s *shop) error { return c.sustain(ctx, s, median(empties)) })
}

// sustain keeps up full load without a break, and reads each interval's rate at the supplier.
func (c largeCommand) sustain(ctx context.Context, s *shop, empty float64) error {
	before, err := tableBytes(ctx, s.database)
	if err != nil {
		return err
	}
	var (
		rates []float64
		sold  int64
	)
	stop := every(c.Interval, func() {
		earlier := sold
		sold = s.supplier.orders.Load()
		if elapsed := time.Duration(len(rates)+1) * c.Interval; elapsed <= c.Sustain {
			rates = append(rates, float64(sold-earlier)/c.Interval.Seconds())
			show("  until "+elapsed.String(), rates[len(rates)-1], "orders/s")
		}
	})
	rate, err := s.orderRate(ctx, c.Sustain, posting)
	stop()
	if err != nil {
		return err
	}
	after, err := tableBytes(ctx, s.database)
	if err != nil {
		return err
	}
	show("sustained for "+c.Sustain.String(), rate, "orders/s")
	atLeast("  against an empty database", rate/empty, 0.8)
	atLeast("  its slowest interval", slices.Min(append(rates, rate))/empty, 0.8)
	show("growth for each order of that run", (after-before)/float64(s.supplier.orders.Load()), "bytes")
	if err := s.showPeak(200); err != nil {
		return err
	}
	return s.verify(ctx)
}

// tableBytes counts the tables with their indexes, and no write-ahead log.
func tableBytes(ctx context.Context, database string) (float64, error) {
	return queryOne[float64](ctx, database, "SELECT sum(pg_total_relation_size(relid))::float8 FROM pg_stat_user_tables")
}

// seeded returns a new database with a year of business. Each size is seeded once in a run, and then copied.
func (l *lab) seeded(ctx context.Context, size seed.Size) (string, error) {
	if l.templates[size] == "" {
		start := time.Now()
		template, err := l.newDatabase(ctx)
		if err != nil {
			return "", err
		}
		if err := fill(ctx, template, size); err != nil {
			l.dropDatabase(template)
			return "", err
		}
		l.templates[size] = template
		say("seeded %d orders and %d customers in %s", size.Orders, size.Customers, time.Since(start).Round(time.Second))
	}
	return l.copyDatabase(ctx, l.templates[size])
}

func fill(ctx context.Context, database string, size seed.Size) error {
	if err := postgres.Migrate(ctx, database); err != nil {
		return err
	}
	db, err := postgres.Open(ctx, postgres.Options{URL: database, Connections: 4})
	if err != nil {
		return err
	}
	defer db.Close()
	return seed.Fill(ctx, db, size)
}

// withShop runs work at a shop on a seeded database, once the jobs that follow a start have ended.
func (l *lab) withShop(ctx context.Context, database, settings string, work func(*shop) error) error {
	s, err := l.openShop(ctx, database, l.Wallets, settings)
	if err != nil {
		return err
	}
	defer s.close()
	if err := s.awaitJobs(ctx); err != nil {
		return err
	}
	return work(s)
}
