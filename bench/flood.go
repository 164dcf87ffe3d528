package main

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/tidwall/gjson"
)

type floodCommand struct{}

// undecided makes a stub answer that every order is pending, and counts the re-reads.
type undecided struct{ rereads atomic.Int64 }

func (u *undecided) wrap(next http.Handler) http.Handler {
	const pending = `{"id":"o-1","reference":%q,"state":"pending"}`
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case r.URL.Path != "/v1/orders":
			next.ServeHTTP(w, r)
		case r.Method == http.MethodPost:
			body, _ := io.ReadAll(r.Body)
			fmt.Fprintf(w, pending, gjson.GetBytes(body, "reference").Str)
		default:
			u.rereads.Add(1)
			fmt.Fprintf(w, `{"data":[`+pending+`]}`, r.URL.Query().Get("reference"))
		}
	})
}

// Run has every client send signed webhooks, each with a new id, about one pending order.
func (floodCommand) Run(ctx context.Context, l *lab) error {
	secret := "whsec_" + base64.StdEncoding.EncodeToString([]byte(rand.Text()))
	signer, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return err
	}
	var waiting undecided
	supplier := newStub(waiting.wrap)
	defer supplier.Close()
	s, err := l.openShop(ctx, "", 1, supplier.settings("noisy")+fmt.Sprintf("webhook_secrets = [%q]\n", secret))
	if err != nil {
		return err
	}
	defer s.close()
	if err := s.putDomains(ctx, "net", "noisy"); err != nil {
		return err
	}
	order, err := s.place(ctx, s.anyCustomer(), "net")
	if err == nil {
		err = awaitNone(ctx, s.database, "SELECT FROM orders WHERE state <> 'pending'")
	}
	if err != nil {
		return err
	}

	sender := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: clients}}
	body, before := fmt.Sprintf(`{"type":"order.updated","data":{"reference":%q}}`, order), waiting.rereads.Load()
	sent, err := saturate(ctx, l.Duration, func(ctx context.Context) error { return notify(ctx, sender, s.url+"/webhooks/noisy", signer, body) })
	if err != nil {
		return err
	}
	show("webhooks about one order", float64(sent), "")
	show("  acknowledged", float64(sent)/l.Duration.Seconds(), "a second")
	atMost("  re-reads of the order", float64(waiting.rereads.Load()-before), l.Duration.Seconds()+2, "")
	return s.verify(ctx)
}

func notify(ctx context.Context, client *http.Client, address string, signer *standardwebhooks.Webhook, body string) error {
	noticeID, now := rand.Text(), time.Now()
	signature, err := signer.Sign(noticeID, now, []byte(body))
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set(standardwebhooks.HeaderWebhookID, noticeID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, signature)
	return discardReply(client, request)
}
