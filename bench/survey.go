package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/holdfast/holdfast/bench/seed"
	"github.com/holdfast/holdfast/internal/app"
	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/sandbox"
)

const busiest, typical = string(seed.Busiest), string(seed.Typical)

// survey times everything that can be done to one seeded database.
type survey struct {
	*shop
	size      seed.Size
	acme      *listings
	gateway   *sandbox.Gateway
	wired     *app.App          // the same instance in this process, for its lists of reports and jobs
	samples   gjson.Result      // rows to ask about, by the names in sampleQuery
	lastPages map[string]string // the cursor of each list's last page, by its path

	timings    []timing
	untimed    []string
	failures   []error
	serverPeak float64
}

func (l *lab) survey(ctx context.Context, size seed.Size) (*survey, error) {
	database, err := l.seeded(ctx, size)
	if err != nil {
		return nil, err
	}
	defer l.dropDatabase(database)
	listed, err := listingsOf(ctx, database, size.Orders/10)
	if err != nil {
		return nil, err
	}
	acme, globex := newStub(listed.wrap), newStub()
	defer acme.Close()
	defer globex.Close()
	endpoint := httptest.NewServer(&receiver{arrived: map[string]time.Time{}})
	defer endpoint.Close()

	gateway := sandbox.NewGateway(clock.System{})
	payPages := httptest.NewServer(gateway)
	defer payPages.Close()
	settings := fmt.Sprintf("sandbox = true\n[gateways.cards]\ntype = \"sandbox\"\nbase_url = %q\n", payPages.URL) + acme.settings("acme") + globex.settings("globex")

	s := &survey{size: size, acme: listed, gateway: gateway, lastPages: map[string]string{}}
	return s, l.withShop(ctx, database, settings, func(opened *shop) error {
		s.shop = opened
		if s.wired, err = opened.wire(ctx); err != nil {
			return err
		}
		defer s.wired.DB.Close()
		if err := s.furnish(ctx, endpoint.URL); err != nil {
			return err
		}
		// The statement comes first, for the match reports, and the imports last, as they add customers.
		for _, part := range []func(context.Context) error{
			s.timeStatement, s.timeWrites, s.timeReads, s.timeReports, s.timeConsole, s.timeJobs, s.timeCommands, s.timeImports,
		} {
			if err := part(ctx); err != nil {
				return err
			}
		}
		used, err := s.usage()
		s.serverPeak = used.peak
		return err
	})
}

const sampleQuery = `SELECT json_build_object(
	'order', (SELECT min(id) FROM orders WHERE state = 'fulfilled'),
	'doubtful', (SELECT min(id) FROM orders WHERE state = 'in_doubt'),
	'key', 'seed-key-1', 'external_id', 'seed-3', 'name', 'seed0.com', 'imported', 's-0', 'sku', 'seed-com', 'supplier', 'acme',
	'domain', (SELECT max(id) FROM services WHERE customer_id = $1 AND kind = 'domain' AND state = 'active'),
	'number', (SELECT max(id) FROM services WHERE customer_id = $1 AND kind = 'number'),
	'licence', (SELECT id FROM services WHERE name = 'moved2.org'),
	'discrepancy', (SELECT min(id) FROM discrepancies),
	'top_up', (SELECT min(id) FROM top_ups),
	'endpoint', (SELECT min(id) FROM webhook_endpoints),
	'event', (SELECT min(event_id) FROM webhook_deliveries))::text`

// furnish adds what the seed lacks, and finds rows to ask about.
func (s *survey) furnish(ctx context.Context, endpoint string) error {
	if err := s.moveIn(ctx, s.book(3)); err != nil {
		return err
	}
	if _, err := s.create(ctx, "/v1/webhook-endpoints", fmt.Sprintf(`{"url":%q}`, endpoint)); err != nil {
		return err
	}
	for _, customer := range []string{busiest, typical} {
		if err := s.enrol(ctx, customer); err != nil {
			return err
		}
	}
	if err := awaitNone(ctx, s.database, "SELECT WHERE NOT EXISTS (SELECT FROM webhook_deliveries)"); err != nil {
		return err
	}
	samples, err := queryOne[string](ctx, s.database, sampleQuery, busiest)
	s.samples = gjson.Parse(samples)
	return err
}

// enrol has a customer pay a top-up, and turn automatic ones on.
func (s *survey) enrol(ctx context.Context, customer string) error {
	topUp, err := s.create(ctx, "/v1/customers/"+customer+"/top-ups", `{"amount":"500.00","currency":"EUR","save_method":true}`)
	if err != nil {
		return err
	}
	if err := awaitNone(ctx, s.database, "SELECT FROM top_ups WHERE state = 'creating'"); err != nil {
		return err
	}
	if err := s.gateway.Pay(payments.TopUpID(topUp)); err != nil {
		return err
	}
	if err := awaitNone(ctx, s.database, "SELECT FROM top_ups WHERE finished_at IS NULL"); err != nil {
		return err
	}
	_, err = s.call(ctx, http.MethodPut, "/v1/customers/"+customer+"/auto-top-up",
		`{"amount":"50.00","currency":"EUR","threshold":"20.00","days_ahead":7,"daily_limit":"200.00"}`)
	return err
}

func (s *survey) sample(name string) string { return s.samples.Get(name).Str }

// lines is the length of the files that are read in: 100,000 beside 1,000,000 orders.
func (s *survey) lines() int { return s.size.Orders / 10 }

// book returns one whose first rows are the same at every length.
func (*survey) book(lines int) book {
	return book{customers: lines, services: lines, due: began.UTC().AddDate(0, 0, 60)}
}

var began = time.Now()

// lastMonth is the latest whole month, like 2027-03.
func lastMonth() string { return began.UTC().AddDate(0, 0, -began.UTC().Day()).Format("2006-01") }

// time records the median of five runs of work, or of fewer if they are long.
func (s *survey) time(name string, wanted target, work func() error) {
	var runs []time.Duration
	for first := time.Now(); len(runs) < 5 && time.Since(first) < 2*time.Second; {
		start := time.Now()
		if err := work(); err != nil {
			s.fail(name, err)
			return
		}
		runs = append(runs, time.Since(start))
	}
	s.timings = append(s.timings, timing{name: shape(name), target: wanted, took: median(runs)})
}

func (s *survey) fail(name string, err error) {
	s.failures = append(s.failures, fmt.Errorf("with %d orders, %s: %w", s.size.Orders, shape(name), err))
}

var (
	namedCustomers = strings.NewReplacer(busiest, "BUSIEST", typical, "TYPICAL")
	anyID          = regexp.MustCompile(`\b([a-z]{3})_[0-9a-z]{26}\b`)
	anyValue       = regexp.MustCompile(`\b(cursor|against|from|to)=[^&,]+`)
)

// shape leaves out of a name whatever differs from one database to another.
func shape(name string) string {
	return anyValue.ReplaceAllString(anyID.ReplaceAllString(namedCustomers.Replace(name), "{$1}"), "$1=")
}
