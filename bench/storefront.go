package main

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/tidwall/gjson"
	"github.com/valyala/fasthttp"
)

// storefront is the load. It shares the cores with what it measures, as
// pgbench's client does, so it uses the leanest HTTP client to be had.
type storefront struct {
	url, key string
	client   *fasthttp.Client
}

func newStorefront(url string) *storefront {
	return &storefront{url: url, client: &fasthttp.Client{MaxConnsPerHost: 4096}}
}

// call sends a request under a fresh, random idempotency key. Any status but 2xx is an error.
func (s *storefront) call(ctx context.Context, method, path, body string) ([]byte, error) {
	request, response := fasthttp.AcquireRequest(), fasthttp.AcquireResponse()
	defer fasthttp.ReleaseRequest(request)
	defer fasthttp.ReleaseResponse(response)
	request.SetRequestURI(s.url + path)
	request.SetBodyString(body)
	request.Header.SetMethod(method)
	request.Header.Set("Authorization", "Bearer "+s.key)
	if method == http.MethodPost {
		request.Header.Set("Idempotency-Key", rand.Text())
	}
	err := ctx.Err()
	if err == nil {
		err = s.client.DoTimeout(request, response, 2*time.Minute)
	}
	if err == nil && response.StatusCode() >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: %d: %s", method, path, response.StatusCode(), response.Body())
	}
	return bytes.Clone(response.Body()), err
}

// download reads a reply of any size, and keeps none of it.
func (s *storefront) download(ctx context.Context, path string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.url+path, nil)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+s.key)
	return discardReply(http.DefaultClient, request)
}

// discardReply fails unless the status is 2xx.
func discardReply(client *http.Client, request *http.Request) error {
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if _, err = io.Copy(io.Discard, response.Body); err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: %s", request.Method, request.URL.RequestURI(), response.Status)
	}
	return err
}

// create posts body and returns the id in the reply.
func (s *storefront) create(ctx context.Context, path, body string) (string, error) {
	reply, err := s.call(ctx, http.MethodPost, path, body)
	return gjson.GetBytes(reply, "id").String(), err
}

// putDomains sells domains under a TLD, which is also the SKU, from a supplier.
func (s *storefront) putDomains(ctx context.Context, tld, supplier string) error {
	_, err := s.call(ctx, http.MethodPut, "/v1/products/"+tld, fmt.Sprintf(
		`{"kind":"domain","period":"year","tld":%q,"supplier":%q,"prices":[{"currency":"EUR","purchase":"12.00","renewal":"12.00"}]}`, tld, supplier))
	return err
}

// fund creates taxed customers with more money than a run can spend.
func (s *storefront) fund(ctx context.Context, count int) ([]string, error) {
	customers := make([]string, count)
	for i := range customers {
		customer, err := s.create(ctx, "/v1/customers", fmt.Sprintf(`{"external_id":%q,"name":"Example Ltd","currency":"EUR","tax_rate":"21"}`, rand.Text()))
		if err == nil {
			_, err = s.create(ctx, "/v1/customers/"+customer+"/credits", fmt.Sprintf(`{"amount":"900000000.00","currency":"EUR","reference":%q}`, rand.Text()))
		}
		if err != nil {
			return nil, err
		}
		customers[i] = customer
	}
	return customers, nil
}

// place orders a domain with a random name, and returns the order's id.
func (s *storefront) place(ctx context.Context, customer, tld string) (string, error) {
	return s.create(ctx, "/v1/orders", purchase(customer, tld))
}

func purchase(customer, tld string) string {
	return `{"customer_id":"` + customer + `","sku":"` + tld + `","name":"` + rand.Text()[:16] + `.` + tld + `"}`
}

// await returns once an order is fulfilled.
func (s *storefront) await(ctx context.Context, order string) error {
	reply, err := s.call(ctx, http.MethodGet, "/v1/orders/"+order+"?wait=60s", "")
	if err == nil && gjson.GetBytes(reply, "state").String() != "fulfilled" {
		err = fmt.Errorf("an order was not fulfilled: %s", reply)
	}
	return err
}

// buy is one whole order, as a checkout makes it: place it, then wait for it.
func (s *storefront) buy(ctx context.Context, customer string) error {
	order, err := s.place(ctx, customer, "com")
	if err != nil {
		return err
	}
	return s.await(ctx, order)
}
