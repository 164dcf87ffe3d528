// Package metrics serves Prometheus metrics. Counters are this instance's own.
// Gauges are read from the database at each scrape, so every instance gives the same.
package metrics

import (
	"context"
	"net/http"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/holdfast/holdfast/internal/reconcile"
	"github.com/holdfast/holdfast/internal/upstream"
)

// Counters counts what one instance does.
type Counters struct {
	requests *prometheus.HistogramVec
	calls    *prometheus.CounterVec
}

// NewCounters returns Counters at zero.
func NewCounters() *Counters {
	return &Counters{
		requests: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Name: "holdfast_http_request_seconds", Help: "How long API requests took, waits included.",
			Buckets: []float64{0.005, 0.025, 0.1, 0.5, 2.5, 10},
		}, []string{"route", "status"}),
		calls: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "holdfast_upstream_calls_total", Help: "Calls to suppliers and gateways for orders and payments, by what each showed.",
		}, []string{"upstream", "outcome"}),
	}
}

// Request counts an answered API request.
func (c *Counters) Request(route string, status int, took time.Duration) {
	c.requests.WithLabelValues(route, strconv.Itoa(status)).Observe(took.Seconds())
}

// Calls returns queue with its tasks' results counted under an upstream's name.
func (c *Counters) Calls(name string, queue reconcile.Queue) reconcile.Queue {
	return counted{queue, c.calls.MustCurryWith(prometheus.Labels{"upstream": name})}
}

type counted struct {
	reconcile.Queue
	outcomes *prometheus.CounterVec
}

func (c counted) Claim(ctx context.Context, limit int) ([]upstream.Task, error) {
	tasks, err := c.Queue.Claim(ctx, limit)
	for i, task := range tasks {
		tasks[i] = func(ctx context.Context) upstream.Result {
			result := task(ctx)
			c.outcomes.WithLabelValues(string(result.Outcome)).Inc()
			return result
		}
	}
	return tasks, err
}

// Handler serves the counters and the gauges.
func Handler(counters *Counters, gauges Gauges) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(counters.requests, counters.calls, gauges,
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return promhttp.HandlerFor(registry, promhttp.HandlerOpts{MaxRequestsInFlight: 4})
}
