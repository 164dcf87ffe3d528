package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"
)

// baseline is the built program of bench/dbos.
type baseline struct {
	*lab
	program     string
	connections int
}

func (l *lab) buildBaseline(ctx context.Context, connections int) (baseline, error) {
	b := baseline{l, filepath.Join(l.dir, "dbos"), connections}
	_, err := run(exec.CommandContext(ctx, "go", "-C", "bench/dbos", "build", "-o", b.program, "."))
	return b, err
}

// orderRate is Holdfast's trial: the same clients, supplier and server, on an empty database.
func (b baseline) orderRate(ctx context.Context, t trial) (float64, error) {
	database, err := b.newDatabase(ctx)
	if err != nil {
		return 0, err
	}
	defer b.dropDatabase(database)
	address, err := freeAddress()
	if err != nil {
		return 0, err
	}
	supplier, client := newStub(), newStorefront("http://"+address)
	defer supplier.Close()
	command := exec.CommandContext(ctx, b.program, "-listen", address, "-supplier", supplier.URL, "-connections", strconv.Itoa(b.connections))
	command.Env = append(os.Environ(), "DATABASE_URL="+database)
	running, err := b.start(ctx, command, client)
	if err != nil {
		return 0, err
	}
	defer running.stop()
	if err := execute(ctx, database, "INSERT INTO wallets SELECT n, 9e10 FROM generate_series(1, $1::int) n", t.wallets); err != nil {
		return 0, err
	}
	if err := b.quiesce(ctx); err != nil {
		return 0, err
	}

	path, start := "/v1/orders", time.Now()
	if t.manner == waiting {
		path += "?wait"
	}
	placed, err := saturate(ctx, b.Duration, func(ctx context.Context) error {
		_, err := client.create(ctx, path, purchase(strconv.Itoa(1+rand.IntN(t.wallets)), "com"))
		return err
	})
	if err == nil {
		err = awaitNone(ctx, database, "SELECT FROM dbos.workflow_status WHERE status = 'PENDING'")
	}
	if err != nil {
		return 0, err
	}
	took := time.Since(start)
	charged, err := queryOne[int64](ctx, database, "SELECT count(*) FROM ledger_entries WHERE account = 'revenue'")
	if sold := supplier.orders.Load(); err == nil && (charged != placed || sold != placed) {
		err = fmt.Errorf("%d orders were placed, %d charged, and the supplier sold %d", placed, charged, sold)
	}
	return float64(placed) / took.Seconds(), err
}
