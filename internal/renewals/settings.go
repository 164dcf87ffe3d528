package renewals

import "fmt"

// Settings is the [renewals] table. docs/services.md explains each.
type Settings struct {
	DomainLeadDays    int `toml:"domain_lead_days"`
	WarningDays       int `toml:"warning_days"`
	GraceDays         int `toml:"grace_days"`
	ReleaseAfterDays  int `toml:"release_after_days"` // zero for never
	ExpiredDomainDays int `toml:"expired_domain_days"`
}

// Defaults returns the settings that apply unless others are given.
func Defaults() Settings {
	return Settings{DomainLeadDays: 14, WarningDays: 7, GraceDays: 7, ExpiredDomainDays: 45}
}

// Check names the first setting that is out of range.
func (s Settings) Check() error {
	for _, setting := range []struct {
		name               string
		value, least, most int
	}{
		{"domain_lead_days", s.DomainLeadDays, 1, 90},
		{"warning_days", s.WarningDays, 1, 21},
		{"grace_days", s.GraceDays, 1, 90},
		{"release_after_days", s.ReleaseAfterDays, 0, 365},
		{"expired_domain_days", s.ExpiredDomainDays, 1, 365},
	} {
		if setting.value < setting.least || setting.value > setting.most {
			return fmt.Errorf("renewals.%s: must be from %d to %d", setting.name, setting.least, setting.most)
		}
	}
	return nil
}
