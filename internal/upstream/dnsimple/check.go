package dnsimple

import (
	"strings"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/upstream"
)

const (
	codeUnsupported = "not_supported"
	maxYears        = 10
)

// Check implements upstream.Supplier.
func (s *supplier) Check(req upstream.Request) error {
	if req.Kind != catalog.Domain {
		return fault.Refused(codeUnsupported, "DNSimple sells domains, not a %s", req.Kind)
	}
	if (req.Action.Acquires() || req.Action == catalog.Renew) && req.Period != catalog.Year {
		return fault.Refused(codeUnsupported, "DNSimple sells domains by the year, not by the %s", req.Period)
	}
	switch req.Action {
	case catalog.Purchase, catalog.Transfer:
		return checkAcquisition(req)
	case catalog.Renew:
		if req.Periods < 1 || req.Periods > maxYears {
			return fault.Invalid("periods", "a domain is renewed for 1 to %d years", maxYears)
		}
		return nil
	case catalog.Update:
		return checkUpdate(req.Details)
	case catalog.TransferOut, catalog.StopRenewal:
		return nil
	case catalog.Suspend, catalog.Resume:
		return fault.Refused(codeUnsupported, "DNSimple cannot suspend or resume a domain: it works until it expires")
	case catalog.Release:
		// Its delete route only drops the domain from the account, which would
		// leave it registered, resolving and beyond anyone's control.
		return fault.Refused(codeUnsupported, "DNSimple cannot delete a registration: cancel at the end of the period, and the domain will expire")
	default:
		return fault.Refused(codeUnsupported, "DNSimple has no such action as %s", req.Action)
	}
}

func checkAcquisition(req upstream.Request) error {
	switch {
	case req.Periods != 1:
		return fault.Invalid("periods", "DNSimple registers or transfers a domain for one year: order one, and renew it afterwards for the rest")
	case req.Details.Registrant == nil:
		return fault.Invalid("details.registrant", "is required: DNSimple needs the domain's legal holder")
	case needsAuthCode(req) && req.Details.AuthCode == "":
		return fault.Invalid("details.auth_code", "is required: the domain's present registrar gives it to the holder")
	}
	return checkRegistrant(req.Details.Registrant)
}

// needsAuthCode is true of a transfer in a generic TLD, where ICANN requires a
// code. Some countries do without, so theirs are left to DNSimple.
func needsAuthCode(req upstream.Request) bool {
	top := req.Name[strings.LastIndex(req.Name, ".")+1:]
	return req.Action == catalog.Transfer && len(top) > 2 && !strings.HasPrefix(top, "xn--")
}

func checkUpdate(details catalog.Details) error {
	switch {
	case details.Registrant != nil:
		return checkRegistrant(details.Registrant)
	case len(details.Attributes) > 0:
		return fault.Invalid("details.attributes", "DNSimple changes these only together with the registrant")
	case details.NameServers == nil && details.TransferLock == nil:
		return fault.Invalid("details", "needs a registrant, name_servers or transfer_lock")
	}
	return nil
}

func checkRegistrant(c *catalog.Contact) error {
	for _, field := range [][2]string{{"phone", c.Phone}, {"region", c.Region}, {"postal_code", c.PostalCode}} {
		if strings.TrimSpace(field[1]) == "" {
			return fault.Invalid("details.registrant."+field[0], "is required by DNSimple")
		}
	}
	if c.Organization != "" && strings.TrimSpace(c.JobTitle) == "" {
		return fault.Invalid("details.registrant.job_title", "is required by DNSimple when there is an organization")
	}
	return nil
}
