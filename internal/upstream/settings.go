package upstream

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/fault"
)

// Settings is one [suppliers.NAME] or [gateways.NAME] table.
type Settings struct {
	Type        string        `toml:"type"`
	Timeout     time.Duration `toml:"timeout"`     // one step of an order
	Concurrency int           `toml:"concurrency"` // steps under way at once, per instance
	Rate        float64       `toml:"rate"`        // steps a second, per instance; zero for no limit
	Own         config.Table  `toml:",remain"`     // the rest, for the adapter to decode
}

// Setup is what an adapter is built from.
type Setup struct {
	Name    string
	Own     config.Table  // decode it into the adapter's own struct
	Timeout time.Duration // zero in Settings has become the Driver's default
	// Sandbox means that the adapter must refuse a live address or key: the
	// sandbox clock must not be able to spend real money.
	Sandbox bool
	// WebhookURL is where the upstream reaches us: the public_url setting and
	// /webhooks/NAME. It is empty if there is no public_url.
	WebhookURL string
	Clock      clock.Clock
}

// Driver builds one type of adapter. A is Supplier, or a payment gateway.
type Driver[A any] struct {
	// Defaults gives the Type, and the limits that suit this upstream.
	Defaults Settings
	// Open makes no call. Its errors begin with the name of the setting at fault.
	Open func(Setup) (A, error)
}

// Link is a configured upstream.
type Link[A any] struct {
	Name     string
	Adapter  A
	Settings Settings
}

// Suppliers is the configured suppliers, by name.
type Suppliers map[string]Link[Supplier]

// Find returns the named supplier, or a refusal.
func (s Suppliers) Find(name string) (Link[Supplier], error) {
	link, ok := s[name]
	if !ok {
		return link, fault.Refused("supplier_not_configured", "no supplier named %q is configured", name)
	}
	return link, nil
}

// Connect builds the adapter that settings ask for. setup brings what all
// adapters share.
func Connect[A any](drivers []Driver[A], settings Settings, setup Setup) (Link[A], error) {
	byType := map[string]Driver[A]{}
	for _, driver := range drivers {
		byType[driver.Defaults.Type] = driver
	}
	driver, known := byType[settings.Type]
	if !known {
		return Link[A]{}, fmt.Errorf("type: %q is not one of %s", settings.Type, strings.Join(slices.Sorted(maps.Keys(byType)), ", "))
	}
	err := errors.Join(
		orDefault("timeout", &settings.Timeout, driver.Defaults.Timeout),
		orDefault("concurrency", &settings.Concurrency, driver.Defaults.Concurrency),
		orDefault("rate", &settings.Rate, driver.Defaults.Rate))
	if err != nil {
		return Link[A]{}, err
	}
	setup.Own, setup.Timeout = settings.Own, settings.Timeout
	adapter, err := driver.Open(setup)
	return Link[A]{Name: setup.Name, Adapter: adapter, Settings: settings}, err
}

func orDefault[T time.Duration | int | float64](name string, value *T, standard T) error {
	if *value < 0 {
		return fmt.Errorf("%s: must not be negative", name)
	}
	if *value == 0 {
		*value = standard
	}
	return nil
}
