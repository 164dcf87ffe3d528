// Package domains keeps what fulfilled orders have set on a domain: its
// registrant, name servers, attributes and lock. It is stored encrypted.
package domains

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/secrets"
	"github.com/holdfast/holdfast/internal/services"
	"github.com/holdfast/holdfast/internal/services/domains/internal/store"
)

// Setting names one part of a Domain.
type Setting string

// The settings.
const (
	Registrant   Setting = "registrant"
	NameServers  Setting = "name_servers"
	Attributes   Setting = "attributes"
	TransferLock Setting = "transfer_lock"
)

// In returns the settings that details give.
func In(details catalog.Details) []Setting {
	var given []Setting
	if details.Registrant != nil {
		given = append(given, Registrant)
	}
	if len(details.NameServers) > 0 {
		given = append(given, NameServers)
	}
	if len(details.Attributes) > 0 {
		given = append(given, Attributes)
	}
	if details.TransferLock != nil {
		given = append(given, TransferLock)
	}
	return given
}

// Domain is a domain's settings. One that no order has set is left out: it is
// whatever the supplier has. Its JSON is also the stored format.
type Domain struct {
	Service      id.Service        `json:"service_id"`
	Registrant   *catalog.Contact  `json:"registrant,omitempty"`
	NameServers  []string          `json:"name_servers,omitempty"`
	Attributes   map[string]string `json:"attributes,omitempty"`
	TransferLock *bool             `json:"transfer_lock,omitempty"`
	Unapplied    []Setting         `json:"unapplied,omitempty" doc:"What an order asked for and the supplier would not set. An update can set it."`
	LeavingSince time.Time         `json:"leaving_since,omitzero" doc:"When it was unlocked for a transfer out. Locking it again clears this."`
}

// Apply records settings that the supplier has taken.
func (d *Domain) Apply(details catalog.Details) {
	given := In(details)
	for _, setting := range given {
		switch setting {
		case Registrant:
			d.Registrant = details.Registrant
		case NameServers:
			d.NameServers = details.NameServers
		case Attributes:
			d.Attributes = details.Attributes
		case TransferLock:
			d.TransferLock = details.TransferLock
			if *d.TransferLock {
				d.LeavingSince = time.Time{}
			}
		}
	}
	d.Unapplied = slices.DeleteFunc(d.Unapplied, func(s Setting) bool { return slices.Contains(given, s) })
}

// Get returns the settings of one service, which must be a domain.
func Get(ctx context.Context, q postgres.Querier, box *secrets.Box, serviceID id.Service) (Domain, error) {
	service, err := services.Get(ctx, q, serviceID)
	if err != nil {
		return Domain{}, err
	}
	if err := service.Require(catalog.Domain); err != nil {
		return Domain{}, err
	}
	found, err := GetAll(ctx, q, box, []id.Service{serviceID})
	return found[serviceID], err
}

// GetAll returns a Domain for each of the services.
func GetAll(ctx context.Context, q postgres.Querier, box *secrets.Box, ids []id.Service) (map[id.Service]Domain, error) {
	found := make(map[id.Service]Domain, len(ids))
	for _, service := range ids {
		found[service] = Domain{Service: service}
	}
	rows, err := store.New(q).SettingsGet(ctx, id.Strings(ids))
	if err != nil {
		return nil, err
	}
	for _, row := range rows {
		plain, err := box.Open(string(row.ServiceID), row.Sealed)
		if err != nil {
			return nil, err
		}
		var domain Domain
		if err := json.Unmarshal(plain, &domain); err != nil {
			return nil, fmt.Errorf("decode the settings of %s: %w", row.ServiceID, err)
		}
		found[row.ServiceID] = domain
	}
	return found, nil
}

// Save writes the settings of services that this transaction has locked or made.
func Save(ctx context.Context, tx *postgres.Tx, box *secrets.Box, all map[id.Service]Domain) error {
	var rows store.SettingsPutParams
	for service, domain := range all {
		plain, err := json.Marshal(domain)
		if err != nil {
			return err
		}
		rows.ServiceIds = append(rows.ServiceIds, string(service))
		rows.Sealed = append(rows.Sealed, box.Seal(string(service), plain))
	}
	return store.New(tx).SettingsPut(ctx, rows)
}
