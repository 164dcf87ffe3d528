package simulation

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
)

// counter names a figure in the report, which is sorted by these names.
type counter string

const (
	storefrontRequests counter = "operations: storefront requests"
	operatorRequests   counter = "operations: operator requests"
	supplierClaims     counter = "operations: claimed calls to suppliers"
	gatewayClaims      counter = "operations: claimed calls to the gateway"

	worlds        counter = "size: worlds"
	daysSimulated counter = "size: days on the clock"
	webhooksTaken counter = "size: webhooks acknowledged"

	automaticRenewals counter = "orders: renew, of which automatic"

	doubts            counter = "doubts: measured"
	doubtsSettled     counter = "doubts: measured, and settled with no person"
	doubtsFailed      counter = "doubts: measured, and settled as failed"
	doubtsUnlucky     counter = "doubts: of unlucky customers, not measured"
	doubtsVague       counter = "doubts: where absence is not conclusive, not measured"
	leftWithOperators counter = "doubts: still before an operator at the end"

	overdueDoubles  counter = "residual risk: bought twice, and reported"
	overdueReleases counter = "residual risk: bought after release, and reported"
	wronglyFailed   counter = "rulings: failed but bought, and reported"
	wronglyCharged  counter = "rulings: fulfilled but not bought"
	rightlyRuled    counter = "rulings: right"
)

// tally counts what happened.
type tally struct {
	mu     sync.Mutex
	counts map[counter]int
}

func newTally() *tally { return &tally{counts: map[counter]int{}} }

func (t *tally) add(name counter, n int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counts[name] += n
}

func (t *tally) get(names ...counter) (sum int) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, name := range names {
		sum += t.counts[name]
	}
	return sum
}

func (t *tally) operations() int {
	return t.get(storefrontRequests, operatorRequests, supplierClaims, gatewayClaims)
}

// merge adds the counts of a world that has ended.
func (t *tally) merge(other *tally) {
	for name, n := range other.counts {
		t.add(name, n)
	}
}

// settledAlone is the percentage of measured doubts that needed no person.
func (t *tally) settledAlone() float64 {
	return 100 * float64(t.get(doubtsSettled)) / float64(t.get(doubts))
}

func (t *tally) String() string {
	var report strings.Builder
	for _, name := range slices.Sorted(maps.Keys(t.counts)) {
		fmt.Fprintf(&report, "%9d  %s\n", t.get(name), name)
	}
	fmt.Fprintf(&report, "%9d  operations in all\n%8.3f%%  of measured doubts settled with no person", t.operations(), t.settledAlone())
	return report.String()
}

// mishap is a fault that the simulation injects. The zero value is none.
type mishap string

func (m mishap) counter() counter { return "faults: " + counter(m) }
