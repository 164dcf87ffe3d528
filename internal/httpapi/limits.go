package httpapi

import (
	"errors"
	"net/http"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
)

// Limits is the [limits] table. Each applies to one instance.
type Limits struct {
	ClientRate int `toml:"client_rate"` // requests a second from one client
	InFlight   int `toml:"in_flight"`   // requests being answered at once
}

// DefaultLimits are above what one instance can serve, so they stop only a runaway.
var DefaultLimits = Limits{ClientRate: 20_000, InFlight: 4096}

// Check names a limit that could let nothing through.
func (l Limits) Check() error {
	switch {
	case l.ClientRate < 1:
		return errors.New("limits.client_rate: must be at least 1")
	case l.InFlight < 1:
		return errors.New("limits.in_flight: must be at least 1")
	}
	return nil
}

var (
	errOverloaded = fault.New(fault.KindUnavailable, "overloaded", "too many requests are under way; send the same request again shortly")
	errTooFast    = fault.New(fault.KindLimited, "rate_limited", "this client is over its limit of requests a second; send the same request again shortly")
)

// shed returns middleware that refuses at once what does not fit in so many
// places. A body takes one more place for each 16 KiB, which bounds memory too.
func (s *server) shed(places int) func(http.Handler) http.Handler {
	const bytesPerPlace = 16 << 10
	free := semaphore.NewWeighted(int64(places))
	return func(next http.Handler) http.Handler {
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			size := r.ContentLength
			if size < 0 || size > maxBody { // unknown, or about to be refused or streamed
				size = maxBody
			}
			needed := min(1+size/bytesPerPlace, int64(places))
			if !free.TryAcquire(needed) {
				s.fail(w, r, errOverloaded)
				return
			}
			defer free.Release(needed)
			next.ServeHTTP(w, r)
		})
	}
}

// clientRates holds a token bucket for each client that has called.
type clientRates struct {
	mu      sync.Mutex
	buckets map[id.Client]*rate.Limiter
}

func (c *clientRates) allow(client id.Client, perSecond int, now time.Time) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.buckets[client] == nil {
		c.buckets[client] = rate.NewLimiter(rate.Limit(perSecond), perSecond)
	}
	if !c.buckets[client].AllowN(now, 1) {
		return errTooFast
	}
	return nil
}
