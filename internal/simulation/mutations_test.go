package simulation

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

var runMutations = flag.Bool("mutations", false, "remove each safeguard in turn, and require the simulation to fail")

// edit replaces the one place where a file has some text.
type edit struct{ file, from, to string }

var safeguards = []struct {
	name     string
	caughtBy rule
	removal  []edit
}{
	{"the stale-attempt guard", staleWorkerActed, []edit{
		{"internal/orders/settle.go", "r != nil && r.attempt == seen.attempt", "r != nil"},
	}},
	{"the settle window", doublePurchase, []edit{
		{"internal/orders/decide.go", "p.DoubtUntil.Add(rules.SettleWindow)", "p.DoubtUntil"},
	}},
	{"the same key on a resend", doublePurchase, []edit{
		{"internal/orders/queue.go", "request := r.request()", "request := r.request()\nrequest.Key += fmt.Sprint(r.attempt)"},
	}},
	{"distrust of a resend's refusal", purchaseWithoutDebit, []edit{
		{"internal/orders/decide.go", "if p.Rounds == 0 {\n\t\t\treturn failWith(result)", "if true {\n\t\t\treturn failWith(result)"},
	}},
	{"the record of a claimed send", doublePurchase, []edit{
		{"internal/orders/decide.go", "case r.claimed:\n\t\treturn true\n", ""},
	}},
	{"the funds check", overspend, []edit{
		{"internal/wallet/wallet.go", "case w.Available.Cmp(amount) < 0:", "case false:"},
		{"db/migrations/00004_wallet.sql", "NEW.held > OLD.held AND NEW.held > NEW.balance", "false"}, // or PostgreSQL would refuse
	}},
}

// writeOverlay writes edited copies, and returns the file that tells the go
// command to build with them. The source is not touched.
func writeOverlay(t *testing.T, edits []edit) string {
	dir, replaced := t.TempDir(), map[string]string{}
	for _, e := range edits {
		original, err := filepath.Abs(filepath.Join("..", "..", e.file))
		require.NoError(t, err)
		source, err := os.ReadFile(original)
		require.NoError(t, err)
		require.Equal(t, 1, strings.Count(string(source), e.from), "%s must have %q once; if the safeguard has moved, move its removal too", e.file, e.from)
		replaced[original] = filepath.Join(dir, filepath.Base(original))
		require.NoError(t, os.WriteFile(replaced[original], []byte(strings.Replace(string(source), e.from, e.to, 1)), 0o600))
	}
	overlay, err := json.Marshal(map[string]map[string]string{"Replace": replaced})
	require.NoError(t, err)
	path := filepath.Join(dir, "overlay.json")
	require.NoError(t, os.WriteFile(path, overlay, 0o600))
	return path
}

func TestEachRemovalStillFitsTheSource(t *testing.T) {
	t.Parallel()
	for _, safeguard := range safeguards {
		require.FileExists(t, writeOverlay(t, safeguard.removal), safeguard.name)
	}
}

func TestTheSimulationFailsWithoutEachSafeguard(t *testing.T) {
	if !*runMutations {
		t.Skip("this builds and runs the simulation once for each safeguard: make mutations")
	}
	verdicts := regexp.MustCompile(`\[[a-z ]+\] broken \d+ time\(s\)`)
	for _, safeguard := range safeguards {
		t.Run(safeguard.name, func(t *testing.T) {
			t.Parallel()
			output, err := exec.CommandContext(t.Context(), "go", "test", "-overlay", writeOverlay(t, safeguard.removal), "-vet", "off", "-count", "1",
				"-run", "Promises", ".", "-seed", fmt.Sprint(*firstSeed), "-spells", fmt.Sprint(*spells)).CombinedOutput()
			require.Error(t, err, "the simulation passed")
			caught := strings.Join(verdicts.FindAllString(string(output), -1), ", ")
			require.Contains(t, caught, "["+safeguard.caughtBy+"]", "%s", output)
			t.Log(caught)
		})
	}
}
