package apptest

import (
	"crypto/rand"
	"maps"
	"net/http"
)

// PutCatalogue creates three products of the supplier "acme", in EUR: "com" at
// 12.00 a year, "gb" numbers at 3.00 a month, and "mail" at 6.00 a seat a month.
func (c *Client) PutCatalogue() {
	c.T.Helper()
	c.PutProduct("com", "12.00", JSON{"kind": "domain", "period": "year", "tld": "com"})
	c.PutProduct("gb", "3.00", JSON{"kind": "number", "period": "month", "country": "GB"})
	c.PutProduct("mail", "6.00", JSON{"kind": "licence", "period": "month"})
}

// PutProduct creates a product of "acme" with one price in EUR, unless fields says otherwise.
func (c *Client) PutProduct(sku, price string, fields JSON) {
	c.T.Helper()
	product := JSON{"supplier": "acme", "prices": []JSON{{"currency": "EUR", "purchase": price, "renewal": price}}}
	maps.Copy(product, fields)
	c.Do(http.MethodPut, "/v1/products/"+sku, product).Want(http.StatusOK)
}

// Customer creates an untaxed customer in EUR with a balance, and returns its id.
func (c *Client) Customer(balance string, fields ...JSON) string {
	c.T.Helper()
	body := JSON{"external_id": rand.Text(), "name": "Example Ltd", "currency": "EUR"}
	for _, more := range fields {
		maps.Copy(body, more)
	}
	customer := c.Post("/v1/customers", body).Want(http.StatusCreated).Text("id")
	if balance != "0" {
		c.Post("/v1/customers/"+customer+"/credits", JSON{"amount": balance, "currency": body["currency"], "reference": rand.Text()}).Want(http.StatusCreated)
	}
	return customer
}

// Credit adds EUR to a wallet.
func (c *Client) Credit(customer, amount string) Response {
	c.T.Helper()
	return c.Post("/v1/customers/"+customer+"/credits", JSON{"amount": amount, "currency": "EUR", "reference": rand.Text()}).Want(http.StatusCreated)
}

// Order asks for a name, and returns the reply whatever it is.
func (c *Client) Order(customer, sku, name string, fields ...JSON) Response {
	c.T.Helper()
	body := JSON{"customer_id": customer, "sku": sku, "name": name}
	for _, more := range fields {
		maps.Copy(body, more)
	}
	return c.Post("/v1/orders", body)
}

// Accepted requires that an order was accepted, and returns its id.
func (r Response) Accepted() string {
	r.t.Helper()
	return r.Want(http.StatusAccepted).Text("id")
}

// WantOrder requires an order's present state, and returns the order.
func (c *Client) WantOrder(order, state string) Response {
	c.T.Helper()
	return c.Get("/v1/orders/"+order).Want(http.StatusOK).Has("state", state)
}

// AwaitOrder waits for an order to end in the given state, and returns it.
func (c *Client) AwaitOrder(order, state string) Response {
	c.T.Helper()
	return c.Get("/v1/orders/"+order+"?wait=60s").Want(http.StatusOK).Has("state", state)
}

// WantWallet requires a wallet's balance and held amount.
func (c *Client) WantWallet(customer, balance, held string) {
	c.T.Helper()
	c.Get("/v1/customers/"+customer+"/wallet").Want(http.StatusOK).Has("balance", balance, "held", held)
}

// OpenDiscrepancies returns the kind of each open discrepancy, oldest first.
func (c *Client) OpenDiscrepancies() []string {
	c.T.Helper()
	return c.Get("/v1/discrepancies?state=open&limit=500").Want(http.StatusOK).List("data.#.kind")
}

// Buy orders a name, sees it fulfilled, and returns the service's id.
func (w *World) Buy(customer, sku, name string, fields ...JSON) string {
	w.T.Helper()
	order := w.Order(customer, sku, name, fields...).Accepted()
	if w.Clock != nil {
		w.Settle()
		return w.WantOrder(order, "fulfilled").Text("service_id")
	}
	return w.AwaitOrder(order, "fulfilled").Text("service_id")
}

// CountEvents returns how many events of a type are on record.
func (w *World) CountEvents(eventType string) int {
	w.T.Helper()
	var count int
	if err := w.DB.QueryRow(w.T.Context(), "SELECT count(*) FROM events WHERE type = $1", eventType).Scan(&count); err != nil {
		w.T.Fatal(err)
	}
	return count
}
