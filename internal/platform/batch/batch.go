// Package batch lets requests that are waiting together share one piece of
// work. There is no timer: a batch is whatever gathered while the previous one
// ran, so a lone request is a batch of one and waits for nothing.
package batch

import (
	"context"
	"fmt"
	"runtime/debug"
	"sync"
	"time"
)

const (
	maxSize = 256
	maxTime = 30 * time.Second

	sharedLane = ""
)

// Options says what a Batcher does.
type Options[In, Out any] struct {
	// Run does the work for a whole batch, or for none of it, and returns one
	// Out for each In. It is run again after a failure, so repeating it must be
	// safe. shared is true while strangers are in the batch: it should then
	// give up quickly rather than wait for a lock.
	Run func(ctx context.Context, members []In, shared bool) ([]Out, error)

	// Lane names what a member may be blocked on, such as its wallet. When a
	// shared batch fails, its members move to lanes of their own, and newcomers
	// follow them there until the lane is empty. So one blocked wallet costs
	// the others one short wait. Nil keeps everyone in the shared lane.
	Lane func(In) string

	// Blameless recognises failures that no single member caused. Any other
	// failure in a lane is retried member by member, to leave only the bad one.
	Blameless func(error) bool
}

// Batcher gathers requests into batches. It runs goroutines only while it has work.
type Batcher[In, Out any] struct {
	options Options[In, Out]

	mu    sync.Mutex
	lanes map[string][]*member[In, Out] // a lane is present while it is being drained
}

type member[In, Out any] struct {
	in        In
	abandoned <-chan struct{}
	done      chan struct{}
	out       Out
	err       error
}

// New returns a Batcher.
func New[In, Out any](options Options[In, Out]) *Batcher[In, Out] {
	return &Batcher[In, Out]{options: options, lanes: map[string][]*member[In, Out]{}}
}

// Do runs in as part of the next batch. If ctx ends first, the work may or may
// not still be done.
func (b *Batcher[In, Out]) Do(ctx context.Context, in In) (Out, error) {
	m := &member[In, Out]{in: in, abandoned: ctx.Done(), done: make(chan struct{})}
	lane := b.laneOf(m)
	b.mu.Lock()
	if _, open := b.lanes[lane]; !open {
		lane = sharedLane
	}
	b.join(lane, m)
	b.mu.Unlock()

	select {
	case <-m.done:
		return m.out, m.err
	case <-ctx.Done():
		var none Out
		return none, ctx.Err()
	}
}

func (b *Batcher[In, Out]) laneOf(m *member[In, Out]) string {
	if b.options.Lane == nil {
		return sharedLane
	}
	return "lane " + b.options.Lane(m.in)
}

// join needs b.mu.
func (b *Batcher[In, Out]) join(lane string, m *member[In, Out]) {
	waiting, open := b.lanes[lane]
	b.lanes[lane] = append(waiting, m)
	if !open {
		go b.drain(lane)
	}
}

func (b *Batcher[In, Out]) drain(lane string) {
	shared := lane == sharedLane && b.options.Lane != nil
	for members := b.take(lane); len(members) > 0; members = b.take(lane) {
		err := b.run(members, shared)
		switch {
		case err == nil:
		case shared:
			b.scatter(members)
		case len(members) == 1 || b.options.Blameless(err):
			fail(members, err)
		default:
			for i := range members {
				if err := b.run(members[i:i+1], false); err != nil {
					fail(members[i:i+1], err)
				}
			}
		}
	}
}

// take returns the lane's next batch, or closes the lane if nobody waits.
func (b *Batcher[In, Out]) take(lane string) []*member[In, Out] {
	b.mu.Lock()
	defer b.mu.Unlock()
	var members []*member[In, Out]
	waiting := b.lanes[lane]
	for ; len(waiting) > 0 && len(members) < maxSize; waiting = waiting[1:] {
		select {
		case <-waiting[0].abandoned:
		default:
			members = append(members, waiting[0])
		}
	}
	b.lanes[lane] = waiting
	if len(members) == 0 {
		delete(b.lanes, lane)
	}
	return members
}

// scatter moves a failed shared batch to its members' own lanes, along with
// those still in the shared lane who would be blocked on the same thing.
func (b *Batcher[In, Out]) scatter(members []*member[In, Out]) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, m := range members {
		b.join(b.laneOf(m), m)
	}
	var others []*member[In, Out]
	for _, m := range b.lanes[sharedLane] {
		if _, open := b.lanes[b.laneOf(m)]; open {
			b.join(b.laneOf(m), m)
		} else {
			others = append(others, m)
		}
	}
	b.lanes[sharedLane] = others
}

// run answers the members if the batch succeeds.
func (b *Batcher[In, Out]) run(members []*member[In, Out], shared bool) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // one bad member must not end the process
			err = fmt.Errorf("panic in a batch: %v\n%s", cause, debug.Stack())
		}
	}()
	ctx, cancel := context.WithTimeout(context.Background(), maxTime)
	defer cancel()

	ins := make([]In, len(members))
	for i, m := range members {
		ins[i] = m.in
	}
	outs, err := b.options.Run(ctx, ins, shared)
	if err != nil {
		return err
	}
	for i, m := range members {
		m.out = outs[i]
	}
	for _, m := range members {
		close(m.done)
	}
	return nil
}

func fail[In, Out any](members []*member[In, Out], err error) {
	for _, m := range members {
		m.err = err
		close(m.done)
	}
}
