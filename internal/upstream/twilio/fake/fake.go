// Package fake is a stateful stand-in for one Twilio account, for tests. It
// serves both the 2010 API and the price list, and is written from Twilio's
// specifications rather than from the adapter.
package fake

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/platform/clock"
)

// The credentials that the fake accepts.
const (
	AccountSID = "ACaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
	AuthToken  = "fake-auth-token"
	APIKey     = "SKaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa"
	APISecret  = "fake-api-secret"
)

// Options chooses among the behaviours that Twilio does not document.
type Options struct {
	Clock clock.Clock // the system's if nil
	// Rebuy is what buying a number that the account already has does.
	Rebuy Rebuy
	// ListingLag is how many listings leave out a number that was just bought.
	ListingLag int
	// PageSize, if set, is the most that a page holds, whatever was asked for.
	PageSize int
	// NumericPrices writes prices as the schema has them, not as its example does.
	NumericPrices bool
	// UpperCaseCapabilities spells SMS and MMS as live searches are said to.
	UpperCaseCapabilities bool
	// WholeDays ignores the time of day in a message filter.
	WholeDays bool
	// OldestFirst lists messages in the order in which they came.
	OldestFirst bool
	// Trial refuses every purchase, as a trial account may.
	Trial bool
}

// Rebuy is an answer to buying a number that the account already has.
type Rebuy int

// None of them charges again.
const (
	RebuyRefused Rebuy = iota // error 21422
	RebuyReturns              // the existing record
	RebuyRenames              // the existing record, with the new friendly name
)

// Twilio is the fake. It is safe for concurrent use.
type Twilio struct {
	options Options
	mux     *http.ServeMux

	mu        sync.Mutex
	serial    int
	balance   decimal.Decimal
	rents     map[string]map[string]string // by country and type
	usage     map[clock.Date]decimal.Decimal
	numbers   []*Number
	messages  []message
	purchases map[string]int
	releases  map[string]int
}

const account = "/2010-04-01/Accounts/" + AccountSID

// New returns an account with 100 USD, no numbers, and prices for three countries.
func New(options Options) *Twilio {
	if options.Clock == nil {
		options.Clock = clock.System{}
	}
	f := &Twilio{
		options: options,
		mux:     http.NewServeMux(),
		balance: decimal.NewFromInt(100),
		rents: map[string]map[string]string{
			"US": {"local": "1.15", "toll free": "2.15"},
			"CA": {"local": "1.25"},
			"GB": {"local": "1.35", "mobile": "2.50"},
		},
		usage:     map[clock.Date]decimal.Decimal{},
		purchases: map[string]int{},
		releases:  map[string]int{},
	}
	for pattern, answer := range map[string]func(*http.Request) reply{
		"GET " + account + "/AvailablePhoneNumbers/{country}/{type}": f.search,
		"POST " + account + "/IncomingPhoneNumbers.json":             f.buy,
		"GET " + account + "/IncomingPhoneNumbers.json":              f.listNumbers,
		"GET " + account + "/IncomingPhoneNumbers/{sid}":             f.readNumber,
		"DELETE " + account + "/IncomingPhoneNumbers/{sid}":          f.release,
		"GET " + account + "/Messages.json":                          f.listMessages,
		"GET " + account + "/Messages/{sid}":                         f.readMessage,
		"GET " + account + "/Balance.json":                           f.readBalance,
		"GET " + account + "/Usage/Records/Daily.json":               f.listUsage,
		"GET /v1/PhoneNumbers/Countries/{country}":                   f.readPrices,
		"/": notFound,
	} {
		f.mux.Handle(pattern, f.serve(answer))
	}
	return f
}

func (f *Twilio) ServeHTTP(w http.ResponseWriter, r *http.Request) { f.mux.ServeHTTP(w, r) }

type object = map[string]any

type reply struct {
	status int
	body   object
}

func (f *Twilio) serve(answer func(*http.Request) reply) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		result := failure(http.StatusUnauthorized, 20003, "Authenticate")
		if user, password, _ := r.BasicAuth(); user == AccountSID && password == AuthToken || user == APIKey && password == APISecret {
			f.mu.Lock()
			result = answer(r)
			f.mu.Unlock()
		}
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(result.status)
		if result.body != nil {
			_ = json.NewEncoder(w).Encode(result.body)
		}
	}
}

func failure(status, code int, message string) reply {
	return reply{status, object{
		"code": code, "message": message, "status": status,
		"more_info": fmt.Sprintf("https://www.twilio.com/docs/errors/%d", code),
	}}
}

func notFound(r *http.Request) reply {
	return failure(http.StatusNotFound, 20404, "no resource at "+r.URL.Path)
}

// pathValue reads the last segment of a path, which is nothing without its extension.
func pathValue(r *http.Request, name string) string {
	if value, found := strings.CutSuffix(r.PathValue(name), ".json"); found {
		return value
	}
	return ""
}

// page selects by PageToken alone, as Twilio does.
func (f *Twilio) page(r *http.Request, key string, items []object) reply {
	query := r.URL.Query()
	size := f.pageSize(r)
	start, _ := strconv.Atoi(strings.TrimPrefix(query.Get("PageToken"), "PA"))
	start = min(max(start, 0), len(items))
	end := min(start+size, len(items))
	body := object{
		key: append([]object{}, items[start:end]...), "page": start / size, "page_size": size,
		"uri": r.URL.RequestURI(), "next_page_uri": nil,
	}
	if end < len(items) {
		query.Set("Page", strconv.Itoa(end/size))
		query.Set("PageToken", "PA"+strconv.Itoa(end))
		body["next_page_uri"] = r.URL.Path + "?" + query.Encode()
	}
	return reply{http.StatusOK, body}
}

func (f *Twilio) pageSize(r *http.Request) int {
	size, err := strconv.Atoi(r.FormValue("PageSize"))
	if err != nil || size < 1 {
		size = 50
	}
	if f.options.PageSize > 0 {
		return min(size, f.options.PageSize)
	}
	return min(size, 1000)
}

func (f *Twilio) newSID(prefix string) string {
	f.serial++
	return fmt.Sprintf("%s%032x", prefix, f.serial)
}
