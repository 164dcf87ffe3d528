package embedded

import (
	"context"
	"errors"
	"os"
	"syscall"
	"time"
)

// The kernel drops a file lock when its holder dies, so none is ever stale.
const (
	// gateLock makes Open and Close take turns.
	gateLock = "gate.lock"
	// usersLock is shared by every open Server. The keeper waits to have it
	// alone, and holds it while the server stops so that nobody attaches then.
	usersLock = "users.lock"
	// runningLock is held by the keeper and inherited by every PostgreSQL
	// process, so it is free only when all of them are gone.
	runningLock = "running.lock"
)

type lock struct{ *os.File }

type locks struct{ gate, users, running lock }

func openLock(home folder, name string) (lock, error) {
	file, err := home.open(name, os.O_RDWR)
	return lock{file}, err
}

func openLocks(home folder) (*locks, error) {
	gate, gateErr := openLock(home, gateLock)
	users, usersErr := openLock(home, usersLock)
	running, runningErr := openLock(home, runningLock)
	all := &locks{gate, users, running}
	if err := errors.Join(gateErr, usersErr, runningErr); err != nil {
		all.close()
		return nil, err
	}
	return all, nil
}

func (all *locks) close() {
	for _, each := range []lock{all.running, all.users, all.gate} {
		each.unlock()
		_ = each.Close()
	}
}

func (l lock) flock(how int) error {
	return syscall.Flock(int(l.Fd()), how)
}

func (l lock) try(how int) (bool, error) {
	err := l.flock(how | syscall.LOCK_NB)
	if errors.Is(err, syscall.EWOULDBLOCK) {
		return false, nil
	}
	return err == nil, os.NewSyscallError("flock", err)
}

func (l lock) wait(ctx context.Context, how int) error {
	return poll(ctx, func() (bool, error) { return l.try(how) })
}

func (l lock) unlock() { _ = l.flock(syscall.LOCK_UN) }

func poll(ctx context.Context, done func() (bool, error)) error {
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
}
