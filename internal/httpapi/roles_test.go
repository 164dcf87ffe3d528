package httpapi_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/tidwall/gjson"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app/apptest"
)

// allowed is the table of roles in docs/storefront.md, written apart from the
// routes so that a route with the wrong permission fails. The first match counts.
var allowed = []struct {
	route *regexp.Regexp
	roles string
}{
	{regexp.MustCompile(`/v1/(keys|webhook-endpoints)`), "admin"},
	{regexp.MustCompile(`^GET `), "viewer storefront finance admin"},
	{regexp.MustCompile(`/v1/(products|pauses|sandbox)`), "admin"},
	{regexp.MustCompile(`/(credits|threshold)$`), "storefront finance admin"},
	{regexp.MustCompile(`/(refunds|reversals|reinstatements|payouts|charges|adjustments|freeze|unfreeze|resolve|reread|consent|notes|end|lift-hold|price)$`), "finance admin"},
	{regexp.MustCompile(`/v1/(closings|statements|inventories|recovery)`), "finance admin"},
	{regexp.MustCompile(`/v1/(customers|quotes|orders|services|top-ups)`), "storefront admin"},
}

func TestEveryRouteNeedsAKeyAndTheRightRole(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	stranger := apptest.NewClient(t, w.URL, "")
	clients := map[access.Role]*apptest.Client{}
	for _, role := range access.Roles() {
		clients[role] = w.As(role)
	}

	var routes int
	for template, operations := range gjson.Get(stranger.Get("/openapi.json").Want(200).Body, "paths").Map() {
		for method := range operations.Map() {
			routes++
			method = strings.ToUpper(method)
			route, path := method+" "+template, regexp.MustCompile(`\{\w+\}`).ReplaceAllString(template, "x")
			status := func(client *apptest.Client) int { return client.Do(method, path, nil, "Idempotency-Key", route).Status }
			require.Equal(t, http.StatusUnauthorized, status(stranger), route)
			require.Equal(t, http.StatusUnauthorized, status(apptest.NewClient(t, w.URL, "hf_wrong")), route)

			var roles []string
			for _, rule := range allowed {
				if roles == nil && rule.route.MatchString(route) {
					roles = strings.Fields(rule.roles)
				}
			}
			for role, client := range clients {
				got := status(client)
				if may := slices.Contains(roles, string(role)); may == (got == http.StatusForbidden) || got >= http.StatusInternalServerError {
					t.Errorf("%s as %s: %d", route, role, got)
				}
			}
		}
	}
	require.Greater(t, routes, 30)
	stranger.Get("/healthz").Want(200)
	stranger.Get("/readyz").Want(200)
}
