package events_test

import (
	"net/http"
	"net/netip"
	"strings"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/platform/signature"
)

func (h webhook) verifies(t *testing.T, secret string) bool {
	t.Helper()
	official, err := standardwebhooks.NewWebhook(secret)
	require.NoError(t, err)
	return official.VerifyIgnoringTimestamp(h.body, h.header) == nil // the library has no fake clock
}

func (w world) deliverOne(r *receiver, after time.Duration) webhook {
	w.T.Helper()
	w.record(notes(1)...)
	w.flushAfter(after)
	hooks := r.take()
	require.Len(w.T, hooks, 1)
	return hooks[0]
}

func TestEitherSecretVerifiesDuringARotation(t *testing.T) {
	t.Parallel()
	w := newWorld(t, table{})
	const old = "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw" // that of the published vector
	r := w.receiver(status(http.StatusOK), object{"secret": old})
	hook := w.deliverOne(r, 0)
	require.True(t, hook.verifies(t, old))
	require.JSONEq(t, w.Get("/v1/events").Text("data.0"), string(hook.body))

	fresh := w.PostKey("rotation", r.path+"/rotate", nil).Want(http.StatusOK).Text("secret")
	w.PostKey("rotation", r.path+"/rotate", nil).Has("secret", fresh)
	hook = w.deliverOne(r, 23*time.Hour)
	require.True(t, hook.verifies(t, old) && hook.verifies(t, fresh))
	hook = w.deliverOne(r, time.Hour)
	require.True(t, !hook.verifies(t, old) && hook.verifies(t, fresh))

	latest := w.Post(r.path+"/rotate", object{"overlap": "0s"}).Text("secret")
	hook = w.deliverOne(r, 0)
	require.True(t, !hook.verifies(t, fresh) && hook.verifies(t, latest))

	require.NotContains(t, w.Get(r.path).Body+w.Get("/v1/webhook-endpoints").Body, "whsec_")
	var readable int
	require.NoError(t, w.DB.QueryRow(t.Context(), `
		SELECT count(*) FROM (SELECT k::text FROM idempotency_keys k UNION ALL SELECT e::text FROM webhook_endpoints e) AS dump (line)
		WHERE line LIKE '%whsec_%' OR line LIKE '%' || encode('whsec_', 'hex') || '%'`).Scan(&readable))
	require.Zero(t, readable)
}

func TestAnAsymmetricEndpointIsGivenOnlyThePublicKey(t *testing.T) {
	t.Parallel()
	w := newWorld(t, table{})
	r := w.receiver(status(http.StatusOK), object{"signature": "v1a"})
	rotated := w.Post(r.path+"/rotate", nil)
	hook := w.deliverOne(r, 0)
	for _, public := range []string{r.created.Has("secret", "").Text("public_key"), rotated.Has("secret", "").Text("public_key")} {
		require.True(t, strings.HasPrefix(public, "whpk_"))
		keys, err := signature.Parse(public)
		require.NoError(t, err)
		_, err = keys.Verify(hook.header, hook.body, w.Clock.Now())
		require.NoError(t, err)
	}
}

func TestEveryTypeIsDocumentedAndHasASampleThatStaysOutOfTheFeed(t *testing.T) {
	t.Parallel()
	w := newWorld(t, table{})
	r := w.receiver(status(http.StatusOK), object{"event_types": []string{"note.made"}})
	document := gjson.Parse(w.Get("/openapi.json").Body)
	types := w.Get("/v1/event-types").List("data.#.name")
	for _, name := range types {
		w.Post(r.path+"/test", object{"type": name}).Want(http.StatusAccepted).Has("test", "true")
	}
	w.flushAfter(0)
	samples := map[string]gjson.Result{}
	for _, hook := range r.take() {
		require.True(t, hook.verifies(t, r.created.Text("secret")))
		require.True(t, gjson.GetBytes(hook.body, "test").Bool())
		samples[gjson.GetBytes(hook.body, "type").String()] = gjson.GetBytes(hook.body, "data")
	}
	for _, name := range types {
		schema := document.Get("webhooks." + gjson.Escape(name) + ".post.requestBody.content.application/json.schema.properties.data")
		if component, named := strings.CutPrefix(schema.Get("$ref").String(), "#/components/schemas/"); named {
			schema = document.Get("components.schemas." + component)
		}
		require.True(t, schema.IsObject(), name)
		for _, field := range schema.Get("required").Array() {
			require.True(t, samples[name].Get(field.String()).Exists(), "%s in %s", field, name)
		}
	}
	require.JSONEq(t, `["ord_test","fulfilled","example.com","12.00",null]`, samples["order.fulfilled"].Get("[id,state,name,total,failure]").Raw)
	require.True(t, samples["order.failed"].Get("failure.code").Exists())
	w.Get("/v1/events").Has("data", "[]")
}

func TestEndpointChangesAreCheckedAndAudited(t *testing.T) {
	t.Parallel()
	w := newWorld(t, table{})
	r := w.receiver(status(http.StatusOK), nil)
	url := r.created.Text("url")
	for named, body := range map[string]object{
		"url":         {"url": "shop"},
		"order.eaten": {"url": url, "event_types": []string{"order.eaten"}},
		"secret":      {"url": url, "secret": "whsec_c2hvcnQ="},
		"concurrency": {"url": url, "concurrency": 257},
	} {
		require.Contains(t, w.Post("/v1/webhook-endpoints", body).WantProblem(http.StatusBadRequest, "invalid_request").Body, named)
	}
	w.As(access.Storefront).Post("/v1/webhook-endpoints", object{"url": url}).Want(http.StatusForbidden)

	w.Do(http.MethodPatch, r.path, object{"event_types": []string{"note.dropped"}}).Has("url", url)
	w.record(noted.With(note{}), dropped.With(note{}))
	w.flushAfter(0)
	require.Len(t, r.take(), 1)
	w.Post(r.path+"/disable", nil).Has("state", "disabled")
	w.Post(r.path+"/enable", nil).Has("state", "enabled")
	w.Do(http.MethodDelete, r.path, nil).Want(http.StatusOK)
	w.record(dropped.With(note{}))
	w.flushAfter(0)
	require.Empty(t, r.take())
	w.Post(r.path+"/enable", nil).Want(http.StatusNotFound)

	var audited int
	require.NoError(t, w.DB.QueryRow(t.Context(), "SELECT count(DISTINCT action) FROM audit_log WHERE subject = $1", r.created.Text("id")).Scan(&audited))
	require.Equal(t, 5, audited)
}

// These are decisions alone: nothing is resolved or dialled.
func TestTheGuardsDecisions(t *testing.T) {
	t.Parallel()
	settings, err := app.ParseSettings(table{"events": table{"allow_networks": []any{"10.1.0.0/16"}}})
	require.NoError(t, err)
	guards := map[string]events.Guard{"default": {}, "sandbox": {Loopback: true}, "named": {Networks: settings.Events.AllowNetworks}}
	for url, allowedBy := range map[string]string{
		"https://shop.example.com:8443/hooks?a=b": "default sandbox named",
		"https://93.184.216.34/":                  "default sandbox named",
		"https://[2606:2800:220:1::1]/":           "default sandbox named",
		"http://127.0.0.1:9000/":                  "sandbox",
		"https://[::1]/":                          "sandbox",
		"https://[::ffff:127.0.0.1]/":             "sandbox",
		"http://LOCALHOST./":                      "sandbox",
		"http://10.1.2.3/":                        "named",
		"http://shop.internal/":                   "named",
		"http://93.184.216.34/":                   "",
		"https://10.2.0.1/":                       "",
		"https://169.254.0.1/":                    "",
		"https://100.64.0.1/":                     "",
		"https://0.0.0.0/":                        "",
		"https://[fd00::1]/":                      "",
		"https://[fe80::1%25eth0]/":               "",
		"https://[64:ff9b::a00:1]/":               "",
		"https://2130706433/":                     "",
		"https://0x7f.1/":                         "",
		"https://user:word@shop.example.com/":     "",
		"https://shop.example.com:70000/":         "",
		"ftp://shop.example.com/":                 "",
		"https:///hooks":                          "",
	} {
		for name, guard := range guards {
			require.Equal(t, strings.Contains(allowedBy, name), guard.CheckURL(url) == nil, "%s under %s", url, name)
		}
	}
	require.Error(t, guards["named"].CheckAddress("http", netip.MustParseAddr("93.184.216.34")), "a name that resolves outside the networks")

	_, err = app.ParseSettings(table{"events": table{"allow_networks": []any{"office"}}})
	require.ErrorContains(t, err, "events.allow_networks")
}

func TestTheGuardJudgesTheAddressThatIsDialled(t *testing.T) {
	t.Parallel()
	w := newWorld(t, table{})
	r := w.receiver(status(http.StatusOK), nil)
	w.record(notes(1)...)
	strict := events.NewSender(w.DB, &events.Endpoints{Box: w.App.Box, Clock: w.Clock}, time.Second, w.App.Log)
	require.NoError(t, strict.Flush(t.Context()))
	require.Empty(t, r.take())
	require.Contains(t, w.Get(r.path+"/deliveries").Text("data.0.attempts.0.error"), "127.0.0.1 is not a public address")
}
