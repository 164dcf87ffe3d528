package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"github.com/holdfast/holdfast/internal/platform/secrets"
)

var secretKey = secrets.NewKey()

// instance is a running `api serve`, with default settings but for its addresses and suppliers.
type instance struct {
	*storefront
	lab      *lab
	database string
	config   string
	console  string // the private listener's URL
	process  *exec.Cmd
	ready    time.Duration // from start until /readyz answered
}

// serve starts an instance on a database. settings is added to its file.
func (l *lab) serve(ctx context.Context, database, settings string) (*instance, error) {
	public, err := freeAddress()
	if err != nil {
		return nil, err
	}
	private, err := freeAddress()
	if err != nil {
		return nil, err
	}
	i := &instance{lab: l, database: database, config: filepath.Join(l.dir, "holdfast.toml"), console: "http://" + private}
	settings = fmt.Sprintf("listen = %q\nconsole_listen = %q\n%s", public, private, settings)
	if err := os.WriteFile(i.config, []byte(settings), 0o600); err != nil {
		return nil, err
	}
	key, err := run(i.command(ctx, "keys", "create", "--client", "bench", "--role", "admin"))
	if err != nil {
		return nil, err
	}
	i.storefront = newStorefront("http://"+public, strings.TrimSpace(key))

	log, err := os.Create(filepath.Join(l.dir, "serve.log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	i.process = i.command(ctx, "serve")
	i.process.Stderr = log
	start := time.Now()
	if err := i.process.Start(); err != nil {
		return nil, err
	}
	for ; time.Since(start) < 20*time.Second; time.Sleep(2 * time.Millisecond) {
		if _, err = i.call(ctx, http.MethodGet, "/readyz", ""); err == nil {
			i.ready = time.Since(start)
			return i, nil
		}
	}
	i.stop()
	complaints, _ := os.ReadFile(log.Name())
	return nil, errors.Join(err, fmt.Errorf("serve did not become ready: %s", complaints))
}

// command returns another of the binary's commands, on the same database and settings.
func (i *instance) command(ctx context.Context, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, i.lab.binary, append(args, "--config", i.config)...)
	command.Env = append(os.Environ(), "DATABASE_URL="+i.database, secrets.Variable+"="+secretKey.Encode())
	return command
}

func (i *instance) stop() {
	_ = i.process.Process.Signal(syscall.SIGTERM)
	_ = i.process.Wait()
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer listener.Close()
	return listener.Addr().String(), nil
}
