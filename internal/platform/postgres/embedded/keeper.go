package embedded

import (
	"context"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"runtime"
	"strconv"
	"syscall"
	"time"
)

// keeperName is the program name under which this executable is a keeper. Its
// arguments are the folder, the binaries' directory and whether it is scratch.
const keeperName = "holdfast-postgres-keeper"

// Any program that links this package can be its own keeper, a test included.
// Running in init also keeps it on the main thread, whose end is what Linux
// takes for the death of a parent.
func init() { //nolint:gochecknoinits // must run instead of main
	if len(os.Args) != 4 || os.Args[0] != keeperName {
		return
	}
	log.SetPrefix("keeper: ")
	if err := keep(folder(os.Args[1]), os.Args[2], os.Args[3] == "true"); err != nil {
		log.Fatal(err)
	}
	syscall.Exit(0) // os.Exit lingers for a second under the race detector
}

// startKeeper starts one unless the folder is running already, in which case
// the channel is nil. Otherwise it reports the keeper's end.
func startKeeper(ctx context.Context, home folder, scratch bool) (<-chan error, error) {
	running, err := openLock(home, runningLock)
	if err != nil {
		return nil, err
	}
	defer running.Close() // without unlocking: the keeper inherits the lock
	if free, err := running.try(syscall.LOCK_EX); !free {
		return nil, err
	}
	major, err := home.major()
	if err != nil {
		return nil, err
	}
	bin, err := binaries(ctx, major)
	if err != nil {
		return nil, err
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	output, err := home.open(logName, os.O_WRONLY|os.O_APPEND)
	if err != nil {
		return nil, err
	}
	defer output.Close()

	keeper := &exec.Cmd{
		Path:       self,
		Args:       []string{keeperName, home.path(), bin, strconv.FormatBool(scratch)},
		Env:        environment(),
		Dir:        "/",
		Stdout:     output,
		Stderr:     output,
		ExtraFiles: []*os.File{running.File},
		// Ctrl-C must leave the database up while the program finishes its work.
		SysProcAttr: &syscall.SysProcAttr{Setsid: true},
	}
	if err := keeper.Start(); err != nil {
		return nil, err
	}
	died := make(chan error, 1)
	go func() {
		_ = keeper.Wait()
		died <- fmt.Errorf("it exited, and %s ends:\n%s", home.path(logName), home.logTail())
	}()
	return died, nil
}

// keep runs the folder's server for as long as the folder has users.
func keep(home folder, bin string, scratch bool) error {
	// A service manager signals all its processes at once. The users go first.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)

	users, err := openLock(home, usersLock)
	if err != nil {
		return err
	}
	defer runtime.KeepAlive(users) // held until the process exits
	inUse, unused := context.WithCancel(context.Background())
	go func() {
		defer unused()
		for errors.Is(users.flock(syscall.LOCK_EX), syscall.EINTR) {
			continue
		}
	}()

	pg, err := openCluster(home, bin, scratch, os.NewFile(3, runningLock))
	if err != nil {
		return err
	}
	defer pg.close()
	if err := pg.prepare(); err != nil {
		return err
	}
	if err := supervise(inUse, pg); err != nil || !scratch {
		return err
	}
	return os.RemoveAll(filepath.Dir(home.path()))
}

// supervise runs the server until ctx ends. One that has worked is started
// again whenever it dies; one that never has is an error.
func supervise(ctx context.Context, pg *cluster) error {
	worked := false
	for ctx.Err() == nil {
		server := pg.server(ctx)
		if err := server.Start(); errors.Is(err, context.Canceled) {
			break
		} else if err != nil {
			return err
		}
		alive, exited := context.WithCancel(context.Background())
		go func() {
			defer exited()
			_ = server.Wait()
		}()
		_ = poll(alive, func() (bool, error) {
			if !worked {
				_, worked = pg.home.answers(alive)
			}
			return worked, nil
		})
		<-alive.Done()
		if ctx.Err() != nil {
			break
		}
		if !worked {
			return fmt.Errorf("postgres did not start: %s", server.ProcessState)
		}
		log.Printf("postgres ended (%s) while in use; starting it again", server.ProcessState)
		select {
		case <-ctx.Done():
		case <-time.After(500 * time.Millisecond):
		}
	}
	return nil //nolint:nilerr // being told to stop is no failure
}
