package payments_test

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net"
	"net/http"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app"
	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/postgres/pgtest"
	"github.com/holdfast/holdfast/internal/platform/secrets"
)

const childVariable = "HOLDFAST_TEST_INSTANCE"

// child is what an instance in a process of its own is made from. It inherits its listener.
type child struct {
	DatabaseURL string
	Key         secrets.Key
	Settings    table
}

func TestMain(m *testing.M) {
	if described := os.Getenv(childVariable); described != "" {
		panic(serveChild(described))
	}
	m.Run()
}

func serveChild(described string) error {
	go func() { // it must not outlive a test that dies
		_, _ = io.Copy(io.Discard, os.Stdin)
		os.Exit(0)
	}()
	var c child
	if err := json.Unmarshal([]byte(described), &c); err != nil {
		return err
	}
	ctx := context.Background()
	settings, err := app.ParseSettings(c.Settings)
	if err != nil {
		return err
	}
	db, err := postgres.Open(ctx, postgres.Options{URL: c.DatabaseURL})
	if err != nil {
		return err
	}
	instance, err := app.New(ctx, db, settings, c.Key, slog.New(slog.DiscardHandler))
	if err != nil {
		return err
	}
	listener, err := net.FileListener(os.NewFile(3, "listener"))
	if err != nil {
		return err
	}
	return instance.Serve(ctx, listener, nil)
}

// start runs the child until kill is called.
func (c child) start(t *testing.T, listener *os.File) (kill func()) {
	described, err := json.Marshal(c)
	require.NoError(t, err)
	process := exec.Command(os.Args[0])
	process.Env, process.ExtraFiles, process.Stderr = append(os.Environ(), childVariable+"="+string(described)), []*os.File{listener}, os.Stderr
	_, err = process.StdinPipe()
	require.NoError(t, err)
	require.NoError(t, process.Start())
	kill = func() {
		_ = process.Process.Kill()
		_ = process.Wait()
	}
	t.Cleanup(kill)
	return kill
}

func TestKillBetweenPaymentAndCreditCreditsOnce(t *testing.T) {
	each(t, func(t *testing.T, v vendor) {
		ctx := t.Context()
		listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		require.NoError(t, err)
		defer listener.Close()
		socket, err := listener.File()
		require.NoError(t, err)
		defer socket.Close()
		url := "http://" + listener.Addr().String()

		bank := v.open(clock.System{}, false)
		instance := child{DatabaseURL: pgtest.URL(t), Key: secrets.NewKey(), Settings: v.serve(t, bank, false)}
		instance.Settings["public_url"], instance.Settings["reconcile"] = url, table{"interval": "20ms"}
		instance.Settings["gateways"].(table)["pay"].(table)["timeout"] = "2s"
		db, err := postgres.Open(ctx, postgres.Options{URL: instance.DatabaseURL})
		require.NoError(t, err)
		t.Cleanup(db.Close)
		kill := instance.start(t, socket)

		api := apptest.NewClient(t, url, apptest.CreateKey(t, db, "shop", access.Admin))
		customer := api.Customer("0")
		topUp := api.Post("/v1/customers/"+customer+"/top-ups", body{"amount": "50.00", "currency": "EUR"}).Want(http.StatusCreated).Text("id")
		await := func(query string) {
			require.Eventually(t, func() (holds bool) { return db.QueryRow(ctx, query).Scan(&holds) == nil && holds }, time.Minute, 20*time.Millisecond, query)
		}
		await("SELECT state = 'open' FROM top_ups")

		// With the wallet locked, the instance stops after it has stored the payment and before the credit.
		blocker, err := db.Begin(ctx)
		require.NoError(t, err)
		_, err = blocker.Exec(ctx, "SELECT FROM wallets FOR UPDATE")
		require.NoError(t, err)
		bank.Pay(topUp, 50_00)
		webhooks := bank.Webhooks()
		if v.name == "adyen" {
			go send(webhooks[len(webhooks)-1](url + "/webhooks/pay"))
		}
		await("SELECT count(*) > 0 FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock' AND query LIKE '%WalletLock%'")
		kill()
		require.NoError(t, blocker.Rollback(ctx))
		await("SELECT count(*) = 0 FROM ledger_transactions")

		instance.start(t, socket)
		if v.name == "adyen" { // it sends again what was not acknowledged; Stripe is polled
			sendAll(t, url, webhooks)
		}
		await("SELECT state = 'paid' FROM top_ups")
		sendAll(t, url, webhooks)
		api.WantWallet(customer, "50.00", "0.00")
		api.Get("/v1/customers/"+customer+"/statement").Has("data.#", "1")
		apptest.RequireInvariants(t, db)
	})
}
