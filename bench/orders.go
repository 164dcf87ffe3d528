package main

import (
	"context"
	"fmt"
)

type ordersCommand struct {
	Scale               int `default:"64" help:"The scale of the database that pgbench uses."`
	BaselineConnections int `default:"20" help:"The size of the baseline's pool. The default is its library's."`
}

// trial is one workload, placed in one manner.
type trial struct {
	wallets int
	manner  manner
}

func (t trial) String() string { return fmt.Sprintf("%-13s %4d wallets", t.manner, t.wallets) }

func (c ordersCommand) Run(ctx context.Context, l *lab) error {
	baseline, err := l.buildBaseline(ctx, c.BaselineConnections)
	if err != nil {
		return err
	}
	trials := []trial{{l.Wallets, posting}, {1, posting}, {l.Wallets, waiting}, {1, waiting}}
	results := make([]struct{ ours, theirs, toPgbench, toPrepared, toBaseline []float64 }, len(trials))
	for round := 1; round <= l.Rounds; round++ {
		yardstick, err := l.pgbench(ctx, c.Scale, "simple")
		if err != nil {
			return err
		}
		prepared, err := l.pgbench(ctx, c.Scale, "prepared")
		if err != nil {
			return err
		}
		say("round %d  pgbench TPC-B               %6.0f/s, and %.0f/s with prepared statements", round, yardstick, prepared)
		for i, t := range trials {
			ours, err := l.orderRate(ctx, t)
			if err != nil {
				return err
			}
			theirs, err := baseline.orderRate(ctx, t)
			if err != nil {
				return fmt.Errorf("baseline: %w", err)
			}
			r := &results[i]
			r.ours, r.toPgbench = append(r.ours, ours), append(r.toPgbench, ours/yardstick)
			r.toPrepared = append(r.toPrepared, ours/prepared)
			r.theirs, r.toBaseline = append(r.theirs, theirs), append(r.toBaseline, ours/theirs)
			say("round %d  %s  %6.0f/s  DBOS %5.0f/s  %.2f x pgbench  %.2f x DBOS", round, t, ours, theirs, ours/yardstick, ours/theirs)
		}
	}
	for i, t := range trials {
		show("median   "+t.String(), median(results[i].ours), "orders/s")
		show("  DBOS", median(results[i].theirs), "orders/s")
		atLeast("  against pgbench", median(results[i].toPgbench), 0.75)
		atLeast("  against pgbench with prepared statements", median(results[i].toPrepared), 0.75)
		atLeast("  against DBOS", median(results[i].toBaseline), 4)
	}
	return nil
}

// orderRate returns fulfilled orders a second on an empty database, and checks the books afterwards.
func (l *lab) orderRate(ctx context.Context, t trial) (float64, error) {
	s, err := l.openShop(ctx, "", t.wallets, "")
	if err != nil {
		return 0, err
	}
	defer s.close()
	rate, err := s.orderRate(ctx, l.Duration, t.manner)
	if err != nil {
		return 0, err
	}
	return rate, s.verify(ctx)
}
