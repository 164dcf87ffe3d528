package main

import (
	"encoding/json"
	"net/http"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
)

func (s *shop) routes() http.Handler {
	routes := http.NewServeMux()
	routes.HandleFunc("GET /readyz", func(http.ResponseWriter, *http.Request) {})
	routes.HandleFunc("POST /v1/orders", s.placeOrder)
	return routes
}

// placeOrder answers once the workflow is stored or, with ?wait, once it has ended.
func (s *shop) placeOrder(w http.ResponseWriter, r *http.Request) {
	var o order
	err := json.NewDecoder(r.Body).Decode(&o)
	if o.ID = r.Header.Get("Idempotency-Key"); err != nil || o.ID == "" {
		http.Error(w, "an order needs a JSON body and an Idempotency-Key", http.StatusBadRequest)
		return
	}
	state := "queued"
	workflow, err := dbos.RunWorkflow(s.runtime, s.purchase, o, dbos.WithWorkflowID(o.ID))
	if err == nil && r.URL.Query().Has("wait") {
		state, err = workflow.GetResult()
	}
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(http.StatusAccepted)
	_ = json.NewEncoder(w).Encode(map[string]string{"id": o.ID, "state": state})
}
