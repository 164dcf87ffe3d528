package events_test

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/postgres/pgtest"
	"github.com/holdfast/holdfast/internal/platform/secrets"
)

const victimDatabase = "EVENTS_TEST_VICTIM_DATABASE"

func TestMain(m *testing.M) {
	if url := os.Getenv(victimDatabase); url != "" {
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		db, err := postgres.Open(ctx, postgres.Options{URL: url})
		if err != nil {
			panic(err)
		}
		sender, _ := standalone(ctx, db)
		sender.Run(ctx)
		return
	}
	m.Run()
}

func standalone(ctx context.Context, db *postgres.DB) (*events.Sender, *events.Endpoints) {
	box, err := secrets.Unlock(ctx, db, secrets.Key{})
	if err != nil {
		panic(err)
	}
	endpoints := &events.Endpoints{Box: box, Clock: db.Clock, Guard: events.Guard{Loopback: true}}
	return events.NewSender(db, endpoints, events.DefaultSettings().Timeout, slog.Default()), endpoints
}

func TestAProcessKilledMidDeliveryLosesNothing(t *testing.T) {
	t.Parallel()
	const total, beforeKill = 300, 100
	ctx, wall := t.Context(), clock.NewFake(time.Now())
	var url string
	db := pgtest.Open(t, func(o *postgres.Options) { url, o.Clock = o.URL, wall })
	survivor, endpoints := standalone(ctx, db)

	var (
		accepted sync.Map
		calls    atomic.Int64
	)
	midway, killed := make(chan struct{}), make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		call := calls.Add(1)
		if call == beforeKill+1 {
			close(midway)
		}
		if call > beforeKill && r.URL.Path == "/victim" {
			<-killed
			return
		}
		accepted.Store(r.Header.Get("Webhook-Id"), true)
	}))
	defer server.Close()
	defer close(killed)
	var endpoint events.Endpoint
	require.NoError(t, db.Tx(ctx, func(tx *postgres.Tx) (err error) {
		if endpoint, err = endpoints.Create(ctx, tx, access.Decision{Actor: "test"}, events.NewEndpoint{URL: server.URL + "/victim"}); err != nil {
			return err
		}
		return events.Record(ctx, tx, notes(total)...)
	}))

	victim := exec.CommandContext(ctx, os.Args[0])
	victim.Env, victim.Stderr = append(os.Environ(), victimDatabase+"="+url), os.Stderr
	require.NoError(t, victim.Start())
	ended := make(chan error, 1)
	go func() { ended <- victim.Wait() }()
	select {
	case <-midway:
	case err := <-ended:
		t.Fatalf("the process ended by itself: %v", err)
	}
	require.NoError(t, victim.Process.Kill())
	require.ErrorContains(t, <-ended, "killed")

	// A path of its own keeps the victim's last calls from counting as the survivor's.
	require.NoError(t, db.Tx(ctx, func(tx *postgres.Tx) error {
		_, err := endpoints.Update(ctx, tx, access.Decision{Actor: "test"}, endpoint.ID, events.EndpointChange{URL: &server.URL})
		return err
	}))
	wall.Advance(time.Since(wall.Now()) + 31*time.Second)
	require.NoError(t, survivor.Flush(ctx))
	var count int
	for range accepted.Range {
		count++
	}
	require.Equal(t, total, count)
}
