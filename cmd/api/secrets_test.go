package main

import (
	"encoding/base64"
	"encoding/hex"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/platform/postgres/pgtest"
	"github.com/holdfast/holdfast/internal/platform/secrets"
)

// disguises returns the forms in which a secret could lie in a text.
func disguises(secret string) []string {
	forms := []string{secret, url.QueryEscape(secret), hex.EncodeToString([]byte(secret))}
	for skip := range 3 { // inside a longer text, it may begin anywhere in a group of three bytes
		whole := []byte(secret)[skip:]
		whole = whole[:len(whole)/3*3]
		forms = append(forms, base64.StdEncoding.EncodeToString(whole), base64.URLEncoding.EncodeToString(whole))
	}
	if encoded, signs := strings.CutPrefix(secret, "whsec_"); signs {
		if raw, err := base64.StdEncoding.DecodeString(encoded); err == nil {
			forms = append(forms, encoded, hex.EncodeToString(raw))
		}
	}
	return forms
}

func TestSecrets(t *testing.T) {
	t.Parallel()
	r := takeTour(t)

	// The key is rotated under a running instance, which is not disturbed.
	next := secrets.NewKey().Encode()
	r.secrets, r.env = append(r.secrets, next), append(r.env, nextKeyVariable+"="+next)
	r.shown.WriteString(r.run("secrets", "rotate"))
	key := r.createKey()
	r.api.stop()
	logs := r.api.log.String()

	for _, args := range [][]string{{"serve"}, {"secrets", "rotate"}} {
		complaint := r.refused(args...)
		require.Contains(t, complaint, "is not the key", "the old key is refused")
		logs += complaint
	}
	r.env = append(r.env, secrets.Variable+"="+next)
	r.api = r.serve(r.api.Secret)
	require.Equal(t, key.Body, r.createKey().Body, "a sealed response still replays")
	replay := r.api.PostKey(tourReplayKey, "/v1/orders", replayRequest(r.customer)).Want(http.StatusAccepted)
	require.Equal(t, "true", replay.Header.Get("Idempotent-Replayed"))
	r.api.Get("/v1/services/"+r.domain+"/domain").Has("registrant.last_name", tourContact["last_name"].(string))
	r.api.stop()

	// The dump holds the stored responses, and gives every bytea in hex.
	places := map[string]string{"the log": logs + r.api.log.String(), "replies": r.shown.String(), "the dump": pgtest.Dump(t, r.url)}
	require.Contains(t, places["the dump"], hex.EncodeToString([]byte(tourReplayName)), "the search can see into stored responses")
	for place, text := range places {
		for _, secret := range r.secrets {
			require.NotEmpty(t, secret)
			for _, form := range disguises(secret) {
				if at := strings.Index(text, form); at >= 0 {
					t.Errorf("%q is in %s: %s", secret, place, text[max(at-200, 0):at+len(form)])
				}
			}
		}
	}
}
