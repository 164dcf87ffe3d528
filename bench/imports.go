package main

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"time"
)

// book is customers and services to import: domains, numbers and licences in
// turn, all due for renewal on one day.
type book struct {
	customers, services int
	due                 time.Time
}

// prepare puts the book's products on sale at a shop, and returns the files for `api import`.
func (b book) prepare(ctx context.Context, s *shop) (balances, services string, err error) {
	const terms = `"period":"month","supplier":"stub","prices":[{"currency":"EUR","purchase":"3.00","renewal":"3.00"}]}`
	for sku, product := range map[string]string{"gb": `{"kind":"number","country":"GB",` + terms, "mail": `{"kind":"licence",` + terms} {
		if _, err := s.call(ctx, http.MethodPut, "/v1/products/"+sku, product); err != nil {
			return "", "", err
		}
	}
	balances, err = s.lab.writeRows("balances.csv", "external_id,name,currency,balance,tax_rate", b.customers, func(n int) string {
		return fmt.Sprintf("c-%d,Customer %[1]d,EUR,1000000.00,21", n)
	})
	if err != nil {
		return "", "", err
	}
	const domainLeadDays = 14
	due, expiry := b.due.Format(time.DateOnly), b.due.AddDate(0, 0, domainLeadDays).Format(time.DateOnly)
	services, err = s.lab.writeRows("services.csv", "external_id,resource_id,customer,sku,name,paid_through,quantity", b.services, func(n int) string {
		ids := fmt.Sprintf("s-%d,moved-%[1]d,c-%d", n, n%b.customers)
		switch n % 3 {
		case 0:
			return fmt.Sprintf("%s,com,moved%d.com,%s,", ids, n, expiry)
		case 1:
			return fmt.Sprintf("%s,gb,+44207%07d,%s,", ids, n, due)
		default:
			return fmt.Sprintf("%s,mail,moved%d.org,%s,%d", ids, n, due, 1+n%5)
		}
	})
	return balances, services, err
}

// writeRows writes a file of the lab's, and returns its path.
func (l *lab) writeRows(name, header string, count int, row func(int) string) (string, error) {
	text := bytes.NewBufferString(header + "\n")
	for n := range count {
		text.WriteString(row(n) + "\n")
	}
	path := filepath.Join(l.dir, name)
	return path, os.WriteFile(path, text.Bytes(), 0o600)
}

// awaitReviews returns once the renewer has had its first look at each imported service.
func (i *instance) awaitReviews(ctx context.Context) error {
	return awaitNone(ctx, i.database, "SELECT FROM services WHERE supplier = 'stub' AND review_at <= now()")
}
