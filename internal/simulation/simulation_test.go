package simulation

import (
	"flag"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var (
	firstSeed  = flag.Uint64("seed", 1, "the seed of the first world; each further world takes the next")
	spells     = flag.Int("spells", 2, "how long each world lasts")
	operations = flag.Int("operations", 0, "start worlds until there have been this many operations; 0 runs one world")
)

// A world leaves the processor idle while it waits for PostgreSQL.
const worldsAtOnce = 3

func TestThePromisesHoldUnderFaults(t *testing.T) {
	t.Parallel()
	total, began := newTally(), time.Now()
	var started atomic.Uint64
	lane := func() {
		for more := true; more && !t.Failed(); more = total.operations() < *operations {
			seed := *firstSeed + started.Add(1) - 1
			t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { simulate(t, seed, total) })
		}
	}
	if *operations == 0 {
		lane()
	} else {
		together(slices.Repeat([]func(){lane}, worldsAtOnce)...)
	}
	t.Logf("seeds %d to %d, in %s\n%s", *firstSeed, *firstSeed+started.Load()-1, time.Since(began).Round(time.Second), total)
	if t.Failed() {
		return
	}

	require.GreaterOrEqual(t, total.settledAlone(), 99.9, "the percentage of doubts settled with no person")
	// A run in which little went wrong, or little was done, would show nothing.
	for _, table := range [][]odds[mishap]{sendMishaps, readMishaps, webhookMishaps, workerMishaps, requestMishaps} {
		for _, row := range table {
			require.Positive(t, total.get(row.outcome.counter()), row.outcome)
		}
	}
	require.Positive(t, total.get(automaticRenewals))
	for _, kind := range []intentKind{purchase, renewal, seatChange, credit, topUp, refund, ruledFulfilled, ruledFailed} {
		require.Positive(t, total.get("accepted: "+counter(kind)), kind)
	}
}

func simulate(t *testing.T, seed uint64, total *tally) {
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("seed %d failed. To replay it:\ngo test ./internal/simulation -run Promises -v -seed %d -spells %d", seed, seed, *spells)
		}
	})
	w := newWorld(t, seed)
	w.run(*spells)
	total.merge(w.tally)

	const shownOfEach = 3
	ruleOf := func(breach string) string { return breach[:strings.Index(breach, "]")+1] }
	for broken, breaches := range groupBy(w.model.breaches(), ruleOf) {
		t.Errorf("%s broken %d time(s):\n%s", broken, len(breaches), strings.Join(breaches[:min(len(breaches), shownOfEach)], "\n"))
	}
}
