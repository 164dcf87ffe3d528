package app

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/upstream/dnsimple"
	"github.com/holdfast/holdfast/internal/upstream/generic"
	"github.com/holdfast/holdfast/internal/upstream/google"
	"github.com/holdfast/holdfast/internal/upstream/twilio"
)

// A new type of supplier is its own package and one line here.
var supplierDrivers = []upstream.Driver[upstream.Supplier]{
	generic.Driver,
	dnsimple.Driver,
	twilio.Driver,
	google.Driver,
}

// ConnectSuppliers builds the configured suppliers' adapters. It makes no call.
func ConnectSuppliers(settings Settings, wall clock.Clock) (upstream.Suppliers, error) {
	return connect("suppliers", supplierDrivers, settings.Suppliers, settings, wall)
}

// An upstream's name is part of its webhook address.
var upstreamName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,39}$`)

func connect[A any](section string, drivers []upstream.Driver[A], tables map[string]upstream.Settings, settings Settings, wall clock.Clock) (map[string]upstream.Link[A], error) {
	links := map[string]upstream.Link[A]{}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		if !upstreamName.MatchString(name) {
			return nil, fmt.Errorf("%s.%s: a name is 1 to 40 letters, digits, hyphens or underscores", section, name)
		}
		setup := upstream.Setup{Name: name, Sandbox: settings.Sandbox, Clock: wall}
		if settings.PublicURL != "" {
			setup.WebhookURL = settings.PublicURL + "/webhooks/" + name
		}
		link, err := upstream.Connect(drivers, tables[name], setup)
		if err != nil {
			return nil, fmt.Errorf("%s.%s.%w", section, name, err)
		}
		links[name] = link
	}
	return links, nil
}
