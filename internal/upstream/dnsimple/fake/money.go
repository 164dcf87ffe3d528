package fake

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"
)

const ordinaryCents = 1450

func dollars(cents int) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }

func (s *Server) yearly(name string) int { return cmp.Or(s.premium[name], ordinaryCents) }

func (s *Server) tldOf(name string) (TLD, *reply) {
	_, suffix, _ := strings.Cut(name, ".")
	tld, sold := s.tlds[suffix]
	if !sold {
		return tld, new(failure(http.StatusBadRequest, "TLD .%s is not supported", strings.ToUpper(suffix)))
	}
	return tld, nil
}

func (s *Server) withTLD(show func(string, TLD) any) handler {
	return func(r *http.Request) reply {
		tld, sold := s.tlds[r.PathValue("tld")]
		if !sold {
			return failure(http.StatusNotFound, "TLD `%s` not found", r.PathValue("tld"))
		}
		return data(http.StatusOK, show(r.PathValue("tld"), tld))
	}
}

func showTLD(name string, tld TLD) any {
	return object{
		"tld": name, "minimum_registration": tld.MinimumYears, "auto_renew_only": tld.AutoRenewOnly, "idn": true,
		"registration_enabled": true, "renewal_enabled": true, "transfer_enabled": true, "trustee_service_required": tld.TrusteeRequired,
	}
}

func showAttributes(_ string, tld TLD) any {
	if tld.Attribute == "" {
		return []object{}
	}
	return []object{{"name": tld.Attribute, "required": true, "options": []object{}}}
}

func (s *Server) available(name string) bool {
	_, taken := s.elsewhere[name]
	d := s.domains[name]
	return !taken && (d == nil || d.State == "hosted")
}

func (s *Server) check(r *http.Request) reply {
	if s.behaviour.CheckLimited {
		return failure(http.StatusTooManyRequests, "quota exceeded")
	}
	name := r.PathValue("name")
	return data(http.StatusOK, object{"domain": name, "available": s.available(name), "premium": s.premium[name] > 0})
}

func (s *Server) prices(r *http.Request) reply {
	name := r.PathValue("name")
	if _, refusal := s.tldOf(name); refusal != nil {
		return *refusal
	}
	price := json.Number(strings.TrimSuffix(dollars(s.yearly(name)), "0")) // as a float prints
	return data(http.StatusOK, object{
		"domain": name, "premium": s.premium[name] > 0,
		"registration_price": price, "renewal_price": price, "transfer_price": price, "restore_price": price,
	})
}

// refusePayment returns why an order cannot be paid for, or nil.
func (s *Server) refusePayment(name, confirmed string, years int) *reply {
	expected := s.premium[name]
	if s.behaviour.PremiumConfirmsTotal {
		expected *= years
	}
	switch {
	case s.behaviour.Unpaid:
		return new(failure(http.StatusPaymentRequired, "This action cannot be completed because you have purchase invoices that need to be paid for"))
	case expected > 0 && confirmed == "":
		return new(invalid("premium_price", "can't be blank"))
	case expected > 0 && confirmed != dollars(expected) && !s.behaviour.IgnoresPremiumMismatch:
		return new(invalid("premium_price", "does not match"))
	case s.behaviour.CardDeclined:
		return new(failure(http.StatusBadRequest,
			"We were unable to authorize the payment for this purchase on your card. Payment gateway returned error code: card_declined (generic_decline)."))
	}
	return nil
}

type charge struct {
	order    *order
	cents    int
	at       time.Time
	refunded bool
}

func (s *Server) listCharges(r *http.Request) reply {
	start, badStart := time.Parse(time.DateOnly, cmp.Or(r.FormValue("start_date"), s.clock.Now().AddDate(-1, 0, 0).Format(time.DateOnly)))
	end, badEnd := time.Parse(time.DateOnly, cmp.Or(r.FormValue("end_date"), "9999-01-01"))
	if badStart != nil || badEnd != nil {
		return failure(http.StatusBadRequest, "Invalid date format must be ISO8601 (YYYY-MM-DD)")
	}
	if s.behaviour.ExclusiveDates {
		start = start.AddDate(0, 0, 1)
	} else {
		end = end.AddDate(0, 0, 1)
	}
	var all []object
	for n, c := range s.charges {
		if s.behaviour.ChargesLag || c.at.Before(start) || !c.at.Before(end) {
			continue
		}
		state, product := "collected", c.order.domain.ID
		if c.refunded {
			state = "refunded"
		}
		if s.behaviour.ProductIDIsOrder {
			product = c.order.id
		}
		all = append(all, object{
			"invoiced_at": stamp(c.at), "reference": fmt.Sprintf("%d-%s", n+1, Account), "state": state,
			"total_amount": dollars(c.cents), "balance_amount": "0.00",
			"items": []object{{
				"amount": dollars(c.cents), "product_id": product,
				"product_type": "domain-" + string(c.order.action), "product_reference": c.order.domain.Name,
			}},
		})
	}
	return page(r, all)
}
