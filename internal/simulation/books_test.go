package simulation

// The product's rows are read with plain SQL, so that none of its code stands
// between them and the model.

type orderRow struct {
	ID, Customer, Supplier, Kind, Name, Action, State, Late, Key string
	Periods, Quantity                                            int
	Total                                                        cents
	Automatic, Doubted, NeedsConsent, Unresolved                 bool
	Serial                                                       int // among the rows of this name
}

const selectOrders = `
	SELECT id, customer_id, supplier, kind, name, action, state, late, coalesce(idempotency_key, ''), periods, quantity, ((net + tax) * 100)::bigint,
	       automatic, doubted_at IS NOT NULL, needs_consent,
	       id IN (SELECT subject FROM discrepancies WHERE kind = 'order_unresolved' AND state = 'open'),
	       row_number() OVER (PARTITION BY name ORDER BY id)
	FROM orders `

type serviceRow struct {
	ID, Customer, Kind, PaidThrough string
	Quantity                        int
}

type topUpRow struct {
	ID, Customer, State string
	Cents               cents
}

const selectTopUps = `SELECT id, customer_id, state, (amount * 100)::bigint FROM top_ups `

// view is what the storefront and the operator see as a round begins: by
// customer, and in an order that does not depend on ids.
type view struct {
	services               map[string][]serviceRow
	openOrders, refundable map[string][]orderRow
	topUps                 map[string][]topUpRow
	troubled               []orderRow
}

func (w *world) look() view {
	v := view{troubled: query[orderRow](w, selectOrders+`WHERE finished_at IS NULL OR needs_consent OR late = 'undecided' ORDER BY name, id`)}
	orderOwner := func(o orderRow) string { return o.Customer }
	var open []orderRow
	for _, o := range v.troubled {
		if o.open() {
			open = append(open, o)
		}
	}
	v.openOrders = groupBy(open, orderOwner)
	v.refundable = groupBy(query[orderRow](w, selectOrders+`
		WHERE state = 'fulfilled' AND net > 0 AND finished_at > (SELECT max(finished_at) FROM orders) - interval '1 minute' ORDER BY name, id`), orderOwner)
	v.services = groupBy(query[serviceRow](w, `SELECT id, customer_id, kind, paid_through::text, quantity FROM services WHERE state <> 'ended' ORDER BY name`),
		func(s serviceRow) string { return s.Customer })
	v.topUps = groupBy(query[topUpRow](w, selectTopUps+`WHERE state IN ('open', 'paid') ORDER BY amount`), func(t topUpRow) string { return t.Customer })
	return v
}

func (o orderRow) open() bool {
	return o.State != "fulfilled" && o.State != "failed" && o.State != "cancelled"
}

// books is what the model audits.
type books struct {
	orders        []orderRow
	postings      []postingRow // those about an order
	wallets       []walletRow
	discrepancies []discrepancyRow
	topUps        []topUpRow
	topUpRefunds  []topUpRow // those that are pending
}

type postingRow struct {
	Customer, Order, Kind, Reference string
	Amount                           cents
}

type walletRow struct {
	Customer      string
	Balance, Held cents
}

type discrepancyRow struct {
	Subject, Kind string
	Open          bool
}

func (w *world) readBooks() books {
	return books{
		orders:        query[orderRow](w, selectOrders+`ORDER BY id`),
		postings:      query[postingRow](w, `SELECT customer_id, order_id, kind, reference, (amount * 100)::bigint FROM ledger_transactions WHERE order_id <> ''`),
		wallets:       query[walletRow](w, `SELECT customer_id, (balance * 100)::bigint, (held * 100)::bigint FROM wallets`),
		discrepancies: query[discrepancyRow](w, `SELECT subject, kind, state = 'open' FROM discrepancies`),
		topUps:        query[topUpRow](w, selectTopUps),
		topUpRefunds: query[topUpRow](w, `
			SELECT r.id, t.customer_id, r.state, (r.amount * 100)::bigint FROM top_up_refunds r JOIN top_ups t ON t.id = r.top_up_id WHERE r.state = 'pending'`),
	}
}

func groupBy[T any](all []T, key func(T) string) map[string][]T {
	groups := map[string][]T{}
	for _, one := range all {
		groups[key(one)] = append(groups[key(one)], one)
	}
	return groups
}
