package importer

import (
	"context"
	"fmt"
	"io"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/customers"
	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/importer/internal/store"
	"github.com/holdfast/holdfast/internal/orders"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/tabular"
	"github.com/holdfast/holdfast/internal/services"
)

const (
	servicesSort = "services"

	importedOverdue discrepancies.Kind = "imported_overdue"
)

// Services makes a live service of each row of a CSV or XLSX file. Its customers
// and products must be here already. One that is overdue is put on hold.
func Services(ctx context.Context, db *postgres.DB, by access.Decision, file io.Reader, options Options) (Summary, error) {
	return importFile(ctx, db, by, file, options, servicesSort, serviceColumns, &holdings{
		names: map[services.Subject]int{}, resources: map[resource]int{},
	})
}

// FindService returns the service that had an id in the previous system.
func FindService(ctx context.Context, q postgres.Querier, externalID string) (services.Service, error) {
	rows, err := store.New(q).RowGet(ctx, store.RowGetParams{Sort: servicesSort, BareIds: []string{bare(externalID)}})
	if err != nil {
		return services.Service{}, err
	}
	for _, row := range rows {
		if row.ExternalID == externalID {
			return services.Get(ctx, q, id.Service(row.Made))
		}
	}
	return services.Service{}, fault.NotFound("imported service", externalID)
}

type resource struct {
	supplier string
	kind     catalog.Kind
	id       string
}

// holdings imports services.
type holdings struct {
	products map[string]catalog.Product // of the present chunk

	// The line of each new service.
	names     map[services.Subject]int
	resources map[resource]int
}

func (h *holdings) read(ctx context.Context, r *run, rows []tabular.Row) ([]entry[services.Service], error) {
	owners, skus := make([]string, len(rows)), make([]string, len(rows))
	for i, row := range rows {
		owners[i], skus[i] = row.Text("customer"), row.Text("sku")
	}
	known, err := customers.ByExternalID(ctx, r.tx, owners)
	if err != nil {
		return nil, err
	}
	if h.products, err = catalog.GetAll(ctx, r.tx, skus); err != nil {
		return nil, err
	}
	entries := make([]entry[services.Service], 0, len(rows))
	for i, row := range rows {
		if e, err := (serviceRow{row, known[owners[i]], h.products[skus[i]]}).entry(r.tx.Zone); !r.reject(row.Line(), err) {
			entries = append(entries, e)
		}
	}
	return entries, nil
}

func (h *holdings) check(ctx context.Context, r *run, entries []entry[services.Service]) error {
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.value.Name
	}
	// Orders first: one that is fulfilled between the two reads then shows in both.
	open, err := orders.Open(ctx, r.tx, names)
	if err != nil {
		return err
	}
	live, err := services.Live(ctx, r.tx, names)
	if err != nil {
		return err
	}
	licences, err := liveLicences(ctx, r.tx, entries)
	if err != nil {
		return err
	}
	today := r.tx.Today()
	furthest := catalog.Year.After(today, catalog.MaxYears, today.Day())
	for i, e := range entries {
		s := &entries[i].value
		subject, held := s.Subject(), resource{s.Supplier, s.Kind, s.ResourceID}
		_, unpriced := h.products[s.SKU].PriceIn(s.Currency)
		switch {
		case h.names[subject] != 0:
			r.problems.Addf(e.line, "%s is also on line %d", s.Name, h.names[subject])
		case h.resources[held] != 0:
			r.problems.Addf(e.line, "resource_id %q is also on line %d", s.ResourceID, h.resources[held])
		case live[subject].ID != "":
			r.problems.Addf(e.line, "%s is live here already, as service %s", s.Name, live[subject].ID)
		case licences[held] != "":
			r.problems.Addf(e.line, "resource_id %q is live here already, as service %s", s.ResourceID, licences[held])
		case open[subject].ID != "":
			r.onOrder(e.line, subject, open[subject].ID)
		case s.PaidThrough.After(furthest):
			r.problems.Addf(e.line, "paid_through: %s is more than %d years ahead", s.PaidThrough, catalog.MaxYears)
		case s.Price.IsZero() && unpriced != nil:
			r.problems.Addf(e.line, "price: is needed, as %v", unpriced)
		case s.PaidThrough.Before(today):
			s.BillingHold = "It was overdue when it was imported."
			r.summary.Overdue++
		}
		h.names[subject] = e.line
		if s.ResourceID != "" {
			h.resources[held] = e.line
		}
	}
	return nil
}

// liveLicences finds the licences that have one of the entries' supplier ids. A
// supplier knows a licence by that alone, so a second service would act on the first one's seats.
func liveLicences(ctx context.Context, q postgres.Querier, entries []entry[services.Service]) (map[resource]id.Service, error) {
	var ids []string
	for _, e := range entries {
		if e.value.Kind == catalog.Licence {
			ids = append(ids, e.value.ResourceID)
		}
	}
	rows, err := store.New(q).LicenceGetByResource(ctx, ids)
	found := make(map[resource]id.Service, len(rows))
	for _, row := range rows {
		found[resource{row.Supplier, catalog.Licence, row.ResourceID}] = row.ID
	}
	return found, err
}

func (r *run) onOrder(line int, subject services.Subject, order id.Order) {
	r.problems.Addf(line, "%s is on order here, as %s", subject.Name, order)
}

func (h *holdings) write(ctx context.Context, r *run, entries []entry[services.Service]) error {
	all := make([]services.Service, len(entries))
	var held []services.Service
	var findings []discrepancies.Finding
	for i, e := range entries {
		if all[i] = e.value; e.value.BillingHold != "" {
			finding := h.overdue(e)
			// So that it closes once the service is paid for, or ends.
			e.value.Standing.Raised = []discrepancies.Topic{finding.Topic}
			held, findings = append(held, e.value), append(findings, finding)
		}
	}
	err := services.Insert(ctx, r.tx, all)
	if postgres.Violates(err, "services_by_name") {
		return fault.Invalid("file", "a name on lines %d to %d was bought here during the import; a dry run shows which", entries[0].line, entries[len(entries)-1].line)
	}
	if err != nil {
		return fmt.Errorf("create services: %w", err)
	}
	if err := services.Save(ctx, r.tx, held...); err != nil {
		return fmt.Errorf("hold overdue services: %w", err)
	}
	return discrepancies.Raise(ctx, r.tx, findings...)
}

func (h *holdings) overdue(e entry[services.Service]) discrepancies.Finding {
	s, price := e.value, e.value.Price
	if list, err := h.products[s.SKU].PriceIn(s.Currency); err == nil && price.IsZero() {
		price = list.Renewal
	}
	return discrepancies.Finding{
		Topic:    discrepancies.Topic{Kind: importedOverdue, Subject: string(s.ID)},
		Upstream: s.Supplier, Customer: s.Customer, Service: s.ID, AtRisk: price.Times(s.Quantity),
		Summary:  fmt.Sprintf("%s was imported unpaid since %s, so it is neither billed nor suspended.", s.Name, s.PaidThrough),
		NextStep: "Lift its billing hold, naming the date from which the customer pays, or release it.",
		Evidence: map[string]string{"external_id": e.externalID},
	}
}

// finish catches a purchase that was accepted since its name was checked. Any
// later one waits for the commit, and then finds the name taken.
func (h *holdings) finish(ctx context.Context, r *run) error {
	open, err := orders.LockAllNames(ctx, r.tx)
	for subject, order := range open {
		if line, imported := h.names[subject]; imported {
			r.onOrder(line, subject, order)
		}
	}
	return err
}
