package sandbox

import (
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/nyaruka/phonenumbers"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/money"
)

type offer struct {
	Name      string     `json:"name"`
	Available bool       `json:"available"`
	Premium   bool       `json:"premium"`
	Cost      money.Cost `json:"cost"`
}

func (s *Supplier) offer(b *orderBody, now time.Time) offer {
	fault := magicFault(b.Name)
	return offer{Name: b.Name, Available: s.obstacle(b, fault) == "", Premium: fault.has(Premium), Cost: s.price(b, fault, now)}
}

func (s *Supplier) quote(r *http.Request) response {
	body, err := readOrder(r)
	if err != nil {
		return invalid(err)
	}
	now := s.lock()
	defer s.mu.Unlock()
	return respond(http.StatusOK, s.offer(body, now))
}

const (
	usualOffers = 20
	mostOffers  = 100
	// The last digits of a country's example number vary, to make its stock.
	stockDigits = 4
	stockSize   = 10_000
)

func (s *Supplier) search(r *http.Request) response {
	query := r.URL.Query()
	kind, text := catalog.Kind(query.Get("kind")), query.Get("text")
	now := s.lock()
	defer s.mu.Unlock()
	ask := func(name string) offer {
		return s.offer(&orderBody{Action: catalog.Purchase, Kind: kind, Name: name, Period: usualPeriod(kind), Periods: 1, Quantity: 1}, now)
	}
	if kind != catalog.Number {
		if text == "" {
			return invalid(errors.New("text: is required"))
		}
		return respond(http.StatusOK, listing[offer]{Data: []offer{ask(text)}})
	}

	example := phonenumbers.GetExampleNumber(query.Get("country"))
	if example == nil {
		return invalid(errors.New("country: must be a two-letter code of a country with phone numbers"))
	}
	stem := phonenumbers.Format(example, phonenumbers.E164)
	stem = stem[:len(stem)-stockDigits]
	limit, err := strconv.Atoi(query.Get("limit"))
	if err != nil || limit < 1 {
		limit = usualOffers
	}
	found := listing[offer]{Data: []offer{}}
	for i := 0; i < stockSize && len(found.Data) < min(limit, mostOffers); i++ {
		number := fmt.Sprintf("%s%0*d", stem, stockDigits, i)
		if !strings.Contains(number, text) {
			continue
		}
		if offered := ask(number); offered.Available {
			found.Data = append(found.Data, offered)
		}
	}
	return respond(http.StatusOK, found)
}
