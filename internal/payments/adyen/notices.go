package adyen

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"

	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/upstream"
)

type notification struct {
	Live  string `json:"live"`
	Items []struct {
		Item item `json:"NotificationRequestItem"`
	} `json:"notificationItems"`
}

type item struct {
	PSP       string `json:"pspReference"`
	Original  string `json:"originalReference"`
	Account   string `json:"merchantAccountCode"`
	Reference string `json:"merchantReference"`
	Amount    amount `json:"amount"`
	Code      string `json:"eventCode"`
	Success   string `json:"success"`

	// The signature covers none of what follows, so none of it moves money.
	Reason string `json:"reason"`
	More   struct {
		Signature string `json:"hmacSignature"`
		Token     string `json:"tokenization.storedPaymentMethodId"`
		OldToken  string `json:"recurring.recurringDetailReference"`
	} `json:"additionalData"`
}

// signed returns the text that Adyen signs. Nothing in it is escaped.
func (i item) signed() string {
	return fmt.Sprintf("%s:%s:%s:%s:%d:%s:%s:%s", i.PSP, i.Original, i.Account, i.Reference, i.Amount.Value, i.Amount.Currency, i.Code, i.Success)
}

func (*gateway) Acknowledgement() upstream.Acknowledgement {
	return upstream.Acknowledgement{ContentType: "text/plain", Body: "[accepted]"}
}

// Notices takes a code that it does not know as one that means nothing: an
// unacknowledged notice would hold up all the others.
func (g *gateway) Notices(_ context.Context, request upstream.Inbound) ([]payments.Notice, error) {
	user, password, _ := (&http.Request{Header: request.Header}).BasicAuth()
	var body notification
	if !hmac.Equal([]byte(user+":"+password), []byte(g.WebhookUser+":"+string(g.WebhookPassword))) ||
		json.Unmarshal(request.Body, &body) != nil || len(body.Items) == 0 {
		return nil, upstream.ErrUnverified
	}
	var notices []payments.Notice
	for _, wrapped := range body.Items {
		item := wrapped.Item
		if !g.verified(item) {
			return nil, upstream.ErrUnverified
		}
		// There is no event id. A repeat that differs in what is signed, or tells more, is not a repeat.
		notice := payments.Notice{Facts: item.facts()}
		notice.ID = fmt.Sprintf("%s:%s:%d", body.Live, item.signed(), len(notice.Facts))
		for i := range notice.Facts {
			switch fact := &notice.Facts[i]; {
			case body.Live != strconv.FormatBool(g.live):
				fact.Foreign = "Adyen's test and live modes are mixed up: this notice is from the other one"
			case item.Account != g.MerchantAccount:
				fact.Foreign = "it is for the merchant account " + item.Account
			}
		}
		if len(notice.Facts) > 0 {
			notices = append(notices, notice)
		}
	}
	return notices, nil
}

func (g *gateway) verified(i item) bool {
	given, err := base64.StdEncoding.DecodeString(i.More.Signature)
	return err == nil && slices.ContainsFunc(g.keys, func(key []byte) bool {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(i.signed()))
		return hmac.Equal(given, mac.Sum(nil))
	})
}

// kinds is what each code means when success is "true", as it is even for the
// codes that tell of a failure.
var kinds = map[string]payments.Kind{
	"AUTHORISATION":       payments.Payment,
	"CAPTURE_FAILED":      payments.Void,
	"CANCELLATION":        payments.Void,
	"TECHNICAL_CANCEL":    payments.Void,
	"CANCEL_OR_REFUND":    payments.Void,
	"REFUND":              payments.Refunded,
	"REFUND_FAILED":       payments.RefundFailure,
	"REFUNDED_REVERSED":   payments.RefundFailure,
	"CHARGEBACK":          payments.Chargeback,
	"SECOND_CHARGEBACK":   payments.SecondChargeback,
	"CHARGEBACK_REVERSED": payments.Reinstatement,
	"RECURRING_CONTRACT":  payments.SavedMethod,
}

// failureKinds is the same for "false".
var failureKinds = map[string][]payments.Kind{"AUTHORISATION": {payments.Decline}, "REFUND": {payments.RefundFailure, payments.Decline}}

// warnings is the codes that a person should hear of. The later stages of a
// dispute are not among them: any money that they move has a notice of its own.
var warnings = map[string]string{
	"CAPTURE_FAILED":             "the capture failed, so the credit was taken back; reinstate it if Adyen captures later",
	"EXPIRE":                     "the authorisation lapsed uncaptured, so the money may never arrive",
	"NOTIFICATION_OF_FRAUD":      "the payer's bank suspects fraud",
	"REQUEST_FOR_INFORMATION":    "the payer's bank has opened an inquiry",
	"NOTIFICATION_OF_CHARGEBACK": "the payer has opened a dispute",
}

func (i item) facts() []payments.Fact {
	var facts []payments.Fact
	add := func(kind payments.Kind, id, note string) {
		fact := payments.Fact{Kind: kind, ID: id, Payment: i.Original, Reference: i.Reference, Amount: i.Amount.money(), Note: note}
		if i.Code == "AUTHORISATION" {
			fact.Payment = i.PSP
		}
		facts = append(facts, fact)
	}
	if i.Success != "true" {
		for _, kind := range failureKinds[i.Code] {
			add(kind, i.PSP, declineCode(i.Reason))
		}
		return facts
	}
	if kind, known := kinds[i.Code]; known {
		add(kind, i.PSP, "")
	}
	if note, known := warnings[i.Code]; known {
		add(payments.Warning, i.PSP+":"+i.Code, note)
	}
	if token := cmp.Or(i.More.Token, i.More.OldToken); token != "" && i.Code == "AUTHORISATION" {
		add(payments.SavedMethod, token, "") // of no use without this customer's shopperReference
	}
	return facts
}
