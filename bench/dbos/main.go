// Command dbos is the baseline that Holdfast is compared with: the same order as
// a durable workflow of three steps on DBOS Transact, behind HTTP.
//
// It is given every advantage that the library offers. The workflow tables and
// the wallets share one pool, so a step and its checkpoint are one transaction,
// and a client that waits needs only one request. It has no API keys, prices,
// services, timeline or events.
package main

import (
	"context"
	_ "embed"
	"flag"
	"log"
	"log/slog"
	"net/http"
	"os"
	"time"

	"github.com/dbos-inc/dbos-transact-golang/dbos"
	"github.com/jackc/pgx/v5/pgxpool"
)

//go:embed schema.sql
var schema string

func main() {
	listen := flag.String("listen", "127.0.0.1:8090", "the address to serve on")
	supplier := flag.String("supplier", "", "the supplier's base URL")
	connections := flag.Int("connections", 20, "the size of the pool; the default is the library's")
	flag.Parse()
	log.Fatal(serve(context.Background(), *listen, *supplier, int32(*connections)))
}

// serve needs an empty database at DATABASE_URL.
func serve(ctx context.Context, listen, supplier string, connections int32) error {
	config, err := pgxpool.ParseConfig(os.Getenv("DATABASE_URL"))
	if err != nil {
		return err
	}
	config.MaxConns = connections
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return err
	}
	if _, err := pool.Exec(ctx, schema); err != nil {
		return err
	}
	runtime, err := dbos.NewContext(ctx, dbos.Config{
		AppName: "baseline", SystemDBPool: pool,
		Logger: slog.New(slog.NewTextHandler(os.Stderr, &slog.HandlerOptions{Level: slog.LevelWarn})),
	})
	if err != nil {
		return err
	}
	s := &shop{runtime: runtime, supplier: supplier, client: &http.Client{
		Timeout: 30 * time.Second, Transport: &http.Transport{MaxIdleConnsPerHost: 256},
	}}
	if s.books, err = dbos.NewDataSource(runtime, pool); err != nil {
		return err
	}
	dbos.RegisterWorkflow(runtime, s.purchase)
	if err := dbos.Launch(runtime); err != nil {
		return err
	}
	server := &http.Server{Addr: listen, Handler: s.routes(), ReadHeaderTimeout: 10 * time.Second}
	return server.ListenAndServe()
}
