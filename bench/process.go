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

	"github.com/prometheus/procfs"
)

// server is a program that is running, and ready.
type server struct {
	process *exec.Cmd
	ready   time.Duration // from start until /readyz answered
}

// start runs a program until its /readyz answers.
func (l *lab) start(ctx context.Context, command *exec.Cmd, client *storefront) (server, error) {
	log, err := os.Create(filepath.Join(l.dir, "serve.log"))
	if err != nil {
		return server{}, err
	}
	defer log.Close()
	command.Stderr = log
	s, start := server{process: command}, time.Now()
	if err := command.Start(); err != nil {
		return server{}, err
	}
	for ; time.Since(start) < 20*time.Second && ctx.Err() == nil; time.Sleep(2 * time.Millisecond) {
		if _, err = client.call(ctx, http.MethodGet, "/readyz", ""); err == nil {
			s.ready = time.Since(start)
			return s, nil
		}
	}
	s.stop()
	complaints, _ := os.ReadFile(log.Name())
	return server{}, errors.Join(err, fmt.Errorf("%s did not become ready: %s", command, complaints))
}

func (s server) stop() {
	_ = s.process.Process.Signal(syscall.SIGTERM)
	_ = s.process.Wait()
}

// usage is what a process has taken so far.
type usage struct {
	memory, peak float64 // resident megabytes
	processor    float64 // seconds
}

func (s server) usage() (usage, error) { return usageOf(s.process.Process.Pid) }

func usageOf(pid int) (usage, error) {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return usage{}, err
	}
	status, err := process.NewStatus()
	if err != nil {
		return usage{}, err
	}
	stat, err := process.Stat()
	return usage{float64(status.VmRSS) / megabyte, float64(status.VmHWM) / megabyte, stat.CPUTime()}, err
}

// showPeak prints the most memory that the server has held, beside a target.
func (s server) showPeak(target float64) error {
	used, err := s.usage()
	if err == nil {
		atMost("the server's peak memory", used.peak, target, "MB")
	}
	return err
}

// measure runs a program to its end, and returns its time and peak megabytes. It
// reads the peak while the program runs, as the one that Linux gives afterwards
// includes this process's own.
func measure(command *exec.Cmd) (took time.Duration, peak float64, err error) {
	var complaints strings.Builder
	command.Stderr = &complaints
	start := time.Now()
	if err := command.Start(); err != nil {
		return 0, 0, err
	}
	stop := every(10*time.Millisecond, func() {
		if used, err := usageOf(command.Process.Pid); err == nil {
			peak = max(peak, used.peak)
		}
	})
	if err = command.Wait(); err != nil {
		err = fmt.Errorf("%s: %w: %s", command, err, &complaints)
	}
	took = time.Since(start)
	stop()
	return took, peak, err
}

// every repeats work in the background. Once stop has returned, work is not running.
func every(interval time.Duration, work func()) (stop func()) {
	ticker, stopped := time.NewTicker(interval), make(chan struct{})
	go func() {
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				work()
			case <-stopped:
				return
			}
		}
	}()
	return func() { stopped <- struct{}{} }
}

func freeAddress() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	defer listener.Close()
	return listener.Addr().String(), nil
}
