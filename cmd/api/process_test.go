package main

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/postgres/pgtest"
	"github.com/holdfast/holdfast/internal/platform/secrets"
	"github.com/holdfast/holdfast/internal/sandbox"
)

// binary is the program under test, built once for all tests.
var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "holdfast-test-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(dir)
	binary = filepath.Join(dir, "api")
	if output, err := exec.Command("go", "build", "-ldflags=-s -w", "-o", binary, ".").CombinedOutput(); err != nil {
		panic(string(output))
	}
	m.Run()
}

// site is a database, a sandbox supplier and a settings file, to run the binary against.
type site struct {
	t        *testing.T
	env      []string
	config   string
	url      string // of the database
	supplier *sandbox.Supplier
}

// newSite's supplier is "acme". settings is added to its table.
func newSite(t *testing.T, options sandbox.SupplierOptions, settings string) *site {
	t.Helper()
	supplier, err := sandbox.NewSupplier(options)
	require.NoError(t, err)
	server := httptest.NewServer(supplier)
	t.Cleanup(server.Close)
	t.Cleanup(supplier.Close)

	s := &site{t: t, config: filepath.Join(t.TempDir(), "holdfast.toml"), url: pgtest.URL(t), supplier: supplier}
	s.env = []string{"DATABASE_URL=" + s.url, "ACME_TOKEN=" + supplier.Token(), secrets.Variable + "=" + secrets.NewKey().Encode()}
	s.configure(fmt.Sprintf(`listen = "127.0.0.1:0"
console_listen = "127.0.0.1:0"
sandbox = true
[reconcile]
interval = "100ms"
[suppliers.acme]
type = "generic"
base_url = %q
token = "${ACME_TOKEN}"
%s`, server.URL, settings))
	return s
}

// use points the commands that follow at a database.
func (s *site) use(url string) {
	s.url, s.env = url, append(s.env, "DATABASE_URL="+url)
}

func (s *site) configure(text string) {
	require.NoError(s.t, os.WriteFile(s.config, []byte(text), 0o600))
}

func (s *site) file(text string) string {
	path := filepath.Join(s.t.TempDir(), "rows.csv")
	require.NoError(s.t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func (s *site) command(args ...string) *exec.Cmd {
	command := exec.Command(binary, append(args, "--config", s.config)...)
	// The race detector otherwise waits a second at each exit.
	command.Env = append(append(os.Environ(), "GORACE=atexit_sleep_ms=0"), s.env...)
	return command
}

// try runs a command to its end.
func (s *site) try(args ...string) (stdout, stderr string, err error) {
	var out, problems bytes.Buffer
	command := s.command(args...)
	command.Stdout, command.Stderr = &out, &problems
	err = command.Run()
	return out.String(), problems.String(), err
}

// run runs a command that must succeed, and returns what it printed.
func (s *site) run(args ...string) string {
	s.t.Helper()
	stdout, stderr, err := s.try(args...)
	require.NoError(s.t, err, stdout+stderr)
	return stdout
}

// refused runs a command that must fail, and returns its complaint.
func (s *site) refused(args ...string) string {
	s.t.Helper()
	stdout, stderr, err := s.try(args...)
	require.Error(s.t, err, stdout)
	return stderr
}

func (s *site) adminKey() string {
	s.t.Helper()
	return strings.TrimSpace(s.run("keys", "create", "--client", "shop", "--role", "admin"))
}

func (s *site) db() *postgres.DB {
	s.t.Helper()
	db, err := postgres.Open(s.t.Context(), postgres.Options{URL: s.url})
	require.NoError(s.t, err)
	s.t.Cleanup(db.Close)
	return db
}

// instance is a running `api serve`.
type instance struct {
	*apptest.Client
	process *os.Process
	wait    func() error
	console chan string  // its address
	log     bytes.Buffer // whole once wait has returned
}

// serve starts an instance and returns once it is listening.
func (s *site) serve(key string) *instance {
	s.t.Helper()
	command := s.command("serve")
	stderr, err := command.StderrPipe()
	require.NoError(s.t, err)
	require.NoError(s.t, command.Start())

	i := &instance{process: command.Process, console: make(chan string, 1)}
	address, logged := make(chan string, 1), make(chan struct{})
	go func() {
		defer close(logged)
		defer close(address)
		for lines := bufio.NewScanner(io.TeeReader(stderr, &i.log)); lines.Scan(); {
			switch line := gjson.Parse(lines.Text()); line.Get("msg").String() {
			case "serving":
				address <- line.Get("address").String()
			case "serving the console":
				i.console <- line.Get("address").String()
			}
		}
	}()
	i.wait = sync.OnceValue(func() error {
		<-logged
		return command.Wait()
	})
	s.t.Cleanup(func() {
		i.kill()
		if s.t.Failed() {
			s.t.Logf("process %d ended with %v, and logged:\n%s", i.process.Pid, i.wait(), i.complaints())
		}
		require.NotContains(s.t, i.log.String(), "DATA RACE")
	})

	listening, started := <-address
	if !started {
		s.t.Fatalf("serve ended with %v: %s", i.wait(), &i.log)
	}
	i.Client = apptest.NewClient(s.t, "http://"+listening, key)
	return i
}

// kill is kill -9.
func (i *instance) kill() {
	_ = i.process.Kill()
	_ = i.wait()
}

// stop asks for a graceful shutdown, and waits for it.
func (i *instance) stop() {
	i.T.Helper()
	require.NoError(i.T, i.process.Signal(syscall.SIGTERM))
	require.NoError(i.T, i.wait())
}

// complaints returns each error in the log once, and whatever is not a log line.
func (i *instance) complaints() string {
	var all []string
	for line := range strings.Lines(i.log.String()) {
		if gjson.Valid(line) {
			line, _, _ = strings.Cut(gjson.Get(line, "error").String(), " tcp ") // each has another port
		}
		if line = strings.TrimSpace(line); line != "" && !slices.Contains(all, line) {
			all = append(all, line)
		}
	}
	return strings.Join(all, "\n")
}
