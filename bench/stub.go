package main

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"github.com/go-chi/chi/v5"
	"github.com/tidwall/gjson"
)

// stub is a supplier of the generic protocol that fulfils every order at once
// and keeps nothing but counts.
type stub struct {
	*httptest.Server
	orders   atomic.Int64
	renewals atomic.Int64 // of those
	latest   atomic.Pointer[time.Time]
}

// newStub starts a supplier. The middleware may delay or take over any call.
func newStub(middleware ...func(http.Handler) http.Handler) *stub {
	s := &stub{}
	routes := chi.NewRouter()
	routes.Use(middleware...)
	routes.Post("/v1/orders", s.order)
	routes.Get("/v1/orders", emptyList)
	s.Server = httptest.NewServer(routes)
	return s
}

func (s *stub) order(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	asked := gjson.GetManyBytes(body, "action", "reference", "resource_id", "name", "quantity")
	serial := s.orders.Add(1)
	if asked[0].Str == "renew" {
		s.renewals.Add(1)
	}
	s.latest.Store(new(time.Now()))
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"id":"o-%d","reference":%s,"state":"fulfilled","cost":{"amount":"2.00","currency":"EUR"},"resource":{"id":%q,"name":%s,"quantity":%d}}`,
		serial, asked[1].Raw, cmp.Or(asked[2].Str, fmt.Sprint("r-", serial)), asked[3].Raw, max(asked[4].Int(), 1))
}

func emptyList(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"data":[]}`) }

// settings returns the table that makes the stub a supplier.
func (s *stub) settings(name string) string {
	return fmt.Sprintf("[suppliers.%s]\ntype = \"generic\"\nbase_url = %q\ntoken = \"bench\"\n", name, s.URL)
}
