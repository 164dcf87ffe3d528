package console

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/console/internal/store"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/services"
)

const (
	longestSearch = 300
	mostFound     = 20 // of each sort
)

type searchPage struct {
	Limit         int
	Customers     []store.CustomerSummariesRow
	Services      owned[services.Service]
	Orders        owned[orders.Order]
	TopUps        owned[payments.TopUp]
	Payments      []store.SearchLedgerRow
	Discrepancies []store.Discrepancy
}

// Empty reports whether nothing was found.
func (p searchPage) Empty() bool {
	return len(p.Customers)+len(p.Services.Data)+len(p.Orders.Data)+len(p.TopUps.Data)+len(p.Payments)+len(p.Discrepancies) == 0
}

func (s *server) searchPages() {
	s.page("/search", access.Read, func(ctx context.Context, tx *postgres.Tx, r *request) (view, error) {
		found, err := s.search(ctx, tx, r.query("q"))
		return show("search", "Search", found), err
	})
}

// search tries the text as everything that it could be, each through an index.
func (s *server) search(ctx context.Context, tx *postgres.Tx, text string) (p searchPage, err error) {
	p.Limit = mostFound
	if len(text) > longestSearch {
		return p, fault.Invalid("", "a search is at most %d characters", longestSearch)
	}
	queries := store.New(tx)
	if err := queries.PreferIndexes(ctx); err != nil || text == "" {
		return p, err
	}
	customerIDs, err := queries.SearchCustomers(ctx, store.SearchCustomersParams{Text: text, RowLimit: mostFound})
	if err != nil {
		return p, err
	}
	if p.Customers, err = queries.CustomerSummaries(ctx, customerIDs); err != nil {
		return p, err
	}
	if p.Services, err = searchServices(ctx, tx, text); err != nil {
		return p, err
	}
	if p.Orders, err = searchOrders(ctx, tx, text); err != nil {
		return p, err
	}
	if p.TopUps, err = s.searchTopUps(ctx, tx, text); err != nil {
		return p, err
	}
	if p.Payments, err = queries.SearchLedger(ctx, text); err != nil {
		return p, err
	}
	p.Discrepancies, err = queries.SearchDiscrepancies(ctx, id.Discrepancy(text))
	return p, err
}

func searchServices(ctx context.Context, tx *postgres.Tx, text string) (none owned[services.Service], err error) {
	ids, err := store.New(tx).SearchServices(ctx, store.SearchServicesParams{
		Text: text, Names: catalog.Spellings(text), Prefix: strings.ToLower(text), RowLimit: mostFound,
	})
	if err != nil {
		return none, err
	}
	found := make([]services.Service, len(ids))
	for i, service := range ids {
		if found[i], err = services.Get(ctx, tx, id.Service(service)); err != nil {
			return none, err
		}
	}
	slices.SortFunc(found, func(a, b services.Service) int { return strings.Compare(a.Name, b.Name) })
	return withOwners(ctx, tx, page.Page[services.Service]{Data: found}, ownerOfService)
}

func searchOrders(ctx context.Context, tx *postgres.Tx, text string) (none owned[orders.Order], err error) {
	ids, err := store.New(tx).SearchOrders(ctx, store.SearchOrdersParams{Text: text, Names: catalog.Spellings(text), RowLimit: mostFound})
	if err != nil {
		return none, err
	}
	found, err := orders.GetAll(ctx, tx, ids)
	if err != nil {
		return none, err
	}
	newestFirst := slices.SortedFunc(maps.Values(found), func(a, b orders.Order) int { return strings.Compare(string(b.ID), string(a.ID)) })
	return withOwners(ctx, tx, page.Page[orders.Order]{Data: newestFirst}, ownerOfOrder)
}

func (s *server) searchTopUps(ctx context.Context, tx *postgres.Tx, text string) (none owned[payments.TopUp], err error) {
	ids, err := store.New(tx).SearchTopUps(ctx, text)
	if err != nil {
		return none, err
	}
	found := make([]payments.TopUp, len(ids))
	for i, topUp := range ids {
		if found[i], err = s.Payments.Get(ctx, tx, payments.TopUpID(topUp)); err != nil {
			return none, err
		}
	}
	return withOwners(ctx, tx, page.Page[payments.TopUp]{Data: found}, ownerOfTopUp)
}
