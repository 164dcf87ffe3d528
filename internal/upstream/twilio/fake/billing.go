package fake

import (
	"encoding/json"
	"errors"
	"net/http"
	"time"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/platform/clock"
)

// SetRent sets the monthly price in USD of a type of number, as the price list names it.
func (f *Twilio) SetRent(country, numberType, price string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.rents[country] == nil {
		f.rents[country] = map[string]string{}
	}
	f.rents[country][numberType] = price
}

// chargeRent makes a number with no price free.
func (f *Twilio) chargeRent(n *Number) {
	rent, _ := decimal.NewFromString(f.rents[n.Country][n.Type])
	today := clock.DateOf(f.options.Clock.Now(), time.UTC)
	f.balance, f.usage[today] = f.balance.Sub(rent), f.usage[today].Add(rent)
}

func (f *Twilio) readPrices(r *http.Request) reply {
	country := r.PathValue("country")
	if f.rents[country] == nil {
		return notFound(r)
	}
	var prices []object
	for sort, rent := range f.rents[country] {
		price := object{"number_type": sort, "base_price": "9.00", "current_price": rent}
		if f.options.NumericPrices {
			price["base_price"], price["current_price"] = 9, json.Number(rent)
		}
		prices = append(prices, price)
	}
	return reply{http.StatusOK, object{"iso_country": country, "price_unit": "USD", "phone_number_prices": prices}}
}

func (f *Twilio) readBalance(*http.Request) reply {
	return reply{http.StatusOK, object{"account_sid": AccountSID, "balance": f.balance.String(), "currency": "USD"}}
}

func (f *Twilio) listUsage(r *http.Request) reply {
	first, badStart := clock.ParseDate(r.FormValue("StartDate"))
	last, badEnd := clock.ParseDate(r.FormValue("EndDate"))
	if err := errors.Join(badStart, badEnd); err != nil {
		return failure(http.StatusBadRequest, 20001, err.Error())
	}
	var records []object
	for day := first; !day.After(last); day = day.AddDays(1) {
		for _, category := range []string{"phonenumbers", "totalprice"} {
			if wanted := r.FormValue("Category"); wanted == "" || wanted == category {
				records = append(records, object{
					"category": category, "start_date": day, "end_date": day, "count": nil,
					"price": f.usage[day].String(), "price_unit": "usd",
				})
			}
		}
	}
	return f.page(r, "usage_records", records)
}
