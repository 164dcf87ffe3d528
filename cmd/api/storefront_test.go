package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/holdfast/holdfast/internal/app/apptest"
)

// storefront buys names and renews each once, through any instance, and repeats
// a request under its key until it has an answer.
type storefront struct {
	t         *testing.T
	key       string
	customers []string
	urls      [3]atomic.Pointer[string]
	sku       atomic.Pointer[string]
	turn      atomic.Int64

	mu           sync.Mutex
	acknowledged []acknowledgement
}

type acknowledgement struct {
	key, path, order, name, sku string
	body                        apptest.JSON
}

// run starts an intent ten times a second until stop is closed, and sees each through.
func (f *storefront) run(ctx context.Context, stop <-chan struct{}) {
	var intents sync.WaitGroup
	defer intents.Wait()
	places := make(chan struct{}, 24) // or its repeats would swamp a busy machine
	for n, tick := 0, time.Tick(100*time.Millisecond); ; n++ {
		select {
		case <-stop:
			return
		case <-ctx.Done():
			return
		case <-tick:
		}
		if len(places) == cap(places) {
			continue
		}
		places <- struct{}{}
		intents.Go(func() {
			defer func() { <-places }()
			name, sku := fmt.Sprintf("shop%d.com", n), *f.sku.Load()
			bought := f.order(ctx, acknowledgement{
				key: "intent-buy-" + name, path: "/v1/orders", name: name, sku: sku,
				body: apptest.JSON{"customer_id": f.customers[n%len(f.customers)], "sku": sku, "name": name},
			})
			f.order(ctx, acknowledgement{
				key: "intent-renew-" + name, path: "/v1/services/" + bought.Get("service_id").String() + "/renewals", name: name, sku: sku,
				body: apptest.JSON{"paid_through": bought.Get("period_end").String()},
			})
		})
	}
}

// order returns the order once it has ended.
func (f *storefront) order(ctx context.Context, a acknowledgement) gjson.Result {
	order := f.insist(ctx, http.MethodPost, a.path, a.key, a.body)
	if a.order = order.Get("id").String(); a.order == "" {
		return order
	}
	f.mu.Lock()
	f.acknowledged = append(f.acknowledged, a)
	f.mu.Unlock()
	for order.Get("id").Exists() && !order.Get("finished_at").Exists() {
		order = f.insist(ctx, http.MethodGet, "/v1/orders/"+a.order+"?wait=1s", "", nil)
	}
	return order
}

func (f *storefront) insist(ctx context.Context, method, path, key string, body apptest.JSON) gjson.Result {
	payload, _ := json.Marshal(body)
	var setback []byte
	for ; ctx.Err() == nil; time.Sleep(200 * time.Millisecond) {
		switch status, reply := f.try(ctx, method, path, key, payload); status {
		case 0, http.StatusConflict, http.StatusServiceUnavailable:
			if ctx.Err() == nil {
				setback = reply
			}
		case http.StatusOK, http.StatusAccepted:
			return gjson.ParseBytes(reply)
		default:
			f.t.Errorf("%s %s: %d %s", method, path, status, reply)
			return gjson.Result{}
		}
	}
	f.t.Logf("gave up on %s %s, after: %s", method, path, setback)
	return gjson.Result{}
}

// try returns the status 0 if no whole answer came.
func (f *storefront) try(ctx context.Context, method, path, key string, payload []byte) (int, []byte) {
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	request, _ := http.NewRequestWithContext(ctx, method, *f.urls[f.turn.Add(1)%3].Load()+path, bytes.NewReader(payload))
	request.Header.Set("Authorization", "Bearer "+f.key)
	request.Header.Set("Idempotency-Key", key)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0, []byte(err.Error())
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, nil
	}
	return response.StatusCode, reply
}
