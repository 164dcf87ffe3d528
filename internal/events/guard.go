package events

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"code.dny.dev/ssrf"

	"github.com/holdfast/holdfast/internal/platform/fault"
)

// Guard decides where a webhook may go: by HTTPS to public addresses, and by
// HTTP or HTTPS to the networks that the operator has named.
type Guard struct {
	Networks []netip.Prefix
	Loopback bool // in a sandbox
}

var publicOnly = ssrf.New()

// CheckAddress judges one address, for a URL's scheme.
func (g Guard) CheckAddress(scheme string, address netip.Addr) error {
	address = address.Unmap()
	switch {
	case g.Loopback && address.IsLoopback(), slices.ContainsFunc(g.Networks, func(p netip.Prefix) bool { return p.Contains(address) }):
		return nil
	case publicOnly.SafeAddr(address) != nil:
		return fmt.Errorf("%s is not a public address, nor in events.allow_networks", address)
	case scheme != "https":
		return errPlain
	}
	return nil
}

var errPlain = errors.New("must use https, unless it is in events.allow_networks")

const maxURL = 2000

// A last label that begins with a digit would be an address in disguise, like 0x7f.1.
var hostName = regexp.MustCompile(`^([a-z0-9_-]{1,63}\.)*[a-z][a-z0-9_-]{0,62}$`)

// CheckURL refuses a URL that could never be delivered to. It resolves nothing:
// a name is judged each time it is dialled. Its errors do not quote the URL,
// which may hold a token.
func (g Guard) CheckURL(text string) error {
	target, err := url.Parse(text)
	switch {
	case len(text) > maxURL:
		return fault.Invalid("url", "is longer than %d bytes", maxURL)
	case err != nil || target.Hostname() == "" || strings.Contains(text, " ") || target.Scheme != "https" && target.Scheme != "http":
		return fault.Invalid("url", "must be an address like https://shop.example.com/webhooks")
	case target.User != nil || target.Fragment != "":
		return fault.Invalid("url", "must have no user name, password or #fragment")
	}
	if port, err := strconv.ParseUint(target.Port(), 10, 16); target.Port() != "" && (err != nil || port == 0) {
		return fault.Invalid("url", "must have a port from 1 to 65535")
	}
	if err := g.checkHost(target.Scheme, strings.TrimSuffix(strings.ToLower(target.Hostname()), ".")); err != nil {
		return fault.Invalid("url", "%v", err)
	}
	return nil
}

func (g Guard) checkHost(scheme, host string) error {
	if strings.HasSuffix("."+host, ".localhost") {
		host = "127.0.0.1"
	}
	address, err := netip.ParseAddr(host)
	switch {
	case err == nil:
		return g.CheckAddress(scheme, address)
	case !hostName.MatchString(host):
		return errors.New("must have an IP address, or a host name in ASCII")
	case scheme != "https" && len(g.Networks) == 0:
		return errPlain
	}
	return nil
}

// transport judges each address as it is dialled, so a name cannot resolve one
// way when checked and another when used. It has no proxy, which would hide the address.
func (g Guard) transport(scheme string, timeout time.Duration) *http.Transport {
	dialer := &net.Dialer{Timeout: timeout, Control: func(_, address string, _ syscall.RawConn) error {
		dialled, err := netip.ParseAddrPort(address)
		if err != nil {
			return err
		}
		return g.CheckAddress(scheme, dialled.Addr())
	}}
	return &http.Transport{
		DialContext:            dialer.DialContext,
		TLSHandshakeTimeout:    timeout,
		MaxIdleConnsPerHost:    4 * maxConcurrency,
		IdleConnTimeout:        30 * time.Second,
		MaxResponseHeaderBytes: maxReply,
		DisableCompression:     true,
	}
}
