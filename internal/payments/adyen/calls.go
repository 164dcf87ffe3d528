package adyen

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/payments"
)

const unscheduled = "UnscheduledCardOnFile"

// order is what every request that moves money has.
type order struct {
	Amount          amount `json:"amount"`
	MerchantAccount string `json:"merchantAccount"`
	Reference       string `json:"reference"`
}

type linkRequest struct {
	order
	Description string   `json:"description"`
	ReturnURL   string   `json:"returnUrl"`
	ExpiresAt   string   `json:"expiresAt"`
	Shopper     string   `json:"shopperReference,omitempty"`
	Store       string   `json:"storePaymentMethodMode,omitempty"`
	Model       string   `json:"recurringProcessingModel,omitempty"`
	Methods     []string `json:"allowedPaymentMethods,omitempty"`
}

type link struct {
	ID     string `json:"id"`
	URL    string `json:"url"`
	Status string `json:"status"`
}

func (g *gateway) Start(ctx context.Context, request payments.Request) payments.Report {
	wanted := order{amountOf(request.Amount), g.MerchantAccount, string(request.Reference)}
	if request.Method != "" {
		return g.charge(ctx, wanted, request)
	}
	in := linkRequest{order: wanted, Description: "Wallet top-up", ReturnURL: request.ReturnURL, ExpiresAt: request.ExpiresAt.UTC().Format(time.RFC3339)}
	if request.SaveMethod { // cards only, which is all that charge knows how to use
		in.Shopper, in.Store, in.Model, in.Methods = string(request.Customer), "enabled", unscheduled, []string{"scheme"}
	}
	var made link
	if err := g.call(ctx, http.MethodPost, "/paymentLinks", request.Key, in, &made); err != nil {
		return failed(err)
	}
	report := payments.Saw(payments.StageWaiting, made.ID)
	report.PageURL = made.URL
	return report
}

type chargeRequest struct {
	order
	ReturnURL   string     `json:"returnUrl"`
	Card        storedCard `json:"paymentMethod"`
	Shopper     string     `json:"shopperReference"`
	Interaction string     `json:"shopperInteraction"`
	Model       string     `json:"recurringProcessingModel"`
}

type storedCard struct {
	Type string `json:"type"`
	ID   string `json:"storedPaymentMethodId"`
}

func (g *gateway) charge(ctx context.Context, wanted order, request payments.Request) payments.Report {
	in := chargeRequest{wanted, request.ReturnURL, storedCard{"scheme", request.Method}, string(request.Customer), "ContAuth", unscheduled}
	reply := struct {
		PSP    string `json:"pspReference"`
		Result string `json:"resultCode"`
		Reason string `json:"refusalReason"`
		Amount amount `json:"amount"`
	}{Amount: wanted.Amount} // the reply need not repeat it
	if err := g.call(ctx, http.MethodPost, "/payments", request.Key, in, &reply); err != nil {
		return failed(err)
	}
	report := payments.Saw(payments.StageProcessing, reply.PSP)
	switch reply.Result {
	case "Authorised":
		report.Stage = payments.StageComplete
		report.Facts = []payments.Fact{{Kind: payments.Payment, ID: reply.PSP, Payment: reply.PSP, Amount: reply.Amount.money()}}
	case "Refused", "Error", "Cancelled":
		report.Stage, report.Code = payments.StageDeclined, declineCode(reply.Reason)
	case "RedirectShopper", "IdentifyShopper", "ChallengeShopper":
		report.Stage, report.Code = payments.StageDeclined, payments.CodeAuthenticationRequired
	}
	return report
}

// declineCode turns "Authentication required" into authentication_required.
func declineCode(reason string) string {
	return strings.ToLower(strings.Join(strings.Fields(reason), "_"))
}

// Read can tell only how far a link has come. It yields no facts.
func (g *gateway) Read(ctx context.Context, request payments.Request) payments.Report {
	if request.Method != "" {
		return payments.Saw(payments.StageProcessing, request.Handle)
	}
	var read link
	if err := g.call(ctx, http.MethodGet, "/paymentLinks/"+url.PathEscape(request.Handle), "", nil, &read); err != nil {
		return failed(err)
	}
	report := payments.Saw(payments.StageWaiting, read.ID)
	switch read.Status {
	case "paymentPending":
		report.Stage = payments.StageProcessing
	case "completed", "paid":
		report.Stage = payments.StageComplete
	case "expired":
		report.Stage = payments.StageExpired
	}
	return report
}

// Refund is only ever received. Its result comes as a notice.
func (g *gateway) Refund(ctx context.Context, request payments.RefundRequest) payments.Report {
	var reply struct {
		PSP string `json:"pspReference"`
	}
	in := order{amountOf(request.Amount), g.MerchantAccount, string(request.Reference)}
	if err := g.call(ctx, http.MethodPost, "/payments/"+url.PathEscape(request.Payment)+"/refunds", request.Key, in, &reply); err != nil {
		return failed(err)
	}
	return payments.Saw(payments.StageProcessing, reply.PSP)
}
