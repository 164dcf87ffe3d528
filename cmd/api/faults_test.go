package main

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/postgres/embedded"
	"github.com/holdfast/holdfast/internal/sandbox"
)

// fleet is three instances on a PostgreSQL server of their own, which syncs to disk.
type fleet struct {
	*site
	ctx       context.Context
	dir       string
	watch     *postgres.DB
	relays    [3]*relay
	instances [3]*instance
	shop      *storefront
	suppliers map[string]*sandbox.Supplier // by SKU
	delivered sync.Map                     // the orders whose order.fulfilled has arrived
}

func TestThreeInstancesLoseNothingAndDoubleNothing(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	slowClients := f.dawdle(f.instances[2])
	stop := make(chan struct{})
	var load sync.WaitGroup
	load.Go(func() { f.shop.run(f.ctx, stop) })
	t.Cleanup(load.Wait)

	// A call that is frozen just as it leaves is the one thing that only a key
	// makes safe. Everything after that is done to a supplier that has none.
	f.freezeTwoUntilTheirClaimsLapse()
	f.shop.sku.Store(new("bare"))
	f.cutCommits()
	f.killOneMidTransaction()
	restarted := f.crashPostgreSQL()
	close(stop)
	load.Wait()
	require.NoError(t, f.ctx.Err(), "the orders did not all end")

	f.judge()
	apptest.AwaitRow(t, f.watch, "SELECT FROM job_runs WHERE started_at > $1 AND succeeded_at >= started_at", restarted)
	for _, dropped := range slowClients {
		f.await(dropped, "a slow client to be dropped")
	}
}

func newFleet(t *testing.T) *fleet {
	const limits = "timeout = \"2s\"\nsettle_window = \"2s\"\n"
	bare, err := sandbox.NewSupplier(sandbox.SupplierOptions{NoKeys: true, NoExpiryGuard: true})
	require.NoError(t, err)
	server := httptest.NewServer(bare)
	t.Cleanup(server.Close)
	t.Cleanup(bare.Close)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)

	f := &fleet{ctx: ctx, dir: t.TempDir()}
	f.site = newSite(t, sandbox.SupplierOptions{NoExpiryGuard: true}, fmt.Sprintf(
		"%s[suppliers.bare]\ntype = \"generic\"\nbase_url = %q\ntoken = %q\nkey_lifetime = \"0s\"\n%[1]s[events]\ntimeout = \"2s\"\n", limits, server.URL, bare.Token()))
	f.suppliers = map[string]*sandbox.Supplier{"com": f.supplier, "bare": bare}
	f.startPostgreSQL()
	f.shop = &storefront{t: t, key: f.adminKey()}
	f.shop.sku.Store(new("com"))
	f.watch = f.db()
	for n := range f.instances {
		f.relays[n] = newRelay(t, f.url)
		f.start(n)
	}

	api := f.instances[0]
	api.PutCatalogue()
	api.PutProduct("bare", "12.00", apptest.JSON{"kind": "domain", "period": "year", "tld": "com", "supplier": "bare"})
	for range 4 {
		f.shop.customers = append(f.shop.customers, api.Customer("100000.00"))
	}
	receiver := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		event, _ := io.ReadAll(r.Body)
		f.delivered.Store(gjson.GetBytes(event, "data.id").String(), true)
	}))
	t.Cleanup(receiver.Close)
	api.Post("/v1/webhook-endpoints", apptest.JSON{"url": receiver.URL, "event_types": []string{"order.fulfilled"}}).Want(http.StatusCreated)
	return f
}

func (f *fleet) startPostgreSQL() {
	server, err := embedded.Open(f.ctx, f.dir)
	require.NoError(f.t, err)
	f.t.Cleanup(func() { _ = server.Close() })
	f.use(server.URL())
}

func (f *fleet) start(n int) {
	relayed := *f.site
	relayed.env = append([]string(nil), f.env...)
	relayed.use(f.relays[n].url + "&idle_in_transaction_session_timeout=3s") // in place of 20s
	f.instances[n] = relayed.serve(f.shop.key)
	f.shop.urls[n].Store(&f.instances[n].URL)
}

func (f *fleet) await(signal <-chan struct{}, what string) {
	f.t.Helper()
	select {
	case <-signal:
	case <-f.ctx.Done():
		f.t.Fatalf("gave up waiting for %s", what)
	}
}

// What a transaction sends that no other does.
const accepting, claiming, settling = "intent-", "sending", "order.fulfilled"

// One is frozen between a claim and its call. The other is frozen inside the
// transaction that settles a purchase, with the order and the wallet locked.
func (f *fleet) freezeTwoUntilTheirClaimsLapse() {
	frozen, thaw := make(chan struct{}), make(chan struct{})
	f.await(f.relays[0].set(claiming, false, func(commit func()) bool {
		_ = f.instances[0].process.Signal(syscall.SIGSTOP)
		commit()
		return true
	}), "a claim")
	f.relays[1].set("captured", false, func(commit func()) bool {
		_ = f.instances[1].process.Signal(syscall.SIGSTOP)
		close(frozen)
		<-thaw
		commit()
		return true
	})
	f.await(frozen, "a settlement")
	apptest.AwaitRow(f.t, f.watch, "SELECT WHERE NOT EXISTS (SELECT FROM orders WHERE finished_at IS NULL AND created_at < $1)", time.Now())
	apptest.AwaitRow(f.t, f.watch, "SELECT FROM order_steps WHERE code = 'interrupted' HAVING count(*) >= 2")
	close(thaw)
	for _, sleeper := range f.instances[:2] {
		require.NoError(f.t, sleeper.process.Signal(syscall.SIGCONT))
	}
}

// At each of an order's three transactions, one COMMIT is lost and another loses its reply.
func (f *fleet) cutCommits() {
	for _, marker := range []string{accepting, claiming, settling} {
		unanswered := f.relays[1].set(marker, true, func(commit func()) bool {
			commit()
			return false
		})
		lost := f.relays[2].set(marker, true, func(func()) bool { return false })
		f.await(unanswered, "a commit with "+marker)
		f.await(lost, "a commit with "+marker)
	}
}

func (f *fleet) killOneMidTransaction() {
	victim := f.instances[0]
	f.await(f.relays[0].set(settling, true, func(func()) bool {
		_ = victim.process.Kill()
		return false
	}), "a settlement")
	victim.kill()
	f.start(0)
}

// crashPostgreSQL ends the server with no checkpoint, and returns when it was back.
func (f *fleet) crashPostgreSQL() time.Time {
	var pid int
	require.NoError(f.t, f.watch.QueryRow(f.ctx, `SELECT split_part(pg_read_file('postmaster.pid'), E'\n', 1)::int`).Scan(&pid))
	for _, r := range f.relays { // its keeper restarts it at once, which would leave no outage to look at
		r.closed.Store(true)
	}
	require.NoError(f.t, syscall.Kill(pid, syscall.SIGQUIT))
	require.Eventually(f.t, func() bool { return syscall.Kill(pid, 0) != nil }, time.Minute, 10*time.Millisecond)

	for _, api := range f.instances {
		api.Get("/healthz").Want(http.StatusOK)
		wantUnavailable(api, f.shop.customers[0])
	}

	f.startPostgreSQL()
	for _, r := range f.relays {
		r.aim(f.t, f.url)
		r.closed.Store(false)
	}
	f.watch = f.db()
	log, err := os.ReadFile(filepath.Join(f.dir, "postgres", "server.log"))
	require.NoError(f.t, err)
	require.Contains(f.t, string(log), "automatic recovery in progress")
	return time.Now()
}

func wantUnavailable(api *instance, customer string) {
	api.T.Helper()
	for _, response := range []apptest.Response{
		api.Get("/readyz"), api.Get("/v1/orders"), api.Get("/v1/events"), api.Get("/v1/reports/balances"), api.Order(customer, "com", "unlucky.com"),
		api.Post("/v1/customers", apptest.JSON{"external_id": "unlucky", "name": "Unlucky", "currency": "EUR"}),
	} {
		require.NotEmpty(api.T, response.WantProblem(http.StatusServiceUnavailable, "unavailable").Header.Get("Retry-After"))
	}
}

// dawdle starts a request that never ends its header and one that never ends its
// body. Each channel is closed when the instance hangs up.
func (f *fleet) dawdle(api *instance) (dropped []chan struct{}) {
	header := "POST /v1/customers HTTP/1.1\r\nHost: shop\r\nAuthorization: Bearer " + api.Secret + "\r\nContent-Length: 100\r\n"
	for _, begun := range []string{header, header + "\r\n{"} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(api.URL, "http://"))
		require.NoError(f.t, err)
		f.t.Cleanup(func() { _ = conn.Close() })
		require.True(f.t, pass(conn, []byte(begun)))
		closed := make(chan struct{})
		go func() {
			defer close(closed)
			_, _ = io.Copy(io.Discard, conn)
		}()
		dropped = append(dropped, closed)
	}
	return dropped
}

// judge holds every acknowledgement against the suppliers' own counts and the books.
func (f *fleet) judge() {
	t, acknowledged := f.t, f.shop.acknowledged
	for _, a := range acknowledged {
		require.Equal(t, a.order, f.shop.insist(f.ctx, http.MethodPost, a.path, a.key, a.body).Get("id").String(), a.key)
		action := catalog.Action(f.shop.insist(f.ctx, http.MethodGet, "/v1/orders/"+a.order, "", nil).Get("action").String())
		require.Equal(t, 1, f.suppliers[a.sku].Count(a.name, action), a.key)
	}
	var fulfilled, all int
	var spent string
	require.NoError(t, f.watch.QueryRow(f.ctx, `SELECT count(*) FILTER (WHERE state = 'fulfilled'), count(*),
		(SELECT (400000 - sum(balance))::int::text FROM wallets) FROM orders`).Scan(&fulfilled, &all, &spent))
	require.Equal(t, []int{len(acknowledged), len(acknowledged)}, []int{fulfilled, all})
	require.Equal(t, strconv.Itoa(12*all), spent)
	require.Equal(t, all, len(f.supplier.Orders())+len(f.suppliers["bare"].Orders()))
	f.run("verify")

	require.Eventually(t, func() bool {
		for _, a := range acknowledged {
			if _, arrived := f.delivered.Load(a.order); !arrived {
				return false
			}
		}
		return true
	}, time.Minute, 50*time.Millisecond, "every order.fulfilled is delivered")
	t.Logf("%d orders", all)
}
