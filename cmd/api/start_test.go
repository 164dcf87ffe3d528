package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/platform/secrets"
	"github.com/holdfast/holdfast/internal/sandbox"
)

func TestABadSettingStopsStartUpByName(t *testing.T) {
	t.Parallel()
	s := newSite(t, sandbox.SupplierOptions{}, "")
	const acme = "[suppliers.acme]\ntype = \"generic\"\ntoken = \"t\"\nbase_url = \"http://127.0.0.1:1\"\n"
	for text, complaint := range map[string]string{
		`listne = "x"`:                     "listne: there is no such setting",
		`listen = 8080`:                    "listen:",
		`time_zone = "Mars/Olympus"`:       "time_zone:",
		"[reconcile]\ninterval = 5":        "reconcile.interval: must be a duration",
		"sandbox = true\nsandbox":          "line 2",
		acme + `timeout = "-1s"`:           "suppliers.acme.timeout:",
		acme + `tokn = "x"`:                "suppliers.acme.tokn: there is no such setting",
		acme + `key_lifetime = "${UNSET}"`: "suppliers.acme.key_lifetime: the environment variable UNSET is not set",
		"[suppliers.acme]\ntype = \"x\"":   "suppliers.acme.type:",
	} {
		s.configure(text)
		require.Contains(t, s.refused("serve"), complaint)
	}
}

func TestServeNeverGuessesADatabaseAKeyOrAMode(t *testing.T) {
	t.Parallel()
	s := newSite(t, sandbox.SupplierOptions{}, "")
	s.serve("").stop()

	right := s.env
	for override, complaint := range map[string]string{
		"DATABASE_URL=":                                    "set DATABASE_URL",
		secrets.Variable + "=":                             "HOLDFAST_SECRET_KEY is not set",
		secrets.Variable + "=short":                        "HOLDFAST_SECRET_KEY is malformed",
		secrets.Variable + "=" + secrets.NewKey().Encode(): "HOLDFAST_SECRET_KEY is not the key",
	} {
		s.env = append(slices.Clone(right), override)
		require.Contains(t, s.refused("serve"), complaint)
	}
	s.env = right
	text, err := os.ReadFile(s.config)
	require.NoError(t, err)
	s.configure(strings.Replace(string(text), "sandbox = true", "", 1))
	require.Contains(t, s.refused("serve"), "this is a sandbox database")
}

func TestSuppliersCheckSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	s := newSite(t, sandbox.SupplierOptions{}, "")
	require.Contains(t, s.run("suppliers", "check"), "ok     acme")
	s.env = append(s.env, "ACME_TOKEN=wrong-token")
	stdout, _, err := s.try("suppliers", "check")
	require.Error(t, err)
	require.Contains(t, stdout, "FAILED acme")
	require.NotContains(t, stdout, "wrong-token")
	require.Empty(t, s.supplier.Orders())
}

func TestTheDemoRunsOnItsOwnDatabase(t *testing.T) {
	t.Parallel()
	s := newSite(t, sandbox.SupplierOptions{}, "")
	s.configure(`listen = "127.0.0.1:0"`)
	dir := t.TempDir()
	output := s.run("demo", "--once", "--embedded", dir)
	require.Equal(t, 4, strings.Count(output, "fulfilled, purchases at the supplier: 1"), output)
	require.Contains(t, output, "in_doubt")
	s.run("verify", "--embedded", dir)

	var customers int
	require.NoError(t, s.db().QueryRow(t.Context(), "SELECT count(*) FROM customers").Scan(&customers))
	require.Zero(t, customers, "DATABASE_URL is left alone")
}
