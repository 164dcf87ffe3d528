package events

import (
	"errors"
	"net/netip"
	"time"
)

// Settings is the [events] table.
type Settings struct {
	Retention     time.Duration  `toml:"retention"`
	Timeout       time.Duration  `toml:"timeout"`
	AllowNetworks []netip.Prefix `toml:"allow_networks"`
}

// DefaultSettings returns the settings that an empty table gives.
func DefaultSettings() Settings {
	return Settings{Retention: 90 * day, Timeout: 15 * time.Second}
}

// Check names the first setting that is out of range.
func (s Settings) Check() error {
	switch {
	case s.Retention < 10*day:
		return errors.New(`events.retention: must be at least "240h", so that an event outlasts its retries`)
	case s.Timeout < time.Millisecond || s.Timeout > 30*time.Second:
		return errors.New("events.timeout: must be from 1ms to 30s")
	}
	return nil
}
