package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/http/httptest"
	"net/url"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/payments/stripe/fake"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/secrets"
	"github.com/holdfast/holdfast/internal/platform/signature"
	"github.com/holdfast/holdfast/internal/sandbox"
)

// tourKey encrypts the dumps of released schemas. It protects nothing.
var tourKey = secrets.Key([]byte("a key for tests, and nothing else"[:32]))

const (
	tourPassword = "correct horse battery staple"
	tourAuthCode = "Zq7-auth-code-Xw9"
	// The tour leaves this order queued behind a pause, under this key.
	tourReplayKey, tourReplayName = "left-queued", "left-queued.com"
)

var tourContact = apptest.JSON{
	"first_name": "Wilhelmina", "last_name": "Quackenbush", "email": "wq@registrant.example", "phone": "+31612345678",
	"address1": "Zwanenburgwal 206", "city": "Oudewater", "postal_code": "3421 ZZ", "country": "NL",
}

// tour is a run of the real binary that makes every kind of row and uses every
// kind of secret, in calls that succeed and in calls that fail.
type tour struct {
	*site
	api      *instance
	watch    *postgres.DB
	customer string
	domain   string
	secrets  []string
	shown    strings.Builder // all that was shown and may hold no secret
}

func takeTour(t *testing.T) *tour {
	r := &tour{site: newSite(t, sandbox.SupplierOptions{}, "")}
	bank := fake.New(clock.System{})
	gateway, supplier := httptest.NewServer(bank), httptest.NewServer(indiscreet(r.supplier))
	t.Cleanup(gateway.Close)
	t.Cleanup(supplier.Close)
	r.configure(fmt.Sprintf(`listen = "127.0.0.1:0"
console_listen = "127.0.0.1:0"
public_url = "https://shop.example"
sandbox = true
log_level = "debug"
reconcile.interval = "50ms"
suppliers.acme = { type = "generic", base_url = %q, token = "${ACME_TOKEN}", webhook_secrets = [%q] }
gateways.pay = { type = "stripe", base_url = %q, secret_key = %q, webhook_secrets = [%q], rate = 100 }
`, supplier.URL, r.supplier.WebhookSecret(), gateway.URL, fake.TestKey, fake.WebhookSecret))

	database, err := url.Parse(r.url)
	require.NoError(t, err)
	password, _ := database.User.Password()
	if password == "" { // the server trusts us, so any will do
		password = "the-database-password"
		r.use(r.url + "&password=" + password)
	}
	r.env = append(r.env, secrets.Variable+"="+tourKey.Encode())
	r.secrets = []string{
		tourKey.Encode(), string(tourKey[:]), tourPassword, tourAuthCode, r.supplier.Token(), r.supplier.WebhookSecret(), fake.TestKey, fake.WebhookSecret,
	}
	if len(password) >= 12 { // one like "postgres" is in any dump
		r.secrets = append(r.secrets, password)
	}
	for _, field := range []string{"first_name", "last_name", "email", "phone", "address1", "city"} {
		r.secrets = append(r.secrets, tourContact[field].(string))
	}

	r.watch = r.db()
	r.api = r.serve(r.adminKey())
	r.secrets = append(r.secrets, r.api.Secret)
	r.supplier.SetWebhookURL(r.api.URL + "/webhooks/acme")
	r.api.PutCatalogue()
	r.customer = r.api.Customer("200.00", apptest.JSON{"tax_rate": "21"})
	endpoint := r.subscribe()
	r.moveIn()
	r.shop()
	r.topUp(bank)
	r.signIn()
	r.blunder()
	r.keepBooks()

	r.await("webhook_deliveries WHERE failures > 0")
	r.api.Post("/v1/webhook-endpoints/"+endpoint+"/disable", apptest.JSON{}).Want(http.StatusOK)
	r.api.Post("/v1/pauses/supplier:acme", apptest.JSON{"reason": "maintenance"}).Want(http.StatusOK)
	r.api.PostKey(tourReplayKey, "/v1/orders", replayRequest(r.customer)).Accepted()

	for _, path := range []string{"events", "orders", "discrepancies", "top-ups", "keys", "webhook-endpoints", "webhook-endpoints/" + endpoint + "/deliveries"} {
		r.show(r.api.Get("/v1/" + path + "?limit=500").Want(http.StatusOK))
	}
	for _, order := range r.api.Get("/v1/orders").List("data.#.id") {
		r.show(r.api.Get("/v1/orders/" + order + "/timeline").Want(http.StatusOK))
	}
	return r
}

func replayRequest(customer string) apptest.JSON {
	return apptest.JSON{"customer_id": customer, "sku": "com", "name": tourReplayName, "details": apptest.JSON{"registrant": tourContact}}
}

// indiscreet fails some orders with an error that quotes all that it was sent.
func indiscreet(supplier http.Handler) http.Handler {
	var once sync.Map
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(sent))
		for name, status := range map[string]int{"echo-refusal": http.StatusBadRequest, "echo-error": http.StatusInternalServerError} {
			if r.URL.Path != "/v1/orders" || !bytes.Contains(sent, []byte(name)) {
				continue
			}
			if _, again := once.LoadOrStore(name, true); !again {
				w.Header().Set("Content-Type", "application/json")
				w.WriteHeader(status)
				_ = json.NewEncoder(w).Encode(sandbox.Failure{Code: "invalid_request", Message: r.Header.Get("Authorization") + " sent " + string(sent)})
				return
			}
		}
		supplier.ServeHTTP(w, r)
	})
}

func (r *tour) show(response apptest.Response) apptest.Response {
	fmt.Fprintln(&r.shown, response.Header, response.Body)
	return response
}

func (r *tour) await(rows string) {
	r.t.Helper()
	apptest.AwaitRow(r.t, r.watch, "SELECT FROM "+rows)
}

// subscribe adds an endpoint that always fails, and makes and replays the responses that hold secrets.
func (r *tour) subscribe() string {
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "not today", http.StatusInternalServerError)
	}))
	r.t.Cleanup(receiver.Close)
	own := signature.NewSecret()
	endpoint := r.api.Post("/v1/webhook-endpoints", apptest.JSON{"url": receiver.URL, "secret": own, "event_types": []string{"order.failed"}}).Want(http.StatusCreated).Text("id")
	r.secrets = append(r.secrets, own,
		r.api.Post("/v1/webhook-endpoints/"+endpoint+"/rotate", apptest.JSON{}).Want(http.StatusOK).Text("secret"),
		r.createKey().Text("secret"))
	return endpoint
}

func (r *tour) createKey() apptest.Response {
	return r.api.PostKey("the-second-key", "/v1/keys", apptest.JSON{"client": "reports", "role": "viewer"}).Want(http.StatusCreated)
}

func (r *tour) moveIn() {
	r.run("import", "balances", r.file("external_id,name,currency,balance\nold-1,Earlier Ltd,EUR,30.00\n"))
	r.run("import", "services", r.file("external_id,customer,sku,name,paid_through\nold-s1,old-1,com,imported.com,"+time.Now().AddDate(0, 6, 0).Format(time.DateOnly)+"\n"))
}

func (r *tour) buy(sku, name, state string, fields apptest.JSON) apptest.Response {
	r.t.Helper()
	return r.show(r.api.AwaitOrder(r.show(r.api.Order(r.customer, sku, name, fields)).Accepted(), state))
}

func (r *tour) shop() {
	transfer := apptest.JSON{"action": "transfer", "details": apptest.JSON{"registrant": tourContact, "auth_code": tourAuthCode}}
	r.buy("com", "echo-refusal.com", "failed", transfer)
	r.buy("com", "echo-error.com", "fulfilled", transfer)
	quote := r.api.Post("/v1/quotes", apptest.JSON{"customer_id": r.customer, "sku": "com", "name": "example.com"}).Want(http.StatusCreated).Text("id")
	domain := r.buy("com", "example.com", "fulfilled", apptest.JSON{"quote_id": quote, "details": apptest.JSON{"registrant": tourContact}})
	r.domain = domain.Text("service_id")
	licence := r.buy("mail", "team.example.com", "fulfilled", apptest.JSON{"quantity": 2, "details": apptest.JSON{"contact": tourContact}}).Text("service_id")
	r.buy("gb", "+447700900123", "fulfilled", nil)
	for path, body := range map[string]apptest.JSON{
		r.domain + "/renewals": {"paid_through": domain.Text("period_end")},
		licence + "/seats":     {"quantity": 3, "current_quantity": 2},
	} {
		r.api.AwaitOrder(r.api.Post("/v1/services/"+path, body).Accepted(), "fulfilled")
	}
	r.api.Post("/v1/orders/"+domain.Text("id")+"/refunds", apptest.JSON{"amount": "1.21", "reference": "goodwill", "reason": "it was slow"}).Want(http.StatusCreated)
	r.supplier.ReceiveSMS("+447700900456", "+447700900123", "Hello", sandbox.NoFault)
	r.await("messages")

	// This one stays open: its supplier never finishes it.
	r.supplier.Script("unfinished.com", catalog.Transfer, sandbox.Pending)
	r.api.Order(r.customer, "com", "unfinished.com", transfer).Accepted()
	r.await("orders WHERE state = 'pending'")
}

func (r *tour) topUp(bank *fake.Account) {
	path := "/v1/customers/" + r.customer
	topUp := r.api.Post(path+"/top-ups", apptest.JSON{"amount": "20.00", "currency": "EUR", "save_method": true}).Want(http.StatusCreated).Text("id")
	r.await("top_ups WHERE state = 'open'")
	bank.Pay(topUp, 20_00)
	for _, webhook := range bank.Webhooks() {
		response, err := http.DefaultClient.Do(webhook(r.api.URL + "/webhooks/pay"))
		require.NoError(r.t, err)
		require.NoError(r.t, response.Body.Close())
	}
	r.await("top_ups WHERE state = 'paid' AND method <> ''")
	r.api.Do(http.MethodPut, path+"/auto-top-up", apptest.JSON{"amount": "50.00", "currency": "EUR", "threshold": "1.00"}).Want(http.StatusOK)
	bank.SetDown(true)
	r.api.Post("/v1/top-ups/"+topUp+"/refunds", apptest.JSON{"amount": "5.00", "reason": "unspent"}).Want(http.StatusAccepted)
	r.await("top_ups WHERE next_call <> 'refund' AND claimed_until IS NULL")
	bank.SetDown(false)
}

func (r *tour) signIn() {
	create := r.command("operators", "create", "--name", "operator", "--role", "admin")
	create.Stdin = strings.NewReader(tourPassword + "\n")
	output, err := create.CombinedOutput()
	require.NoError(r.t, err, string(output))
	r.shown.Write(output)

	jar, _ := cookiejar.New(nil)
	console := &url.URL{Scheme: "http", Host: <-r.api.console, Path: "/sign-in"}
	for _, password := range []string{tourPassword + " mistyped", tourPassword} {
		for _, name := range []string{password, "operator"} { // people do type it into the wrong field
			response, err := (&http.Client{Jar: jar}).PostForm(console.String(), url.Values{"name": {name}, "password": {password}})
			require.NoError(r.t, err)
			require.NoError(r.t, response.Body.Close())
		}
	}
	r.await("operator_sessions")
	r.secrets = append(r.secrets, jar.Cookies(console)[0].Value)
	response, err := http.PostForm(console.String(), url.Values{"name": {"stranger"}, "password": {tourPassword}})
	require.NoError(r.t, err)
	require.NoError(r.t, response.Body.Close())
}

// blunder sends secrets where they do not belong.
func (r *tour) blunder() {
	key := r.api.Secret
	order := func(details any) apptest.Response {
		return r.api.Order(r.customer, "com", "blunder.com", apptest.JSON{"action": "transfer", "details": details})
	}
	whole, _ := json.Marshal(apptest.JSON{"details": apptest.JSON{"registrant": tourContact, "auth_code": tourAuthCode}})
	for _, response := range []apptest.Response{
		order(apptest.JSON{"auth_code": tourAuthCode + strings.Repeat("x", 300)}),
		order(apptest.JSON{"auth_code": []string{tourAuthCode}, "registrant": tourContact["email"]}),
		order(apptest.JSON{"auth_code": tourAuthCode, "registrant": apptest.JSON{
			"first_name": "A", "last_name": "B", "address1": "C", "city": "D", "country": "NL", "email": "wq@registrant.example, and more", "phone": "+31612345678 or so",
		}}),
		r.api.Post("/v1/orders", string(whole[:len(whole)-3])),
		r.api.Post("/v1/webhook-endpoints", apptest.JSON{"url": "https://shop.example", "secret": tourPassword}),
		r.api.Post("/v1/webhook-endpoints", apptest.JSON{"url": "ftp://user:" + tourAuthCode + "@shop.example"}),
		r.api.Get("/v1/orders?api_key=" + key),
		r.api.Do(http.MethodGet, "/v1/orders", nil, "Authorization", "Bearer "+key+"x"),
		r.api.Do(http.MethodPost, "/webhooks/acme", string(whole), "Webhook-Signature", r.supplier.WebhookSecret()),
		r.api.Do(http.MethodPost, "/webhooks/pay", string(whole), "Stripe-Signature", fake.WebhookSecret),
	} {
		require.GreaterOrEqual(r.t, r.show(response).Status, http.StatusBadRequest, response.Body)
	}
	for _, wrong := range []string{
		secrets.Variable + "=" + tourKey.Encode() + "x",
		"DATABASE_URL=postgres://user:" + tourAuthCode + "@127.0.0.1:port/db",
		"DATABASE_URL=" + r.url + "&dbname=no_such_database",
		"ACME_TOKEN=" + r.supplier.Token() + " x",
	} {
		command := r.command("inventory", "compare", "acme")
		command.Env = append(command.Env, wrong)
		output, err := command.CombinedOutput()
		require.Error(r.t, err, wrong)
		r.shown.Write(output)
	}
}

func (r *tour) keepBooks() {
	today := time.Now().UTC()
	r.shown.WriteString(r.run("inventory", "compare", "acme"))
	r.shown.WriteString(r.run("statements", "upload", "acme", r.file("id,date,name,amount,currency\nline-1,"+today.Format(time.DateOnly)+",stray.com,9.00,EUR\n")))
	r.await("discrepancies")
	r.api.Post("/v1/discrepancies/"+r.api.Get("/v1/discrepancies").Text("data.0.id")+"/notes", apptest.JSON{"note": "Asked the supplier."}).Want(http.StatusOK)
	r.api.MoveTo(today.AddDate(0, 0, 3).Format(time.DateOnly))
	r.run("close", today.Format(time.DateOnly))
}
