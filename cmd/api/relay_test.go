package main

import (
	"bytes"
	"io"
	"net"
	"net/url"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"
)

// relay stands between one instance and PostgreSQL, and can meddle with a COMMIT.
type relay struct {
	url    string // of the database, through the relay
	target atomic.Pointer[pgconn.Config]
	trap   atomic.Pointer[trap]
	closed atomic.Bool // it takes no new connection
	silent atomic.Bool // it swallows everything, as a dead network does
}

// trap waits for the COMMIT of a transaction that has sent its marker.
type trap struct {
	marker []byte
	meddle func(commit func()) (keepConnection bool)
	mute   bool // the reply never arrives
	sprung chan struct{}
}

func newRelay(t *testing.T, database string) *relay {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	r := &relay{}
	target := r.aim(t, database)
	r.url = (&url.URL{
		Scheme: "postgres", User: url.UserPassword(target.User, target.Password), Host: listener.Addr().String(), Path: target.Database, RawQuery: "sslmode=disable",
	}).String()
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.carry(client)
		}
	}()
	return r
}

func (r *relay) aim(t *testing.T, database string) *pgconn.Config {
	target, err := pgconn.ParseConfig(database)
	require.NoError(t, err)
	r.target.Store(target)
	return target
}

// set returns a channel that is closed once the trap has been sprung.
func (r *relay) set(marker string, mute bool, meddle func(commit func()) bool) <-chan struct{} {
	next := &trap{marker: []byte(marker), mute: mute, meddle: meddle, sprung: make(chan struct{})}
	r.trap.Store(next)
	return next.sprung
}

func (r *relay) carry(client net.Conn) {
	defer client.Close()
	if r.closed.Load() {
		return
	}
	target := r.target.Load()
	network, address := pgconn.NetworkAddress(target.Host, target.Port)
	server, err := net.Dial(network, address)
	if err != nil {
		return
	}
	defer server.Close()
	var muted atomic.Bool
	answered := make(chan struct{})
	go func() {
		defer close(answered)
		defer client.Close()
		pump(server, func(reply []byte) bool { return !muted.Load() && pass(client, reply) })
	}()

	var marked *trap
	pump(client, func(sent []byte) bool {
		if r.silent.Load() {
			return true
		}
		if waiting := r.trap.Load(); waiting != nil && bytes.Contains(sent, waiting.marker) {
			marked = waiting
		}
		if !bytes.HasSuffix(sent, []byte("commit\x00")) {
			return pass(server, sent)
		}
		caught := marked
		if marked = nil; caught == nil || !r.trap.CompareAndSwap(caught, nil) {
			return pass(server, sent)
		}
		defer close(caught.sprung)
		muted.Store(caught.mute)
		return caught.meddle(func() {
			if pass(server, sent) && caught.mute {
				<-answered // so it has surely committed
			}
		})
	})
}

func pump(from io.Reader, take func([]byte) bool) {
	for buffer := make([]byte, 64<<10); ; {
		if n, err := from.Read(buffer); err != nil || !take(buffer[:n]) {
			return
		}
	}
}

func pass(to io.Writer, data []byte) bool {
	_, err := to.Write(data)
	return err == nil
}
