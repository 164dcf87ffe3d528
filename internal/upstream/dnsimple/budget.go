package dnsimple

import (
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/upstream"
)

// priority is the per cent of the hour's requests that a use must leave to
// more urgent ones.
type priority int

const (
	forLookUps  priority = 0  // money is held, and may have been spent
	forOrders   priority = 5  // leaves enough to finish what has been sent
	forListings priority = 25 // inventory, charges and quotes
	forSearches priority = 50 // any visitor can cause these
)

// budget is what is left of the account's hourly allowance. Every reply states
// it, counting the calls of all instances, so they need not talk to each other.
type budget struct {
	clock clock.Clock

	mu               sync.Mutex
	limit, remaining int
	reset            time.Time
}

// admit refuses a use that has had its share of this hour.
func (b *budget) admit(use priority) error {
	b.mu.Lock()
	defer b.mu.Unlock()
	wait := b.reset.Sub(b.clock.Now())
	if wait <= 0 || b.remaining*100 > b.limit*int(use) {
		return nil
	}
	result := upstream.Unavailable.Because(upstream.CodeRateLimited,
		"%d of DNSimple's %d requests are left for this hour, and more urgent calls come first", b.remaining, b.limit)
	result.RetryAfter = wait
	return result.Err()
}

func (b *budget) observe(header http.Header) {
	limit, remaining, reset, ok := allowance(header, b.clock.Now())
	if !ok {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	switch {
	case reset.Equal(b.reset): // replies can overtake each other
		b.limit, b.remaining = limit, min(b.remaining, remaining)
	case reset.After(b.reset):
		b.limit, b.remaining, b.reset = limit, remaining, reset
	}
}

// allowance reads a reply's rate headers. A window that does not end within
// about an hour is not believed, or one bad reply could stop all orders.
func allowance(header http.Header, now time.Time) (limit, remaining int, reset time.Time, ok bool) {
	limit, badLimit := strconv.Atoi(header.Get("X-RateLimit-Limit"))
	remaining, badRemaining := strconv.Atoi(header.Get("X-RateLimit-Remaining"))
	seconds, badReset := strconv.ParseInt(header.Get("X-RateLimit-Reset"), 10, 64)
	reset = time.Unix(seconds, 0)
	ok = badLimit == nil && badRemaining == nil && badReset == nil && reset.After(now) && reset.Sub(now) <= time.Hour+clockSkew
	return limit, remaining, reset, ok
}

// metered shows every reply to the budget.
type metered struct {
	next   http.RoundTripper
	budget *budget
}

func (m metered) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := m.next.RoundTrip(request)
	// The availability check has a limit of its own, and its headers may be about that.
	if err == nil && !strings.HasSuffix(request.URL.Path, "/check") {
		m.budget.observe(response.Header)
	}
	return response, err
}
