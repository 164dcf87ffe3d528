// Package fake is an Adyen merchant account in memory, for tests.
package fake

import (
	"bytes"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/holdfast/holdfast/internal/payments/gatewaytest"
	"github.com/holdfast/holdfast/internal/platform/clock"
)

// The account's name and credentials.
const (
	Merchant        = "FakeMerchant"
	APIKey          = "fake-api-key"
	HMACKey         = "00112233445566778899AABBCCDDEEFF00112233445566778899AABBCCDDEEFF"
	WebhookUser     = "adyen"
	WebhookPassword = "fake-password"
)

type (
	object = gatewaytest.Object
	reply  = gatewaytest.Reply
)

// Account is one merchant account.
type Account struct {
	gatewaytest.Wire
	Live bool // what its notices say; set it before the first call

	serial   int
	links    []*link
	payments map[string]entry  // by pspReference
	refunds  []entry           // those asked for through the API
	tokens   map[string]string // each one's shopper
	decline  string
}

// entry is a payment or a modification of one.
type entry struct {
	psp, original, reference, currency string
	cents                              int64
}

type link struct {
	id, status, shopper string
	expires             time.Time
	payment, dispute    entry
}

// New returns an empty Account.
func New(wall clock.Clock) *Account {
	a := &Account{payments: map[string]entry{}, tokens: map[string]string{}}
	a.Clock, a.KeyLifetime = wall, 7*24*time.Hour
	a.Authorised = func(r *http.Request) bool { return r.Header.Get("X-API-Key") == APIKey }
	a.Unauthorised = problem(http.StatusUnauthorized, "000", "security")
	a.Failure = problem(http.StatusInternalServerError, "903", "internal")
	a.InProgress = problem(http.StatusUnprocessableEntity, "704", "validation")
	a.KeyReused = a.InProgress
	a.post("/paymentLinks", a.createLink)
	a.post("/payments", a.charge)
	a.post("/payments/{psp}/refunds", a.refund)
	a.Handle("GET /paymentLinks/{id}", a.getLink)
	a.Handle("GET /storedPaymentMethods", func(*http.Request) reply { return reply{Status: http.StatusOK, Body: object{}} })
	return a
}

func problem(status int, code, sort string) reply {
	return reply{Status: status, Body: object{"status": status, "errorCode": code, "errorType": sort, "message": "Adyen says no: " + code}}
}

func (a *Account) post(path string, answer func(gjson.Result, entry) reply) {
	a.Handle("POST "+path, func(r *http.Request) reply {
		var raw json.RawMessage
		_ = json.NewDecoder(r.Body).Decode(&raw)
		body := gjson.ParseBytes(raw)
		if body.Get("merchantAccount").Str != Merchant {
			return problem(http.StatusForbidden, "901", "security")
		}
		return answer(body, entry{
			psp: a.newID(), original: r.PathValue("psp"), reference: body.Get("reference").Str,
			currency: body.Get("amount.currency").Str, cents: body.Get("amount.value").Int(),
		})
	})
}

func (a *Account) newID() string {
	a.serial++
	return fmt.Sprintf("PSP%013d", a.serial)
}

func (a *Account) createLink(body gjson.Result, asked entry) reply {
	if asked.cents < 50 {
		return problem(http.StatusUnprocessableEntity, "137", "validation")
	}
	l := &link{id: "PL" + a.newID(), status: "active", expires: body.Get("expiresAt").Time(), payment: asked}
	if body.Get("storePaymentMethodMode").Str == "enabled" {
		l.shopper = body.Get("shopperReference").Str
	}
	a.links = append(a.links, l)
	return reply{Status: http.StatusCreated, Body: l.shown()}
}

func (l *link) shown() object {
	return object{"id": l.id, "status": l.status, "url": "https://pay.adyen.test/" + l.id}
}

func (a *Account) getLink(r *http.Request) reply {
	for _, l := range a.links {
		if l.id == r.PathValue("id") {
			if l.status == "active" && a.Clock.Now().After(l.expires) {
				l.status = "expired"
			}
			return reply{Status: http.StatusOK, Body: l.shown()}
		}
	}
	return problem(http.StatusUnprocessableEntity, "14_0400", "validation")
}

func (a *Account) charge(body gjson.Result, payment entry) reply {
	switch shopper := a.tokens[body.Get("paymentMethod.storedPaymentMethodId").Str]; {
	case shopper == "" || shopper != body.Get("shopperReference").Str:
		return problem(http.StatusUnprocessableEntity, "800", "validation")
	case a.decline != "":
		a.notify("AUTHORISATION", payment, object{"success": "false", "reason": a.decline})
		return reply{Status: http.StatusOK, Body: object{"pspReference": payment.psp, "resultCode": "Refused", "refusalReason": a.decline}}
	}
	a.payments[payment.psp] = payment
	a.notify("AUTHORISATION", payment, object{})
	return reply{Status: http.StatusOK, Body: object{"pspReference": payment.psp, "resultCode": "Authorised"}}
}

func (a *Account) refund(_ gjson.Result, refund entry) reply {
	if _, known := a.payments[refund.original]; !known {
		return problem(http.StatusUnprocessableEntity, "167", "validation")
	}
	a.refunds = append(a.refunds, refund)
	return reply{Status: http.StatusCreated, Body: object{"pspReference": refund.psp, "status": "received"}}
}

// notify queues a notice about an entry. item has any further fields.
func (a *Account) notify(code string, about entry, item object) {
	whole := object{
		"eventCode": code, "success": "true", "merchantAccountCode": Merchant, "pspReference": about.psp, "merchantReference": about.reference,
		"amount": object{"value": about.cents, "currency": about.currency}, "eventDate": a.Clock.Now().Format(time.RFC3339),
	}
	if about.original != "" {
		whole["originalReference"] = about.original
	}
	maps.Copy(whole, item)
	a.Queue(Notice(a.Live, whole))
}

// Notice signs a NotificationRequestItem, and wraps it for delivery.
func Notice(live bool, item object) gatewaytest.Webhook {
	encoded, _ := json.Marshal(item)
	var fields []string
	for _, field := range gjson.GetManyBytes(encoded,
		"pspReference", "originalReference", "merchantAccountCode", "merchantReference", "amount.value", "amount.currency", "eventCode", "success") {
		fields = append(fields, field.String())
	}
	key, _ := hex.DecodeString(HMACKey)
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(strings.Join(fields, ":")))
	if item["additionalData"] == nil {
		item["additionalData"] = object{}
	}
	item["additionalData"].(object)["hmacSignature"] = base64.StdEncoding.EncodeToString(mac.Sum(nil))

	body, _ := json.Marshal(object{"live": fmt.Sprint(live), "notificationItems": []object{{"NotificationRequestItem": item}}})
	return func(url string) *http.Request {
		request, _ := http.NewRequest(http.MethodPost, url, bytes.NewReader(body))
		request.SetBasicAuth(WebhookUser, WebhookPassword)
		return request
	}
}
