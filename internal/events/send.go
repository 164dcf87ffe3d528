package events

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"time"

	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// The status decides. The rest of a reply is read only within these limits.
const (
	maxReply    = 32 << 10
	keptReply   = 1000
	replyWithin = time.Second
)

// send makes one attempt. It holds no database connection.
func (s *Sender) send(ctx context.Context, to target, p parcel) outcome {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	attempt := &DeliveryAttempt{At: s.db.Clock.Now()}
	o := outcome{parcel: p, attempt: attempt}

	response, err := s.post(ctx, to, p.event, attempt.At)
	attempt.Milliseconds = s.db.Clock.Now().Sub(attempt.At).Milliseconds()
	if err != nil {
		attempt.Error = postgres.Text(err.Error(), keptReply)
		if errors.Is(err, context.DeadlineExceeded) {
			attempt.Error = "no reply within " + s.timeout.String()
		}
		return o
	}
	defer response.Body.Close()
	defer time.AfterFunc(replyWithin, cancel).Stop()
	reply, _ := io.ReadAll(io.LimitReader(response.Body, maxReply))
	if attempt.Status = response.StatusCode; !attempt.succeeded() {
		if !p.event.sealed() { // a reply may quote the event, and attempts are stored in the clear
			attempt.Response = postgres.Text(string(reply), keptReply)
		}
		o.retryAfter = clock.RetryAfter(response.Header, s.db.Clock.Now())
	}
	return o
}

// post calls the transport itself, which follows no redirect and leaves the URL out of its errors.
func (s *Sender) post(ctx context.Context, to target, event Event, now time.Time) (*http.Response, error) {
	event, err := event.opened(s.endpoints.Box)
	if err != nil {
		return nil, err
	}
	body, err := json.Marshal(event)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, to.url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "Holdfast")
	// Not sent. It lets net/http try again when an idle connection turns out to be closed.
	request.Header["Idempotency-Key"] = nil
	if err := to.keys.Sign(request.Header, string(event.ID), now, body); err != nil {
		return nil, err
	}
	return s.transports[request.URL.Scheme].RoundTrip(request)
}
