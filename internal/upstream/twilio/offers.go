package twilio

import (
	"cmp"
	"context"
	"encoding/json"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/nyaruka/phonenumbers"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/upstream"
)

const (
	defaultOffers = 50
	mostOffers    = 1000
)

// Anything but digits would be read as a pattern.
var searchable = regexp.MustCompile(`^([0-9]{2,16})?$`)

func (s *supplier) Search(ctx context.Context, query upstream.Query) ([]upstream.Offer, error) {
	if query.Kind != catalog.Number {
		return nil, upstream.ErrUnsupported
	}
	sold, err := typeOfSKU(query.SKU)
	if err != nil {
		return nil, err
	}
	digits := strings.TrimPrefix(query.Text, "+")
	if !searchable.MatchString(digits) {
		return nil, fault.Invalid("name", "must be 2 to 16 digits that the number should contain, or empty")
	}
	rent, err := s.rent(ctx, query.Country, sold)
	if err != nil || rent == nil {
		return nil, err
	}
	limit := min(cmp.Or(max(query.Limit, 0), defaultOffers), mostOffers)
	filter := url.Values{"PageSize": {strconv.Itoa(limit)}}
	if digits != "" {
		filter.Set("Contains", digits)
	}
	if s.SMSOnly {
		filter.Set("SmsEnabled", "true")
	}
	offers, err := s.available(ctx, query.Country, sold, filter, rent)
	return offers[:min(limit, len(offers))], err
}

func (s *supplier) Price(ctx context.Context, request upstream.Request) (upstream.Offer, error) {
	if err := s.Check(request); err != nil {
		return upstream.Offer{}, err
	}
	if request.Action != catalog.Purchase && request.Action != catalog.Renew {
		return upstream.Offer{Name: request.Name, Available: true}, nil
	}
	cost, err := s.cost(ctx, request)
	if err != nil {
		return upstream.Offer{}, err
	}
	if request.Action == catalog.Renew || cost == nil {
		return upstream.Offer{Name: request.Name, Available: request.Action == catalog.Renew, Cost: cost}, nil
	}
	number, err := parseName(request.Name)
	if err != nil {
		return upstream.Offer{}, err
	}
	filter := url.Values{"Contains": {phonenumbers.GetNationalSignificantNumber(number)}}
	offers, err := s.available(ctx, countryOf(number), numberTypes[request.SKU], filter, cost)
	for _, offer := range offers {
		if offer.Name == request.Name {
			return offer, nil
		}
	}
	return upstream.Offer{Name: request.Name}, err
}

// available searches Twilio's stock. Its reply is one page, with no prices.
func (s *supplier) available(ctx context.Context, country string, sold numberType, filter url.Values, cost *money.Cost) ([]upstream.Offer, error) {
	found, err := fetch[stock](ctx, s, s.accountURL("AvailablePhoneNumbers/"+url.PathEscape(country)+"/"+sold.searched)+"?"+filter.Encode())
	if isNotFound(err) { // the country has no numbers of this type
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	offers := make([]upstream.Offer, len(found.Numbers))
	for i, number := range found.Numbers {
		offers[i] = upstream.Offer{Name: number.PhoneNumber, Available: true, Cost: cost}
		if number.AddressRequirements != "" && number.AddressRequirements != "none" {
			offers[i].Requires = []string{"address_id"}
		}
	}
	return offers, nil
}

type stock struct {
	Numbers []struct {
		PhoneNumber         string `json:"phone_number"`
		AddressRequirements string `json:"address_requirements"`
	} `json:"available_phone_numbers"`
}

func (s stock) complete() bool { return s.Numbers != nil }

// cost returns the rent for all the months of a request, or nil if Twilio lists none.
func (s *supplier) cost(ctx context.Context, request upstream.Request) (*money.Cost, error) {
	number, err := parseName(request.Name)
	if err != nil {
		return nil, err
	}
	rent, err := s.rent(ctx, countryOf(number), numberTypes[request.SKU])
	if rent == nil {
		return nil, err
	}
	return &money.Cost{Money: rent.Times(request.Periods * request.Period.Months())}, nil
}

// rent returns this account's price for a month, or nil if Twilio lists none.
func (s *supplier) rent(ctx context.Context, country string, sold numberType) (*money.Cost, error) {
	prices, err := fetch[priceList](ctx, s, s.PricingURL+"/v1/PhoneNumbers/Countries/"+url.PathEscape(country))
	if isNotFound(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	for _, price := range prices.Prices {
		if price.Type == sold.priced {
			rent, err := parseCost(price.Current, prices.Currency)
			if err != nil {
				return nil, err
			}
			return &rent, nil
		}
	}
	return nil, nil
}

type priceList struct {
	Country  string `json:"iso_country"`
	Currency string `json:"price_unit"`
	Prices   []struct {
		Type    string      `json:"number_type"`
		Current json.Number `json:"current_price"`
	} `json:"phone_number_prices"`
}

func (p priceList) complete() bool { return p.Country != "" }

// parseCost takes a json.Number because Twilio's amounts are numbers in its
// schemas and strings in its examples.
func parseCost(amount json.Number, unit string) (money.Cost, error) {
	currency, err := money.ParseCurrency("currency", unit)
	if err != nil {
		return money.Cost{}, unreadable("%v", err)
	}
	value, err := money.ParseDecimal("amount", string(amount))
	if err != nil {
		return money.Cost{}, unreadable("%v", err)
	}
	return money.Cost{Money: money.New(value, currency)}, nil
}
