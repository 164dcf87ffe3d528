package sandbox

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/gob"
	"encoding/json"
	"net/http"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/upstream"
)

// gatewayCall asks for the one thing that is set, or else for the notices since a
// moment. It travels as gob: both ends are this package.
type gatewayCall struct {
	Start, Read *payments.Request
	Refund      *payments.RefundRequest
	Since       time.Time
	WebhookURL  string
}

type gatewayReply struct {
	Report  payments.Report
	Notices []gatewayNotice
}

func (g *Gateway) serveCall(w http.ResponseWriter, r *http.Request) {
	var call gatewayCall
	if err := gob.NewDecoder(http.MaxBytesReader(w, r.Body, 1<<16)).Decode(&call); err != nil {
		http.Error(w, "this is not a call from a gateway of type sandbox", http.StatusBadRequest)
		return
	}
	reply, lost := g.answer(call)
	if lost {
		panic(http.ErrAbortHandler)
	}
	_ = gob.NewEncoder(w).Encode(reply)
}

func (g *Gateway) answer(call gatewayCall) (reply gatewayReply, lost bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	switch {
	case call.Start != nil:
		reply.Report = g.start(*call.Start, call.WebhookURL)
	case call.Refund != nil:
		reply.Report = g.refund(*call.Refund)
	case call.Read != nil:
		reply.Report = payments.Saw(payments.StageExpired, call.Read.Handle) // if a restart has forgotten it
		if p := g.find(call.Read.Reference); p != nil {
			reply.Report = p.report()
		}
	default:
		for _, notice := range g.notices {
			if !notice.At.Before(call.Since) {
				reply.Notices = append(reply.Notices, notice)
			}
		}
	}
	return reply, use(&g.faults.LoseReplies)
}

func (g *Gateway) start(request payments.Request, webhookURL string) payments.Report {
	p := g.find(request.Reference)
	switch {
	case p != nil && p.request.Key != request.Key:
		return payments.Report{Result: upstream.Refused.Because("second_key", "this top-up was already started under another key")}
	case p != nil:
		return p.report()
	}
	p = &gatewayPayment{request: request, webhookURL: webhookURL, stage: payments.StageWaiting}
	g.payments[request.Reference] = p
	switch {
	case request.Method == "":
	case use(&g.faults.DeclineCharges):
		p.stage = payments.StageDeclined
	default:
		p.pay()
	}
	return p.report()
}

func (g *Gateway) refund(request payments.RefundRequest) payments.Report {
	p := g.find(payments.TopUpID(strings.TrimPrefix(request.Payment, "pay_")))
	if p == nil {
		return payments.Report{Result: upstream.Refused.Because("unknown_payment", "the gateway has no such payment")}
	}
	if g.refunds[request.Key] == "" {
		kind := payments.Refunded
		if use(&g.faults.FailRefunds) {
			kind = payments.RefundFailure
		}
		g.refunds[request.Key] = "mov_" + rand.Text()
		p.add(kind, g.refunds[request.Key], string(request.Reference), request.Amount.Amount)
	}
	report := p.report()
	report.Handle = g.refunds[request.Key]
	return report
}

// send tries a webhook once. It is unsigned, since it can only prompt a read.
func (g *Gateway) send(url string, notice gatewayNotice) {
	body, _ := json.Marshal(notice)
	request, err := http.NewRequestWithContext(context.Background(), http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return
	}
	if response, err := g.client.Do(request); err == nil {
		_ = response.Body.Close()
	}
}
