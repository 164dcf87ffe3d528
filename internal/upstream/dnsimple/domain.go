package dnsimple

import (
	"context"
	"iter"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	sdk "github.com/dnsimple/dnsimple-go/v9/dnsimple"

	"github.com/holdfast/holdfast/internal/upstream"
)

// domain is an entry in the account. A nil one is a name that has none.
type domain struct {
	ID           int64     `json:"id"`
	Name         string    `json:"name"`
	State        string    `json:"state"`
	RegistrantID int64     `json:"registrant_id"`
	AutoRenew    bool      `json:"auto_renew"`
	ExpiresAt    time.Time `json:"expires_at"`
}

// held reports whether the reseller has the registration. A hosted domain is
// only a name in the account: DNS alone, or an order that is open or cancelled.
func (d *domain) held() bool { return d != nil && d.State != "hosted" }

func (d *domain) check() error {
	switch {
	case !slices.Contains([]string{"hosted", "registered", "expired"}, d.State):
		return unknownState("domain", d.State).Err()
	case d.Name == "":
		return unreadable("the reply has a domain with no name")
	}
	return nil
}

// resource is identified by its name, as every route is, and as an imported service is.
func (d *domain) resource() upstream.Resource {
	name := strings.ToLower(d.Name)
	return upstream.Resource{ID: name, Name: name, Quantity: 1, ExpiresAt: d.ExpiresAt}
}

func (d *domain) result(outcome upstream.Outcome) upstream.Result {
	return upstream.Result{Outcome: outcome, Resource: new(d.resource())}
}

func unknownState(of, state string) upstream.Result {
	return upstream.Unknown.Because("unknown_state", "the %s is in the unknown state %.40q", of, state)
}

// domain reads a name's entry, which is nil if there is none.
func (s *supplier) domain(ctx context.Context, name string) (*domain, error) {
	found, err := get[domain](ctx, s, s.route("domains", name))
	switch {
	case err != nil && upstream.FromError(err).Code == codeNotFound:
		return nil, nil
	case err != nil:
		return nil, err
	case !strings.EqualFold(found.Name, name):
		return nil, unreadable("the reply is not about the domain")
	case found.held() && found.ExpiresAt.IsZero():
		return nil, unreadable("the domain has no expiry")
	}
	return &found, found.check()
}

// heldDomain is domain for an action that needs the registration.
func (s *supplier) heldDomain(ctx context.Context, name string) (*domain, error) {
	found, err := s.domain(ctx, name)
	if err == nil && !found.held() {
		err = upstream.Refused.Because(codeNotFound, "the domain is not registered in the DNSimple account").Err()
	}
	return found, err
}

// Resources implements upstream.Inventory. An expired domain is listed for as
// long as DNSimple keeps it, since it can still be renewed.
func (s *supplier) Resources(ctx context.Context) iter.Seq2[upstream.Resource, error] {
	return func(yield func(upstream.Resource, error) bool) {
		// By id, so that a domain bought meanwhile joins the end and moves no other.
		for entry, err := range list[domain](ctx, s, forListings, s.route("domains"), url.Values{"sort": {"id:asc"}}) {
			if err == nil {
				err = entry.check()
			}
			if err != nil {
				yield(upstream.Resource{}, err)
				return
			}
			listed := entry.resource()
			listed.AutoRenews = entry.AutoRenew
			if entry.held() && !yield(listed, nil) {
				return
			}
		}
	}
}

// disableAutoRenewal stops DNSimple from spending outside the wallet.
func (s *supplier) disableAutoRenewal(ctx context.Context, d *domain) error {
	if !d.AutoRenew {
		return nil
	}
	return s.command(ctx, http.MethodDelete, s.registrar(d.Name, "auto_renewal"))
}

// setNameServers does nothing if none are asked for.
func (s *supplier) setNameServers(ctx context.Context, name string, hosts []string) error {
	if hosts == nil {
		return nil
	}
	set, err := call[sdk.Delegation](ctx, s, http.MethodPut, s.registrar(name, "delegation"), hosts)
	if err == nil && !sameHosts(set, hosts) {
		return upstream.Refused.Because(upstream.CodeInvalidRequest, "DNSimple kept other name servers than those asked for").Err()
	}
	return err
}

func sameHosts(reported, wanted []string) bool {
	var hosts []string
	for _, host := range reported {
		hosts = append(hosts, strings.ToLower(strings.TrimSuffix(host, ".")))
	}
	slices.Sort(hosts)
	return slices.Equal(hosts, slices.Sorted(slices.Values(wanted)))
}

// lock reads or writes the transfer lock, by method, and returns how it stands.
func (s *supplier) lock(ctx context.Context, method, name string) (bool, error) {
	reply, err := call[struct {
		Enabled *bool `json:"enabled"`
	}](ctx, s, method, s.registrar(name, "transfer_lock"), nil)
	if err != nil {
		return false, err
	}
	if reply.Enabled == nil {
		return false, unreadable("the reply does not say whether the domain is locked")
	}
	return *reply.Enabled, nil
}

// setLock does nothing if neither state is asked for.
func (s *supplier) setLock(ctx context.Context, name string, wanted *bool) error {
	if wanted == nil {
		return nil
	}
	method := http.MethodDelete
	if *wanted {
		method = http.MethodPost
	}
	locked, err := s.lock(ctx, method, name)
	if err == nil && locked != *wanted {
		return upstream.Refused.Because(upstream.CodeInvalidRequest, "DNSimple left the transfer lock as it was").Err()
	}
	return err
}
