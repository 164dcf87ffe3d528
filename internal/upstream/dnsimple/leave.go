package dnsimple

import (
	"context"
	"net/http"

	"github.com/holdfast/holdfast/internal/upstream"
)

const memoLocked = "locked"

// transferOut unlocks the domain and has DNSimple email its auth code.
func (s *supplier) transferOut(ctx context.Context, req upstream.Request) (upstream.Result, error) {
	return codeEmailed(), s.command(ctx, http.MethodPost, s.registrar(req.Name, "authorize_transfer_out"))
}

func codeEmailed() upstream.Result {
	return upstream.Fulfilled.Because("auth_code_emailed", "the domain is unlocked, and DNSimple emails its auth code, which can take six hours")
}

// findTransferOut has only the lock to go by. A domain that was unlocked already
// shows nothing, so the request is made again, and at worst two emails are sent.
func (s *supplier) findTransferOut(ctx context.Context, req upstream.Request) (upstream.Result, error) {
	found, err := s.domain(ctx, req.Name)
	if err != nil || !found.held() {
		return gone(), err
	}
	now, err := s.lockMemo(ctx, req.Name)
	if req.Baseline != nil && req.Baseline.Memo == memoLocked && now != memoLocked {
		return codeEmailed(), err
	}
	return upstream.Absent.Because("", "the transfer lock has not been lifted since the order was placed"), err
}

func (s *supplier) lockMemo(ctx context.Context, name string) (string, error) {
	locked, err := s.lock(ctx, http.MethodGet, name)
	if locked {
		return memoLocked, nil
	}
	return "", err
}

// stopRenewal is for a domain that Holdfast did not buy, such as an imported
// one: any other has auto-renewal off already.
func (s *supplier) stopRenewal(ctx context.Context, req upstream.Request) (upstream.Result, error) {
	return upstream.Result{Outcome: upstream.Fulfilled}, s.command(ctx, http.MethodDelete, s.registrar(req.Name, "auto_renewal"))
}

func (s *supplier) findStopRenewal(ctx context.Context, req upstream.Request) (upstream.Result, error) {
	found, err := s.domain(ctx, req.Name)
	switch {
	case err != nil || !found.held():
		return gone(), err
	case found.AutoRenew:
		return upstream.Absent.Because("", "auto-renewal is still on"), nil
	}
	return found.result(upstream.Fulfilled), nil
}
