package simulation

import (
	"fmt"
	"hash/fnv"
	"math/rand/v2"
	"sync"
	"time"
)

// fate hands out chance. Each draw follows from the seed and from labels that
// are the same in every run, such as a name, so it does not depend on which
// goroutine asks first.
type fate struct {
	seed uint64

	mu    sync.Mutex
	asked map[string]int
}

// of returns the dice for some labels: always the same ones.
func (f *fate) of(labels ...any) dice {
	hash := fnv.New64a()
	fmt.Fprintln(hash, labels...)
	return dice{rand.New(rand.NewPCG(f.seed, hash.Sum64()))}
}

// next returns the dice for the next time that something happens to a name.
func (f *fate) next(event, name string) dice {
	f.mu.Lock()
	f.asked[event+name]++
	times := f.asked[event+name]
	f.mu.Unlock()
	return f.of(event, name, times)
}

type dice struct{ *rand.Rand }

func (d dice) percent(chance int) bool { return d.IntN(100) < chance }

// between returns whole seconds, from shortest up to but not including longest.
func (d dice) between(shortest, longest time.Duration) time.Duration {
	return (shortest + time.Duration(d.Int64N(int64(longest-shortest)))).Truncate(time.Second)
}

func pick[T any](d dice, from ...T) T { return from[d.IntN(len(from))] }

// odds is an outcome and its chance in a hundred.
type odds[T any] struct {
	percent int
	outcome T
}

// draw returns one of the outcomes, or the zero value with the chance that is left.
func draw[T any](d dice, table []odds[T]) (outcome T) {
	roll := d.IntN(100)
	for _, row := range table {
		if roll -= row.percent; roll < 0 {
			return row.outcome
		}
	}
	return outcome
}
