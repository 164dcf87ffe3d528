package main

import (
	"context"
	"time"
)

type idleCommand struct {
	Span time.Duration `default:"30s" help:"How long to watch."`
}

func (c idleCommand) Run(ctx context.Context, l *lab) error {
	var empty, migrated []time.Duration
	for range l.Rounds {
		first, second, err := l.startTwice(ctx)
		if err != nil {
			return err
		}
		empty, migrated = append(empty, first), append(migrated, second)
	}
	atMost("ready, on a migrated database", milliseconds(median(migrated)), 1000, "ms")
	atMost("ready, on an empty database", milliseconds(median(empty)), 1000, "ms")

	s, err := l.openShop(ctx, "", 1, "")
	if err != nil {
		return err
	}
	defer s.close()
	if err := s.buy(ctx, s.anyCustomer()); err != nil {
		return err
	}
	if err := s.awaitJobs(ctx); err != nil {
		return err
	}
	before, err := s.usage()
	if err != nil {
		return err
	}
	if err := sleep(ctx, c.Span); err != nil {
		return err
	}
	after, err := s.usage()
	if err != nil {
		return err
	}
	atMost("idle memory", after.memory, 60, "MB")
	atMost("idle processor, over "+c.Span.String(), 100*(after.processor-before.processor)/c.Span.Seconds(), 1, "% of a core")
	return s.buy(ctx, s.anyCustomer()) // it was idle, not stuck
}

// startTwice returns the time to ready on a new database, and then on the same one again.
func (l *lab) startTwice(ctx context.Context) (empty, migrated time.Duration, err error) {
	database, err := l.newDatabase(ctx)
	if err != nil {
		return 0, 0, err
	}
	defer l.dropDatabase(database)
	for _, ready := range []*time.Duration{&empty, &migrated} {
		i, err := l.serve(ctx, database, "")
		if err != nil {
			return 0, 0, err
		}
		i.stop()
		*ready = i.ready
	}
	return empty, migrated, nil
}
