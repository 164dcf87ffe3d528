package events

import (
	"context"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/holdfast/holdfast/internal/events/internal/store"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// The pause between looks for work grows from the first to the second. Polling
// keeps NOTIFY, which serialises commits, off the order path.
const (
	busyPause = 50 * time.Millisecond
	idlePause = 250 * time.Millisecond
)

// Sender delivers events to the endpoints. Any number of instances may run one.
type Sender struct {
	db         *postgres.DB
	endpoints  *Endpoints
	timeout    time.Duration
	transports map[string]*http.Transport // by URL scheme
	log        *slog.Logger

	lanes   map[string]*lane
	running sync.WaitGroup
}

// NewSender returns a Sender whose calls each take at most timeout.
func NewSender(db *postgres.DB, endpoints *Endpoints, timeout time.Duration, log *slog.Logger) *Sender {
	return &Sender{
		db: db, endpoints: endpoints, timeout: timeout, log: log, lanes: map[string]*lane{},
		transports: map[string]*http.Transport{
			"http": endpoints.Guard.transport("http", timeout), "https": endpoints.Guard.transport("https", timeout),
		},
	}
}

// Run delivers until ctx ends, and then lets the calls under way finish.
func (s *Sender) Run(ctx context.Context) {
	defer s.finish()
	for fruitless := 0; ctx.Err() == nil; fruitless++ {
		started, err := s.start(ctx)
		if started > 0 {
			fruitless = 0
		}
		pause := clock.Backoff(busyPause, idlePause, fruitless)
		if err != nil && ctx.Err() == nil {
			s.log.Error("cannot look for events to deliver", "error", err)
			pause = restPause
		}
		select {
		case <-ctx.Done():
		case <-time.After(pause):
		}
	}
}

// Flush delivers what is due now, and returns when the outcomes are recorded.
// It stands in for Run where the caller moves the clock.
func (s *Sender) Flush(ctx context.Context) error {
	for {
		started, err := s.start(ctx)
		s.finish()
		if err != nil || started == 0 {
			return err
		}
	}
}

// start sets each idle lane going that has work, and returns how many that was.
func (s *Sender) start(ctx context.Context) (started int, err error) {
	now := s.db.Clock.Now()
	if err := place(ctx, s.db, now); err != nil {
		return 0, err
	}
	endpoints, err := store.New(s.db).EndpointsWithWork(ctx, now)
	for _, endpointID := range endpoints {
		l := s.lanes[endpointID]
		if l == nil {
			l = newLane(s, EndpointID(endpointID))
			s.lanes[endpointID] = l
		}
		if l.claiming.TryLock() {
			if now.Before(l.restUntil) {
				l.claiming.Unlock()
				continue
			}
			started++
			s.running.Go(func() {
				defer l.claiming.Unlock()
				l.run(ctx)
			})
		}
	}
	return started, err
}

func (s *Sender) finish() {
	s.running.Wait()
	for _, transport := range s.transports {
		transport.CloseIdleConnections()
	}
}
