package sandbox

import (
	"bytes"
	"context"
	"encoding/gob"
	"encoding/json"
	"errors"
	"iter"
	"net/http"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/payments"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/upstream"
)

// GatewayDriver builds the gateways of type "sandbox". With a base_url it calls
// the Gateway that is served there, and otherwise runs one in this process.
var GatewayDriver = upstream.Driver[payments.Gateway]{
	Defaults: upstream.Settings{Type: "sandbox", Timeout: 5 * time.Second, Concurrency: 16},
	Open:     openGateway,
}

type gatewayAdapter struct {
	baseURL, webhookURL string
	exchange            func(context.Context, gatewayCall) (gatewayReply, error)
}

// ownGateway is an adapter whose pages the API serves.
type ownGateway struct {
	*gatewayAdapter
	http.Handler
}

var _ payments.Historian = (*gatewayAdapter)(nil)

func openGateway(setup upstream.Setup) (payments.Gateway, error) {
	if !setup.Sandbox {
		return nil, errors.New("type: the sandbox gateway gives money away, so it needs sandbox = true")
	}
	var own struct {
		BaseURL string `toml:"base_url"`
	}
	if err := setup.Own.Decode(&own); err != nil {
		return nil, err
	}
	adapter := &gatewayAdapter{webhookURL: setup.WebhookURL}
	if own.BaseURL == "" {
		gateway := NewGateway(setup.Clock)
		adapter.baseURL = strings.TrimSuffix(setup.WebhookURL, "/webhooks/"+setup.Name) + "/sandbox/gateways/" + setup.Name
		adapter.exchange = func(_ context.Context, call gatewayCall) (gatewayReply, error) {
			reply, _ := gateway.answer(call) // nobody can set its faults
			return reply, nil
		}
		return ownGateway{adapter, gateway}, nil
	}

	base, err := upstream.ParseBaseURL("base_url", own.BaseURL)
	if err != nil {
		return nil, err
	}
	client := upstream.NewHTTPClient(setup.Timeout)
	adapter.baseURL = base.String()
	adapter.exchange = func(ctx context.Context, call gatewayCall) (gatewayReply, error) {
		return postCall(ctx, client, adapter.baseURL, call)
	}
	return adapter, nil
}

func postCall(ctx context.Context, client *http.Client, baseURL string, call gatewayCall) (reply gatewayReply, err error) {
	var body bytes.Buffer
	if err := gob.NewEncoder(&body).Encode(call); err != nil {
		return reply, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, baseURL+"/calls", &body)
	if err != nil {
		return reply, err
	}
	response, err := client.Do(request)
	if err != nil {
		return reply, err
	}
	defer response.Body.Close()
	err = gob.NewDecoder(response.Body).Decode(&reply)
	return reply, err
}

func (a *gatewayAdapter) report(ctx context.Context, call gatewayCall) payments.Report {
	reply, err := a.exchange(ctx, call)
	if err != nil {
		return payments.Report{Result: upstream.FromError(err)}
	}
	return reply.Report
}

func (*gatewayAdapter) KeyLifetime() time.Duration { return 7 * 24 * time.Hour }

func (*gatewayAdapter) History() time.Duration { return 365 * 24 * time.Hour }

func (*gatewayAdapter) Check(money.Money) error { return nil }

func (*gatewayAdapter) Acknowledgement() upstream.Acknowledgement { return upstream.Acknowledgement{} }

func (a *gatewayAdapter) Start(ctx context.Context, request payments.Request) payments.Report {
	report := a.report(ctx, gatewayCall{Start: &request, WebhookURL: a.webhookURL})
	if request.Method == "" {
		report.PageURL = a.baseURL + "/pages/" + string(request.Reference)
	}
	return report
}

func (a *gatewayAdapter) Read(ctx context.Context, request payments.Request) payments.Report {
	return a.report(ctx, gatewayCall{Read: &request})
}

func (a *gatewayAdapter) Refund(ctx context.Context, request payments.RefundRequest) payments.Report {
	return a.report(ctx, gatewayCall{Refund: &request})
}

func (a *gatewayAdapter) Probe(ctx context.Context) error {
	_, err := a.exchange(ctx, gatewayCall{Since: time.Now()})
	return err
}

func (*gatewayAdapter) Notices(_ context.Context, request upstream.Inbound) ([]payments.Notice, error) {
	var notice gatewayNotice
	if json.Unmarshal(request.Body, &notice) != nil {
		return nil, upstream.ErrUnverified
	}
	return []payments.Notice{{ID: notice.ID, TopUp: notice.TopUp}}, nil
}

func (a *gatewayAdapter) NoticesSince(ctx context.Context, since time.Time) iter.Seq2[payments.Notice, error] {
	return func(yield func(payments.Notice, error) bool) {
		reply, err := a.exchange(ctx, gatewayCall{Since: since})
		if err != nil {
			yield(payments.Notice{}, err)
			return
		}
		for _, notice := range reply.Notices {
			if !yield(payments.Notice{ID: notice.ID, TopUp: notice.TopUp}, nil) {
				return
			}
		}
	}
}
