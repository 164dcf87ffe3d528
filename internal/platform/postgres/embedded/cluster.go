package embedded

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
)

// tuning suits a small server. It goes into a new cluster's postgresql.conf,
// where its owner may change it.
const tuning = `
max_connections = 200
shared_buffers = 256MB
max_wal_size = 2GB
min_wal_size = 1GB  # commits stall while a new segment is made, so reuse them
random_page_cost = 1.1
jit = off
log_checkpoints = off
log_error_verbosity = terse  # an error's detail quotes the row
`

// serverSocketDir is server/run as seen from the cluster. Being relative, it
// is short and does not pass through the folders above.
const serverSocketDir = "../run"

// cluster is the keeper's view of the folder's server directory.
type cluster struct {
	home    folder
	bin     string
	scratch bool

	root      *os.Root // keeps root from following the account's links elsewhere
	dir       *os.File
	running   *os.File
	account   *syscall.Credential // nil to stay who we are
	socketDir string              // set when it is outside the folder
}

func openCluster(home folder, bin string, scratch bool, running *os.File) (*cluster, error) {
	outer, err := os.OpenRoot(home.path())
	if err != nil {
		return nil, err
	}
	defer outer.Close()
	if err := outer.MkdirAll("server", 0o700); err != nil {
		return nil, err
	}
	root, err := outer.OpenRoot("server")
	if err != nil {
		return nil, err
	}
	dir, err := root.Open(".")
	if err != nil {
		return nil, err
	}
	account, err := accountFor(root)
	if err != nil {
		return nil, fmt.Errorf("give the data to an unprivileged user: %w", err)
	}
	return &cluster{home: home, bin: bin, scratch: scratch, root: root, dir: dir, running: running, account: account}, nil
}

func (c *cluster) close() {
	if c.socketDir != "" {
		_ = os.RemoveAll(c.socketDir)
		_ = c.root.Remove("run")
	}
}

// prepare makes the cluster if there is none, and clears what a crash left.
func (c *cluster) prepare() error {
	major, err := c.home.major()
	if err != nil {
		return err
	}
	if major == 0 {
		if err := c.create(); err != nil {
			return err
		}
	}
	// The running lock proves that a keeper's server is gone, though its process
	// id may be in use again. One that was started by hand is left to object.
	if socketDir, _ := c.home.postmaster(); socketDir == serverSocketDir {
		if err := c.root.Remove("data/postmaster.pid"); err != nil {
			return err
		}
	}
	return c.makeSocketDir()
}

// create builds the cluster aside, so that "data" is either whole or absent.
func (c *cluster) create() error {
	const draft = "data.new"
	if err := c.root.RemoveAll(draft); err != nil {
		return err
	}
	initdb := c.command(context.Background(), "initdb", draft, "--username="+superuser,
		"--auth-local=trust", "--auth-host=reject", "--data-checksums", "--no-instructions",
		"--encoding=UTF8", "--locale=C", "--lc-ctype="+unicodeLocale)
	if c.scratch {
		initdb.Args = append(initdb.Args, "--no-sync")
	}
	if err := initdb.Run(); err != nil {
		return fmt.Errorf("initdb: %w", err)
	}
	conf, err := c.root.OpenFile(draft+"/postgresql.conf", os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = conf.WriteString(tuning)
	if err := errors.Join(err, conf.Sync(), conf.Close()); err != nil {
		return err
	}
	if err := c.root.Rename(draft, "data"); err != nil {
		return err
	}
	return c.dir.Sync()
}

func (c *cluster) makeSocketDir() (err error) {
	if err := c.root.RemoveAll("run"); err != nil {
		return err
	}
	if c.home.fitsSocket() {
		if err := c.root.Mkdir("run", 0o700); err != nil {
			return err
		}
		return c.root.Lchown("run", c.uid(), -1)
	}
	// Not $TMPDIR, which may be as long as the folder or closed to the account.
	if c.socketDir, err = os.MkdirTemp("/tmp", "holdfast-socket-"); err != nil {
		return err
	}
	if err := os.Lchown(c.socketDir, c.uid(), -1); err != nil {
		return err
	}
	return c.root.Symlink(c.socketDir, "run")
}

func (c *cluster) uid() int {
	if c.account == nil {
		return os.Geteuid()
	}
	return int(c.account.Uid)
}

// server returns the postmaster, which shuts down when ctx ends. What keeps
// the data private and durable is set here, where no file can override it.
func (c *cluster) server(ctx context.Context) *exec.Cmd {
	durability, stop := []string{"--fsync=on"}, syscall.SIGINT
	if c.scratch {
		durability, stop = []string{"--fsync=off", "--full_page_writes=off", "--max_connections=500"}, syscall.SIGQUIT
	}
	server := c.command(ctx, "postgres", "data", append(durability, "--listen_addresses=", "--port="+port,
		"--unix_socket_directories="+serverSocketDir, "--unix_socket_permissions=0700")...)
	server.Cancel = func() error { return server.Process.Signal(stop) }
	return server
}

func (c *cluster) command(ctx context.Context, program, data string, args ...string) *exec.Cmd {
	const dirDescriptor = 3 // the first of ExtraFiles
	args = append([]string{"-D", filepath.Join(serverPath(c.home, dirDescriptor), data)}, args...)
	cmd := exec.CommandContext(ctx, filepath.Join(c.bin, program), args...) //nolint:gosec // an installed binary, with our own arguments
	cmd.Stderr = os.Stderr
	cmd.ExtraFiles = []*os.File{c.dir, c.running}
	cmd.SysProcAttr = childAttributes(c.account)
	return cmd
}

// environment keeps the program's secrets and PG* settings from the server.
func environment() []string {
	env := []string{"TZ=UTC"}
	for _, name := range []string{"PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"} {
		if value, set := os.LookupEnv(name); set {
			env = append(env, name+"="+value)
		}
	}
	return env
}
