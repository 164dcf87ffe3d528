package embedded

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

const holdVariable = "EMBEDDED_TEST_HOLD"

// TestMain doubles as a command that holds a folder open until its input ends.
func TestMain(m *testing.M) {
	dir := os.Getenv(holdVariable)
	if dir == "" {
		os.Exit(m.Run())
	}
	server, err := Open(context.Background(), dir)
	if err == nil {
		fmt.Println(server.URL())
		_, _ = io.Copy(io.Discard, os.Stdin)
		err = server.Close()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

type holder struct {
	*exec.Cmd
	input io.Closer
	url   string
}

func hold(t *testing.T, cmd *exec.Cmd, dir string) holder {
	t.Helper()
	cmd.Env = append(os.Environ(), holdVariable+"="+dir)
	cmd.Stderr = os.Stderr
	input, err := cmd.StdinPipe()
	require.NoError(t, err)
	output, err := cmd.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_ = input.Close()
		_ = cmd.Wait()
	})
	url, err := bufio.NewReader(output).ReadString('\n')
	require.NoError(t, err)
	return holder{cmd, input, strings.TrimSpace(url)}
}

func self(t *testing.T) string {
	t.Helper()
	path, err := os.Executable()
	require.NoError(t, err)
	return path
}

func mustOpen(t *testing.T, dir string) *Server {
	t.Helper()
	server, err := Open(t.Context(), dir)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	return server
}

func connect(t *testing.T, url string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), url)
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close(context.Background()) })
	return conn
}

func ask(t *testing.T, conn *pgx.Conn, query string) (answer string) {
	t.Helper()
	require.NoError(t, conn.QueryRow(t.Context(), query).Scan(&answer))
	return answer
}

func awaitStop(t *testing.T, dir string) {
	t.Helper()
	running, err := openLock(folder(filepath.Join(dir, "postgres")), runningLock)
	require.NoError(t, err)
	defer running.Close()
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	require.NoError(t, running.wait(ctx, syscall.LOCK_EX))
	running.unlock()
}

func TestRacingOpensShareOnePrivateServer(t *testing.T) {
	t.Parallel()
	parent := t.TempDir()
	require.NoError(t, os.Chmod(parent, 0o700))
	dir := filepath.Join(parent, `it's a "long", long `+strings.Repeat("name ", 25))
	interrupted := filepath.Join(dir, "postgres", "server", "data.new")
	require.NoError(t, os.MkdirAll(filepath.Join(interrupted, "base"), 0o700))

	var servers [3]*Server
	var opening errgroup.Group
	for i := range servers {
		opening.Go(func() (err error) {
			servers[i], err = Open(t.Context(), dir)
			return err
		})
	}
	require.NoError(t, opening.Wait())
	conn := connect(t, servers[2].URL())
	for _, server := range servers[:2] {
		require.Equal(t, servers[2].URL(), server.URL())
		require.NoError(t, server.Close())
	}

	require.Equal(t, "on", ask(t, conn, "SHOW fsync"))
	require.Empty(t, ask(t, conn, "SHOW listen_addresses"))
	require.Equal(t, "é", ask(t, conn, "SELECT lower('É')"))
	socketDir := conn.Config().Host
	for _, private := range []string{parent, socketDir} {
		info, err := os.Stat(private)
		require.NoError(t, err)
		require.EqualValues(t, 0o700, info.Mode().Perm())
	}

	require.NoError(t, servers[2].Close())
	require.Error(t, conn.Ping(t.Context()))
	require.NoDirExists(t, socketDir)
}

func TestServerLivesAsLongAsItsUsers(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	command := func() *exec.Cmd { return exec.Command(self(t)) }
	starter := hold(t, command(), dir)
	serve := hold(t, command(), dir)
	conn := connect(t, serve.url)

	t.Log("the command that started it exits")
	require.NoError(t, starter.input.Close())
	require.NoError(t, starter.Wait())
	_, err := conn.Exec(t.Context(), "CREATE TABLE kept AS SELECT 'committed' AS word")
	require.NoError(t, err)

	t.Log("the postmaster is killed")
	pidFile := filepath.Join(dir, "postgres", "server", "data", "postmaster.pid")
	before, err := os.ReadFile(pidFile)
	require.NoError(t, err)
	first, rest, _ := strings.Cut(string(before), "\n")
	postmaster, err := strconv.Atoi(first)
	require.NoError(t, err)
	require.NoError(t, syscall.Kill(postmaster, syscall.SIGKILL))
	require.Eventually(t, func() bool { return syscall.Kill(postmaster, 0) != nil }, time.Minute, 10*time.Millisecond)
	visitor := mustOpen(t, dir)
	require.Equal(t, "committed", ask(t, connect(t, serve.url), "TABLE kept"))
	require.NoError(t, visitor.Close())

	t.Log("its last user is killed")
	require.NoError(t, serve.Process.Kill())
	awaitStop(t, dir)
	require.NoFileExists(t, pidFile)

	t.Log("a power cut leaves the id of a process that now is another")
	require.NoError(t, os.WriteFile(pidFile, fmt.Appendf(nil, "%d\n%s", os.Getpid(), rest), 0o600))
	require.Equal(t, "committed", ask(t, connect(t, mustOpen(t, dir).URL()), "TABLE kept"))
}

func TestOrdinaryUserOpensARelativeFolder(t *testing.T) {
	t.Parallel()
	work, err := os.MkdirTemp("/tmp", "holdfast-test-") //nolint:usetesting // another user must reach it
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, os.RemoveAll(work)) })
	cmd := exec.Command(self(t))
	if os.Geteuid() == 0 {
		account, err := unprivileged()
		require.NoError(t, err)
		require.NoError(t, os.Chown(work, int(account.Uid), int(account.Gid)))
		require.NoError(t, exec.Command("install", "-m", "755", self(t), filepath.Join(work, "api")).Run())
		cmd = exec.Command(filepath.Join(work, "api"))
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: account}
	}
	cmd.Dir = work
	user := hold(t, cmd, "my data")

	bin, err := BinDir(t.Context())
	require.NoError(t, err)
	answer, err := exec.Command(filepath.Join(bin, "psql"), "-XAtc", "SHOW server_encoding", user.url).CombinedOutput()
	require.NoError(t, err, string(answer))
	require.Equal(t, "UTF8\n", string(answer))

	require.NoError(t, user.input.Close())
	require.NoError(t, user.Wait())

	t.Log("a server that cannot start says why")
	dir := filepath.Join(work, "my data")
	conf := filepath.Join(dir, "postgres", "server", "data", "postgresql.auto.conf")
	require.NoError(t, os.WriteFile(conf, []byte("shared_bufers = 1GB\n"), 0o600))
	_, err = Open(t.Context(), dir)
	require.ErrorContains(t, err, "shared_bufers")
}

func TestScratchServerLeavesNothing(t *testing.T) {
	t.Parallel()
	server, err := OpenScratch(t.Context())
	require.NoError(t, err)
	dir := filepath.Dir(filepath.Dir(server.locks.gate.Name()))
	require.Equal(t, "off", ask(t, connect(t, server.URL()), "SHOW fsync"))
	require.DirExists(t, dir)
	require.NoError(t, server.Close())
	require.NoDirExists(t, dir)
}

func TestUnusableDataIsRefusedAndKept(t *testing.T) {
	t.Parallel()
	for file, complaint := range map[string]string{"PG_VERSION": `from PostgreSQL "12"`, "other": "damaged"} {
		dir := t.TempDir()
		path := filepath.Join(dir, "postgres", "server", "data", file)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte("12\n"), 0o600))

		_, err := Open(t.Context(), dir)
		require.ErrorContains(t, err, complaint)
		require.FileExists(t, path)
	}
}

func TestLinksOutOfTheFolderAreNotFollowed(t *testing.T) {
	t.Parallel()
	for _, link := range []string{"postgres", "postgres/server"} {
		dir, elsewhere := t.TempDir(), t.TempDir()
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, link)), 0o700))
		require.NoError(t, os.Symlink(elsewhere, filepath.Join(dir, link)))

		_, err := Open(t.Context(), dir)
		require.Error(t, err)
		written, err := os.ReadDir(elsewhere)
		require.NoError(t, err)
		require.Empty(t, written)
	}
}
