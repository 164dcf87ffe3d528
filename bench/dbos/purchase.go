package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
)

const price = 1452 // cents

type shop struct {
	runtime  dbos.Context
	books    *dbos.DataSource
	supplier string
	client   *http.Client
}

type order struct {
	ID       string `json:"reference"`
	Customer string `json:"customer_id"`
	SKU      string `json:"sku"`
	Name     string `json:"name"`
}

// outcome is the supplier's reply.
type outcome struct {
	ID    string `json:"id"`
	State string `json:"state"`
}

// Each step is one statement, to spare round trips and hold the wallet's lock briefly.
const (
	hold = `WITH wallet AS (UPDATE wallets SET held = held + $4 WHERE customer_id = $2 RETURNING customer_id)
		INSERT INTO orders (id, customer_id, name, total) SELECT $1, customer_id, $3, $4 FROM wallet RETURNING state`

	capture = `WITH sold AS (UPDATE orders SET state = 'fulfilled', supplier_order_id = $2 WHERE id = $1 RETURNING *),
		entries AS (INSERT INTO ledger_entries (order_id, account, amount)
			SELECT id, account, amount FROM sold, LATERAL (VALUES (customer_id, -total), ('revenue', total)) e (account, amount))
		UPDATE wallets w SET held = held - total, balance = balance - total FROM sold WHERE w.customer_id = sold.customer_id RETURNING state`

	release = `WITH failed AS (UPDATE orders SET state = 'failed', supplier_order_id = $2 WHERE id = $1 RETURNING *)
		UPDATE wallets w SET held = held - total FROM failed WHERE w.customer_id = failed.customer_id RETURNING state`
)

// purchase is the workflow. It returns the order's final state.
func (s *shop) purchase(ctx dbos.Context, o order) (string, error) {
	if _, err := s.book(ctx, "hold", hold, o.ID, o.Customer, o.Name, price); err != nil {
		return "", err
	}
	bought, err := dbos.RunAsStep(ctx, func(ctx context.Context) (outcome, error) { return s.buy(ctx, o) },
		dbos.WithStepName("buy"), dbos.WithStepMaxRetries(5))
	switch {
	case err != nil:
		return "", err
	case bought.State == "failed":
		return s.book(ctx, "release", release, o.ID, bought.ID)
	default:
		return s.book(ctx, "capture", capture, o.ID, bought.ID)
	}
}

// book runs a statement exactly once, and returns the state in which it leaves the order.
func (s *shop) book(ctx dbos.Context, step, statement string, args ...any) (string, error) {
	return dbos.RunAsTransaction(ctx, s.books, func(ctx context.Context, tx dbos.Tx) (state string, err error) {
		err = tx.QueryRow(ctx, statement, args...).Scan(&state)
		return state, err
	}, dbos.WithStepName(step))
}

// buy is safe to repeat, as the supplier acts once for each key.
func (s *shop) buy(ctx context.Context, o order) (bought outcome, err error) {
	body, err := json.Marshal(o)
	if err != nil {
		return bought, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.supplier+"/v1/orders", bytes.NewReader(body))
	if err != nil {
		return bought, err
	}
	request.Header.Set("Idempotency-Key", o.ID)
	response, err := s.client.Do(request)
	if err != nil {
		return bought, err
	}
	defer response.Body.Close()
	if body, err = io.ReadAll(response.Body); err == nil {
		err = json.Unmarshal(body, &bought)
	}
	if err == nil && bought.State != "fulfilled" && bought.State != "failed" {
		err = fmt.Errorf("the supplier gave no outcome: %s", response.Status)
	}
	return bought, err
}
