package embedded

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// folder is the absolute path of "postgres" inside the directory that the user
// names, whose own permissions are never changed. It holds:
//
//	*.lock, server.log  belonging to whoever opened it first
//	server/             belonging to the account that PostgreSQL runs as
//	server/data/        the cluster
//	server/run/         the socket, or a link to a shorter path for it
type folder string

const (
	port       = "5432" // only names the socket
	socketName = ".s.PGSQL." + port
	logName    = "server.log"
)

func makeFolder(dir string) (folder, error) {
	if dir == "" {
		return "", errors.New("no folder was named")
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", err
	}
	dir, err := filepath.Abs(dir)
	if err != nil {
		return "", err
	}
	if dir, err = filepath.EvalSymlinks(dir); err != nil {
		return "", err
	}
	home := folder(filepath.Join(dir, "postgres"))
	if err := os.MkdirAll(home.path(), folderMode); err != nil {
		return "", err
	}
	if info, err := os.Lstat(home.path()); err != nil || !info.IsDir() {
		return "", fmt.Errorf("%s must be a folder, not a link to one", home)
	}
	// Only its owner and root can do this, so it also refuses someone else's folder.
	if err := os.Chmod(home.path(), folderMode); err != nil {
		return "", fmt.Errorf("only the folder's owner may open it: %w", err)
	}
	return home, nil
}

func (f folder) path(names ...string) string {
	return filepath.Join(string(f), filepath.Join(names...))
}

func (f folder) open(name string, flag int) (*os.File, error) {
	return os.OpenFile(f.path(name), flag|os.O_CREATE|syscall.O_NOFOLLOW, 0o600)
}

// major returns the version that wrote the cluster, or 0 if there is none yet.
func (f folder) major() (int, error) {
	if _, err := os.Lstat(f.path("server", "data")); errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	text, err := os.ReadFile(f.path("server", "data", "PG_VERSION"))
	if err != nil {
		return 0, fmt.Errorf("the data is damaged, and was left as it is: %w", err)
	}
	version := strings.TrimSpace(string(text))
	major, err := strconv.Atoi(version)
	if _, supported := releases[major]; err != nil || !supported {
		return 0, fmt.Errorf("the data is from PostgreSQL %q, and only %d to %d are supported", version, oldest, newest)
	}
	return major, nil
}

// postmaster reads two lines of postmaster.pid, which are empty until written.
func (f folder) postmaster() (socketDir, status string) {
	const socketLine, statusLine = 4, 7
	text, _ := os.ReadFile(f.path("server", "data", "postmaster.pid"))
	var lines [statusLine + 1]string
	copy(lines[:], strings.Split(string(text), "\n"))
	return lines[socketLine], strings.TrimSpace(lines[statusLine])
}

// answers reports whether the server accepts connections, and where.
func (f folder) answers(ctx context.Context) (socketDir string, ready bool) {
	socketDir, err := filepath.EvalSymlinks(f.path("server", "run"))
	if err != nil {
		return "", false
	}
	// A killed server's file still says "ready", so first see that one listens.
	conn, err := new(net.Dialer).DialContext(ctx, "unix", filepath.Join(socketDir, socketName))
	if err != nil {
		return "", false
	}
	_ = conn.Close()
	_, status := f.postmaster()
	return socketDir, status == "ready"
}

// fitsSocket reports whether clients can name the socket in server/run: the
// kernel limits its path, and a comma would make it a list of hosts.
func (f folder) fitsSocket() bool {
	const limit = 103 // macOS; Linux allows 107
	path := f.path("server", "run", socketName)
	return len(path) <= limit && !strings.Contains(path, ",")
}

// logTail returns the end of the log, to explain a failure.
func (f folder) logTail() string {
	const size = 1500
	log, err := os.Open(f.path(logName))
	if err != nil {
		return err.Error()
	}
	defer log.Close()
	info, err := log.Stat()
	if err != nil {
		return err.Error()
	}
	tail := make([]byte, size)
	n, _ := log.ReadAt(tail, max(0, info.Size()-size))
	return strings.TrimSpace(string(tail[:n]))
}
