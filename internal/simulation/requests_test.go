package simulation

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"

	"github.com/tidwall/gjson"

	"github.com/holdfast/holdfast/internal/app/apptest"
)

const (
	answerLost  mishap = "API reply lost, and the request sent again later"
	sentTwice   mishap = "API request sent to both instances at once"
	maxAttempts        = 4
)

var requestMishaps = []odds[mishap]{{10, answerLost}, {4, sentTwice}}

// request is one intent of the storefront's or the operator's.
type request struct {
	intent
	by       counter
	path     string
	body     apptest.JSON
	attempts int
}

// send makes requests all at once, so that they share batches.
func (w *world) send(requests []request) {
	var posts []func()
	for _, r := range requests {
		r.attempts++
		d := w.fate.of("request", r.key, r.attempts)
		first := d.IntN(len(w.instances))
		mishap := w.suffer(d, requestMishaps)
		posts = append(posts, func() {
			status := w.post(w.instances[first], r)
			if mishap == answerLost || status == http.StatusServiceUnavailable || status == http.StatusConflict && r.attempts < maxAttempts {
				w.mu.Lock()
				defer w.mu.Unlock()
				w.retries = append(w.retries, r)
			}
		})
		if mishap == sentTwice {
			posts = append(posts, func() { w.post(w.instances[1-first], r) })
		}
	}
	together(posts...)
}

func (w *world) takeRetries() (due []request) {
	due, w.retries = w.retries, nil
	return due
}

// post makes one request. The model sees the reply, even if the caller does not.
func (w *world) post(to *instance, r request) (status int) {
	body, err := json.Marshal(r.body)
	w.expect(err)
	sent := httptest.NewRequestWithContext(w.T.Context(), http.MethodPost, r.path, bytes.NewReader(body))
	sent.Header.Set("Authorization", "Bearer "+w.Secret)
	sent.Header.Set("Idempotency-Key", r.key)
	reply := httptest.NewRecorder()
	to.api.ServeHTTP(reply, sent)
	w.tally.add(r.by, 1)

	switch answer := reply.Body.String(); reply.Code {
	case http.StatusOK, http.StatusCreated, http.StatusAccepted:
		w.model.accepted(r.intent, gjson.Get(answer, "id").String(), gjson.Get(answer, "total").String())
	case http.StatusPaymentRequired, http.StatusUnprocessableEntity:
		w.tally.add("refused: "+counter(gjson.Get(answer, "code").String()), 1)
	case http.StatusConflict, http.StatusServiceUnavailable:
	default:
		w.model.breach(productError, "POST %s %s got %d %s", r.path, body, reply.Code, answer)
	}
	return reply.Code
}
