package main

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync/atomic"

	"github.com/tidwall/gjson"
)

// stub is a supplier of the generic protocol that fulfils every order at once
// and keeps nothing but a count.
type stub struct {
	*httptest.Server
	orders atomic.Int64
}

func newStub() *stub {
	s := &stub{}
	routes := http.NewServeMux()
	routes.HandleFunc("POST /v1/orders", s.order)
	s.Server = httptest.NewServer(routes)
	return s
}

func (s *stub) order(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	serial := s.orders.Add(1)
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"id":"o-%d","reference":%s,"state":"fulfilled","cost":{"amount":"2.00","currency":"EUR"},"resource":{"id":"r-%[1]d","name":%[3]s,"quantity":1}}`,
		serial, gjson.GetBytes(body, "reference").Raw, gjson.GetBytes(body, "name").Raw)
}

// settings returns the table that makes the stub a supplier.
func (s *stub) settings(name string) string {
	return fmt.Sprintf("[suppliers.%s]\ntype = \"generic\"\nbase_url = %q\ntoken = \"bench\"\n", name, s.URL)
}
