// Package embedded runs a private PostgreSQL server in a folder.
//
// Any number of processes may have a folder open, and its server runs until
// the last of them closes it or dies. So the server is the child of none of
// them, but of a keeper: a second copy of this program that waits for the
// folder to fall out of use.
//
// The server listens only on a Unix socket, in a directory closed to other users.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"
	"syscall"
	"time"
)

const (
	superuser = "holdfast"

	startLimit = 10 * time.Minute // a start may have a crash to recover from
	stopLimit  = 2 * time.Minute
)

// Server is one hold on a folder's running server. Keep it until Close: the
// hold ends if it is garbage collected.
type Server struct {
	url   string
	locks *locks
	close func() error
}

// Open returns once the server in dir accepts connections. It creates the
// folder and starts the server, unless that is already done.
func Open(ctx context.Context, dir string) (*Server, error) {
	server, err := open(ctx, dir, false)
	if err != nil {
		return nil, fmt.Errorf("embedded PostgreSQL in %q: %w", dir, err)
	}
	return server, nil
}

// OpenScratch starts a server for tests. It never syncs to disk, and its
// folder is removed when it stops.
func OpenScratch(ctx context.Context) (*Server, error) {
	dir, err := os.MkdirTemp("", "holdfast-scratch-")
	if err != nil {
		return nil, err
	}
	server, err := open(ctx, dir, true)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("scratch PostgreSQL: %w", err), os.RemoveAll(dir))
	}
	return server, nil
}

// URL is the superuser's connection string, for pgx and libpq alike.
func (s *Server) URL() string { return s.url }

// Close gives up this hold. If it was the last, Close waits for the server to stop.
func (s *Server) Close() error { return s.close() }

func open(ctx context.Context, dir string, scratch bool) (*Server, error) {
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()

	home, err := makeFolder(dir)
	if err != nil {
		return nil, err
	}
	held, err := openLocks(home)
	if err != nil {
		return nil, err
	}
	if err := held.gate.wait(ctx, syscall.LOCK_EX); err != nil {
		held.close()
		return nil, fmt.Errorf("wait for another command to start the server: %w", err)
	}
	server := &Server{locks: held}
	server.close = sync.OnceValue(server.release)
	socketDir, err := server.reach(ctx, home, scratch)
	if err != nil {
		return nil, errors.Join(err, server.Close())
	}
	held.gate.unlock()

	host := strings.ReplaceAll(url.QueryEscape(socketDir), "+", "%20") // libpq reads + as itself
	server.url = "postgres://" + superuser + "@/postgres?host=" + host + "&port=" + port + "&sslmode=disable"
	return server, nil
}

// reach becomes a user of the folder, starts a keeper if it has none, and
// returns the socket's directory once the server answers.
func (s *Server) reach(ctx context.Context, home folder, scratch bool) (string, error) {
	if err := s.locks.users.wait(ctx, syscall.LOCK_SH); err != nil {
		return "", fmt.Errorf("wait for the last server to stop: %w", err)
	}
	var (
		socketDir  string
		keeperDied <-chan error
	)
	err := poll(ctx, func() (ready bool, err error) {
		if keeperDied == nil {
			if keeperDied, err = startKeeper(ctx, home, scratch); err != nil {
				return false, err
			}
		}
		select {
		case err := <-keeperDied:
			return false, err
		default:
			socketDir, ready = home.answers(ctx)
			return ready, nil
		}
	})
	if err != nil {
		return "", fmt.Errorf("start the server: %w", err)
	}
	return socketDir, nil
}

func (s *Server) release() error {
	defer s.locks.close()
	ctx, cancel := context.WithTimeout(context.Background(), stopLimit)
	defer cancel()

	if err := s.locks.gate.wait(ctx, syscall.LOCK_EX); err != nil {
		return fmt.Errorf("close embedded PostgreSQL: %w", err)
	}
	if last, err := s.locks.users.try(syscall.LOCK_EX); !last {
		return err
	}
	s.locks.users.unlock()
	if err := s.locks.running.wait(ctx, syscall.LOCK_EX); err != nil {
		return fmt.Errorf("wait for embedded PostgreSQL to stop: %w", err)
	}
	return nil
}
