package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

type doubtCommand struct {
	Orders int           `default:"10000" help:"Orders in doubt."`
	Rate   int           `default:"500" help:"The supplier's rate setting, in calls a second."`
	Outage time.Duration `default:"45s" help:"How long the supplier stays away. The default lets every back-off reach its ceiling."`
}

// outage makes a stub carry out orders without answering, then crash, and then
// return and tell the truth.
type outage struct {
	crashed context.Context

	mu       sync.Mutex
	bought   map[string]string // the lost reply, by reference
	returned bool
	calls    []time.Time // about orders, since the return
}

func (o *outage) wrap(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != "/v1/orders":
			next.ServeHTTP(w, r)
		case r.Method == http.MethodPost:
			lost := httptest.NewRecorder()
			next.ServeHTTP(lost, r)
			o.mu.Lock()
			o.bought[gjson.Get(lost.Body.String(), "reference").Str] = lost.Body.String()
			o.mu.Unlock()
			<-o.crashed.Done()
			w.WriteHeader(http.StatusBadGateway)
		default:
			o.lookUp(w, r)
		}
	})
}

func (o *outage) lookUp(w http.ResponseWriter, r *http.Request) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.returned {
		w.WriteHeader(http.StatusServiceUnavailable)
		return
	}
	o.calls = append(o.calls, time.Now())
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"data":[%s]}`, o.bought[r.URL.Query().Get("reference")])
}

func (o *outage) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.returned = true
}

// traffic returns the calls since the return, and the most that fell within any one second.
func (o *outage) traffic() (all, busiest int) {
	o.mu.Lock()
	defer o.mu.Unlock()
	first := 0
	for last, at := range o.calls {
		for at.Sub(o.calls[first]) >= time.Second {
			first++
		}
		busiest = max(busiest, last-first+1)
	}
	return len(o.calls), busiest
}

func (c doubtCommand) Run(ctx context.Context, l *lab) error {
	crashed, crash := context.WithCancel(ctx)
	away := &outage{crashed: crashed, bought: map[string]string{}}
	supplier := newStub(away.wrap)
	defer supplier.Close()
	defer crash()
	// Holdfast stops sending to a supplier that fails, so this many orders can be
	// in doubt only if all their calls were open when it crashed.
	s, err := l.openShop(ctx, "", l.Wallets, supplier.settings("away")+fmt.Sprintf("concurrency = %d\nrate = %d\ntimeout = \"10m\"\n", c.Orders, c.Rate))
	if err != nil {
		return err
	}
	defer s.close()
	defer crash() // or the instance would wait for its calls
	if err := s.putDomains(ctx, "net", "away"); err != nil {
		return err
	}
	if err := s.placeMany(ctx, c.Orders, "net"); err != nil {
		return err
	}
	if err := await(ctx, "the calls to open", func() bool { return supplier.orders.Load() >= int64(c.Orders) }); err != nil {
		return err
	}
	crash()
	if err := awaitNone(ctx, s.database, "SELECT FROM orders WHERE state <> 'in_doubt'"); err != nil {
		return err
	}
	show("orders in doubt", float64(c.Orders), "")
	if err := sleep(ctx, c.Outage); err != nil {
		return err
	}

	away.end()
	start := time.Now()
	if err := awaitNone(ctx, s.database, "SELECT FROM orders WHERE state = 'in_doubt'"); err != nil {
		return err
	}
	took := time.Since(start)
	fulfilled, err := queryOne[int](ctx, s.database, "SELECT count(*) FROM orders WHERE state = 'fulfilled'")
	if err != nil {
		return err
	}
	if sold := int(supplier.orders.Load()); fulfilled != c.Orders || sold != c.Orders {
		return fmt.Errorf("%d orders were in doubt, %d were fulfilled, and the supplier sold %d", c.Orders, fulfilled, sold)
	}
	calls, busiest := away.traffic()
	atMost("all settled, from the supplier's return", took.Seconds(), 30, "s")
	show("  the least that the rate allows", float64(c.Orders)/float64(c.Rate), "s")
	show("look-ups for each order", float64(calls)/float64(c.Orders), "")
	atMost(fmt.Sprintf("busiest second, at rate %d with its burst of a tenth", c.Rate), float64(busiest), float64(c.Rate*11)/10, "calls")
	return s.verify(ctx)
}
