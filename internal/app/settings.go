package app

import (
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/httpapi"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/inventory"
	"github.com/holdfast/holdfast/internal/reconcile/matching"
	"github.com/holdfast/holdfast/internal/renewals"
	"github.com/holdfast/holdfast/internal/upstream"
)

// Settings is the settings file. docs/configuration.md explains each.
type Settings struct {
	Listen        string     `toml:"listen"`
	ConsoleListen string     `toml:"console_listen"`
	PublicURL     string     `toml:"public_url"`
	Sandbox       bool       `toml:"sandbox"`
	TimeZone      string     `toml:"time_zone"`
	LogLevel      slog.Level `toml:"log_level"`

	Database DatabaseSettings `toml:"database"`
	Limits   httpapi.Limits   `toml:"limits"`

	Reconcile ReconcileSettings `toml:"reconcile"`
	Renewals  renewals.Settings `toml:"renewals"`

	Inventory inventory.Settings `toml:"inventory"`
	Matching  matching.Settings  `toml:"matching"`

	Events events.Settings `toml:"events"`

	Suppliers map[string]upstream.Settings `toml:"suppliers"`
	Gateways  map[string]upstream.Settings `toml:"gateways"`
}

// DatabaseSettings is the [database] table.
type DatabaseSettings struct {
	Connections int `toml:"connections"`
}

// ReconcileSettings is the [reconcile] table.
type ReconcileSettings struct {
	Interval time.Duration `toml:"interval"`
}

// ParseSettings fills in the defaults that table leaves open, and checks the result.
func ParseSettings(table config.Table) (Settings, error) {
	settings := Settings{
		Listen:   "127.0.0.1:8080",
		TimeZone: "UTC",

		Events: events.DefaultSettings(),

		Database: DatabaseSettings{Connections: 12},
		Limits:   httpapi.DefaultLimits,

		Reconcile: ReconcileSettings{Interval: time.Second},
		Renewals:  renewals.Defaults(),

		Inventory: inventory.Defaults(), Matching: matching.Defaults(),
	}
	if err := table.Decode(&settings); err != nil {
		return Settings{}, err
	}
	settings.PublicURL = strings.TrimSuffix(settings.PublicURL, "/")
	return settings, settings.check()
}

func (s Settings) check() error {
	if _, _, err := net.SplitHostPort(s.Listen); err != nil {
		return errors.New(`listen: must be a host and port, like "127.0.0.1:8080"`)
	}
	if _, _, err := net.SplitHostPort(s.ConsoleListen); err != nil && s.ConsoleListen != "" {
		return errors.New(`console_listen: must be a host and port, like "127.0.0.1:8081"`)
	}
	if err := s.Events.Check(); err != nil {
		return err
	}
	if err := s.Renewals.Check(); err != nil {
		return err
	}
	if s.PublicURL != "" {
		if _, err := upstream.ParseBaseURL("public_url", s.PublicURL); err != nil {
			return err
		}
	}
	switch {
	case s.Database.Connections < 4 || s.Database.Connections > 1000:
		return errors.New("database.connections: must be from 4 to 1000")
	case s.Reconcile.Interval < time.Millisecond:
		return errors.New("reconcile.interval: must be at least 1ms")
	}
	if err := errors.Join(s.Limits.Check(), s.Inventory.Check(), s.Matching.Check()); err != nil {
		return err
	}
	_, err := s.Mode()
	return err
}

// Mode returns what these settings stamp into a database.
func (s Settings) Mode() (postgres.Mode, error) {
	zone, err := time.LoadLocation(s.TimeZone)
	if err != nil || s.TimeZone == "Local" || s.TimeZone == "" {
		return postgres.Mode{}, fmt.Errorf(`time_zone: %q is not a zone name like "UTC" or "Europe/Amsterdam"`, s.TimeZone)
	}
	return postgres.Mode{Sandbox: s.Sandbox, Zone: zone}, nil
}
