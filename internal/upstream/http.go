package upstream

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

// MaxReply is the most that is read of an upstream's reply.
const MaxReply = 16 << 20

// NewHTTPClient returns the client that every adapter calls with. It sends each
// write once, follows no redirect, starts nothing after its deadline, and lets
// FromError tell a request that never left from one that may have.
func NewHTTPClient(timeout time.Duration) *http.Client {
	return &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: sendOnce{timeout, &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			DialContext:         (&net.Dialer{Timeout: min(timeout/2, 10*time.Second)}).DialContext,
			TLSHandshakeTimeout: min(timeout/2, 10*time.Second),
			ForceAttemptHTTP2:   true,
			MaxIdleConnsPerHost: 1024,
			// Shorter than servers wait: a write into a connection that the other
			// side is just closing would put an order in doubt.
			IdleConnTimeout: 4 * time.Second,
		}},
	}
}

// sendOnce keeps the time limit itself: http.Client's would cost a goroutine for each call.
type sendOnce struct {
	timeout time.Duration
	next    http.RoundTripper
}

// replyBody ends its call's time limit when it is closed.
type replyBody struct {
	io.ReadCloser
	done context.CancelFunc
}

func (b replyBody) Close() error {
	defer b.done()
	return b.ReadCloser.Close()
}

// notSentError marks a request of which no byte left.
type notSentError struct{ error }

func (e notSentError) Unwrap() error { return e.error }

func (t sendOnce) RoundTrip(request *http.Request) (*http.Response, error) {
	// A process that was frozen can get here before its timers have fired.
	if deadline, ok := request.Context().Deadline(); ok && time.Until(deadline) <= 0 {
		return nil, notSentError{context.DeadlineExceeded}
	}
	var connected atomic.Bool
	ctx, done := context.WithTimeout(request.Context(), t.timeout)
	request = request.WithContext(httptrace.WithClientTrace(ctx, &httptrace.ClientTrace{
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	}))
	if request.Method != http.MethodGet {
		// When a reused connection breaks, net/http resends a request that has an
		// idempotency key, if it can rewind the body. So give it one that it cannot.
		request.GetBody = nil
		keyed := request.Header.Get("Idempotency-Key") != "" || request.Header.Get("X-Idempotency-Key") != ""
		if keyed && (request.Body == nil || request.Body == http.NoBody) {
			request.Body = io.NopCloser(strings.NewReader(""))
		}
	}
	response, err := t.next.RoundTrip(request)
	if err != nil {
		done()
		if !connected.Load() {
			err = notSentError{err}
		}
		return nil, err
	}
	response.Body = replyBody{http.MaxBytesReader(nil, response.Body, MaxReply), done}
	return response, nil
}

// FromError returns what a failed call shows: the result inside a CallError,
// Unavailable if the request never left, and otherwise Unknown.
func FromError(err error) Result {
	if failed, ok := errors.AsType[*CallError](err); ok {
		return failed.Result
	}
	if unsent, ok := errors.AsType[notSentError](err); ok {
		return Unavailable.Because(CodeUnreachable, "%v", unsent)
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return Unknown.Because("timeout", "no reply in time")
	}
	if failed, ok := errors.AsType[*url.Error](err); ok {
		return Unknown.Because("no_reply", "%v", failed.Err) // without the URL, which may hold a secret
	}
	return Unknown.Because("unreadable_reply", "%v", err)
}

// ParseBaseURL checks the setting that holds an upstream's address.
func ParseBaseURL(setting, text string) (*url.URL, error) {
	base, err := url.Parse(strings.TrimSuffix(text, "/"))
	if err != nil || base.Hostname() == "" || base.Scheme != "http" && base.Scheme != "https" ||
		base.User != nil || base.RawQuery != "" || base.Fragment != "" {
		return nil, fmt.Errorf("%s: must be an address like https://api.example.com", setting)
	}
	if base.Scheme == "http" && !IsLocal(base) {
		return nil, fmt.Errorf("%s: must use https unless it is on this machine or a private network, or credentials would travel in the clear", setting)
	}
	return base, nil
}

// IsLocal reports whether an address is on this machine or a private network,
// as a fake or a bridge is and no live upstream can be.
func IsLocal(address *url.URL) bool {
	host := strings.ToLower(address.Hostname())
	if ip, err := netip.ParseAddr(host); err == nil {
		return ip.IsLoopback() || ip.IsPrivate()
	}
	last := host[strings.LastIndex(host, ".")+1:]
	return last == host || last == "localhost" || last == "internal" || last == "local" || last == "test"
}
