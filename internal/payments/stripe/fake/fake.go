// Package fake is a Stripe account in memory, for tests. It speaks Stripe's wire
// format without Stripe's library.
package fake

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/payments/gatewaytest"
	"github.com/holdfast/holdfast/internal/platform/clock"
)

// The account's credentials.
const (
	TestKey       = "sk_test_fake"
	LiveKey       = "sk_live_fake"
	WebhookSecret = "whsec_fake"
)

type (
	object = gatewaytest.Object
	reply  = gatewaytest.Reply
)

// Account is one Stripe account.
type Account struct {
	gatewaytest.Wire
	Live bool // what its objects and events say; set it before the first call

	objects []object // oldest first
	decline string
	slow    bool // saved methods are bank debits
	short   bool // refunds wait for funds
}

// New returns an empty Account.
func New(wall clock.Clock) *Account {
	a := &Account{}
	a.Clock, a.KeyLifetime = wall, 24*time.Hour
	a.Authorised = func(r *http.Request) bool {
		return slices.Contains([]string{"Bearer " + TestKey, "Bearer " + LiveKey}, r.Header.Get("Authorization"))
	}
	a.Unauthorised = problem(http.StatusUnauthorized, "invalid_request_error", "")
	a.Failure = problem(http.StatusInternalServerError, "api_error", "")
	a.InProgress = problem(http.StatusConflict, "invalid_request_error", "idempotency_key_in_use")
	a.KeyReused = problem(http.StatusBadRequest, "idempotency_error", "")

	a.Handle("POST /v1/checkout/sessions", a.createSession)
	a.Handle("POST /v1/payment_intents", a.createIntent)
	a.Handle("POST /v1/payment_intents/{id}/confirm", a.confirm)
	a.Handle("POST /v1/payment_intents/{id}/cancel", a.cancel)
	a.Handle("POST /v1/refunds", a.createRefund)
	for path, sort := range map[string]string{
		"checkout/sessions": "checkout.session", "payment_intents": "payment_intent", "refunds": "refund",
		"disputes": "dispute", "events": "event", "balance_transactions": "balance_transaction",
	} {
		a.Handle("GET /v1/"+path, func(r *http.Request) reply { return a.list(r, sort) })
		a.Handle("GET /v1/"+path+"/{id}", a.get)
	}
	return a
}

func problem(status int, sort, code string) reply {
	return reply{Status: status, Body: object{"error": object{"type": sort, "code": code, "message": "Stripe says no: " + code}}}
}

func ok(body object) reply { return reply{Status: http.StatusOK, Body: body} }

func (a *Account) add(sort, prefix string, o object) object {
	o["id"], o["object"] = fmt.Sprintf("%s_%d", prefix, len(a.objects)+1), sort
	o["created"], o["livemode"] = a.Clock.Now().Unix(), a.Live
	a.objects = append(a.objects, o)
	return o
}

// all returns the objects of a sort whose field has a value, newest first.
func (a *Account) all(sort, field string, value any) []object {
	found := []object{}
	for _, o := range slices.Backward(a.objects) {
		if (sort == "" || o["object"] == sort) && (field == "" || o[field] == value) {
			found = append(found, o)
		}
	}
	return found
}

func (a *Account) byID(id any) object {
	if found := a.all("", "id", id); len(found) > 0 {
		return found[0]
	}
	return nil
}

// expanded returns a copy of o in which the ids along a path have become their objects.
func (a *Account) expanded(o object, path string) object {
	field, rest, _ := strings.Cut(path, ".")
	inner := a.byID(o[field])
	if inner == nil {
		return o
	}
	o = maps.Clone(o)
	o[field] = a.expanded(inner, rest)
	return o
}

func (a *Account) get(r *http.Request) reply {
	o := a.byID(r.PathValue("id"))
	if o == nil {
		return problem(http.StatusNotFound, "invalid_request_error", "resource_missing")
	}
	if expiry, expires := o["expires_at"].(int64); expires && o["status"] == "open" && a.Clock.Now().Unix() > expiry {
		o["status"], o["url"] = "expired", nil
	}
	return ok(a.expanded(o, r.FormValue("expand[0]")))
}

// list gives short pages, so that every test pages.
func (a *Account) list(r *http.Request, sort string) reply {
	const pageSize = 3
	found := a.all(sort, "", nil)
	if intent := r.FormValue("payment_intent"); intent != "" {
		found = a.all(sort, "payment_intent", intent)
	}
	found = slices.DeleteFunc(found, func(o object) bool {
		created := o["created"].(int64)
		return created < number(r, "created[gte]") || r.Form.Has("created[lt]") && created >= number(r, "created[lt]")
	})
	found = found[slices.IndexFunc(found, func(o object) bool { return o["id"] == r.FormValue("starting_after") })+1:]
	data := []object{}
	for _, o := range found[:min(len(found), pageSize)] {
		data = append(data, a.expanded(o, strings.TrimPrefix(r.FormValue("expand[0]"), "data.")))
	}
	return ok(object{"object": "list", "data": data, "has_more": len(found) > pageSize})
}

func number(r *http.Request, field string) int64 {
	n, _ := strconv.ParseInt(r.FormValue(field), 10, 64)
	return n
}

// metadata reads the form's fields like name[key].
func metadata(r *http.Request, name string) map[string]string {
	_ = r.ParseForm()
	found := map[string]string{}
	for field := range r.Form {
		if key, is := strings.CutPrefix(field, name+"["); is {
			found[strings.TrimSuffix(key, "]")] = r.FormValue(field)
		}
	}
	return found
}

// announce records an event for each type, in an API version newer than the library's.
func (a *Account) announce(about object, types ...string) {
	for _, eventType := range types {
		snapshot, _ := json.Marshal(about)
		body, _ := json.Marshal(a.add("event", "evt", object{
			"type": eventType, "api_version": "2026-09-30.endive", "data": object{"object": json.RawMessage(snapshot)},
		}))
		a.Queue(func(url string) *http.Request {
			request, _ := http.NewRequest(http.MethodPost, url, bytes.NewReader(body))
			request.Header.Set("Stripe-Signature", Signature(WebhookSecret, a.Clock.Now(), body))
			return request
		})
	}
}

// Signature returns a Stripe-Signature header.
func Signature(secret string, at time.Time, body []byte) string {
	mac := hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "%d.%s", at.Unix(), body)
	return fmt.Sprintf("t=%d,v1=%x", at.Unix(), mac.Sum(nil))
}
