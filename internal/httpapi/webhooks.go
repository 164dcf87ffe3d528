package httpapi

import (
	"io"
	"net/http"

	"github.com/go-chi/chi/v5"

	"github.com/holdfast/holdfast/internal/upstream"
)

// receiveWebhook answers exactly 200, which is the one status that every upstream takes as received.
func (s *server) receiveWebhook(w http.ResponseWriter, r *http.Request) {
	body, err := readBody(w, r)
	if err != nil {
		s.fail(w, r, err)
		return
	}
	acknowledgement, err := s.Receiver.Receive(r.Context(), chi.URLParam(r, "upstream"), upstream.Inbound{
		Path: chi.URLParam(r, "*"), RawQuery: r.URL.RawQuery, Header: r.Header, Body: body,
	})
	if err != nil {
		s.fail(w, r, err)
		return
	}
	if acknowledgement.ContentType != "" {
		w.Header().Set("Content-Type", acknowledgement.ContentType)
	}
	w.WriteHeader(http.StatusOK)
	_, _ = io.WriteString(w, acknowledgement.Body)
}
