package console_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app/apptest"
)

type step = chromedp.Action[chromedp.Void]

// browser is a headless Chromium.
type browser struct {
	t   *testing.T
	ctx context.Context
	url string
}

func newBrowser(t *testing.T, s *site) *browser {
	t.Helper()
	program, err := exec.LookPath("chromium")
	if err != nil && os.Getenv("CI") == "" {
		t.Skip("there is no chromium on PATH, so the console is not tested in a browser")
	}
	require.NoError(t, err, "CI must test the console in a browser")

	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(program), chromedp.DisableGPU, chromedp.WindowSize(1280, 900),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true), chromedp.StartTimeout(time.Minute))
	if os.Geteuid() == 0 {
		options = append(options, chromedp.NoSandbox) // it does not start as root otherwise
	}
	ctx, stop := context.WithTimeout(context.Background(), 3*time.Minute)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	t.Cleanup(stop)
	return &browser{t, ctx, s.url}
}

// load takes steps that end on a new page, and returns its status.
func (b *browser) load(steps ...step) int {
	b.t.Helper()
	response, err := chromedp.RunResponse(b.ctx, steps...)
	require.NoError(b.t, err)
	return int(response.Status)
}

func (b *browser) open(path string) int { return b.load(chromedp.Navigate(b.url + path)) }

func (b *browser) says(text string) {
	b.t.Helper()
	require.Contains(b.t, b.text(), text)
}

func (b *browser) text() string {
	text, err := chromedp.Run(b.ctx, chromedp.Text(chromedp.CSS("main")))
	require.NoError(b.t, err)
	return text
}

func click(label string) step {
	return chromedp.Click(chromedp.Search(fmt.Sprintf(`//*[self::a or self::button][normalize-space()=%q]`, label)))
}

func fill(field, text string) step {
	return chromedp.SendKeys(chromedp.CSS(fmt.Sprintf("[name=%q]", field)), text)
}

func (b *browser) signIn(role access.Role) {
	b.t.Helper()
	b.open("/")
	b.load(fill("name", string(role)+kb.Tab+password+kb.Enter))
	b.says("Overview")
}

// One browser serves all of these, in turn: starting it is most of the cost.
func TestInABrowser(t *testing.T) {
	t.Parallel()
	s := newSite(t, apptest.Options{})
	b := newBrowser(t, s)
	s.hire(access.Finance)
	s.hire(access.Viewer)
	customer := s.Customer("50.00")
	order := s.doubtful(customer, "unsure.com")

	t.Log("a viewer can change nothing")
	b.signIn(access.Viewer)
	b.open("/orders/" + order)
	b.says("In doubt")
	require.NotContains(t, b.text(), "Mark fulfilled")
	require.Equal(t, http.StatusForbidden, b.open("/orders/"+order+"/fulfil"))
	b.load(click("Sign out"))

	t.Log("the first Tab offers to skip to the content")
	b.signIn(access.Finance)
	require.NoError(t, chromedp.Do(b.ctx, chromedp.KeyEvent(kb.Tab+kb.Enter)))
	focused, err := chromedp.Run(b.ctx, chromedp.Poll[bool](`document.activeElement.id == "content"`))
	require.NoError(t, err)
	require.True(t, focused)

	t.Log("an order in doubt is resolved")
	b.load(fill("q", "unsure.com"+kb.Enter))
	b.load(click("Purchase of unsure.com"))
	b.load(click("Mark fulfilled"))
	b.load(fill("reason", "The supplier confirmed it."+kb.Tab+kb.Enter))
	b.says("−12.00")
	s.WantWallet(customer, "50.00", "12.00")
	b.load(click("Mark fulfilled"))
	b.says("The supplier confirmed it.")
	s.WantWallet(customer, "38.00", "0.00")

	t.Log("and refunded")
	b.load(click("Refund"))
	b.load(fill("reason", "Goodwill."), click("Review the effect"))
	b.says("+12.00")
	b.load(click("Refund"))
	b.says("The refund is in the wallet.")
	s.WantWallet(customer, "50.00", "0.00")

	t.Log("a statement is uploaded, at the second try")
	b.load(click("Statements"))
	b.load(click("Upload statement"))
	upload := func(amount string, more ...step) int {
		file := filepath.Join(t.TempDir(), "january.csv")
		require.NoError(t, os.WriteFile(file, []byte("date,name,amount,currency\n2027-01-04,stray.com,"+amount+",EUR\n"), 0o600))
		return b.load(append(more, chromedp.SetUploadFiles(chromedp.CSS("[name=file]"), []string{file}), chromedp.Click(chromedp.CSS("[value=confirm]")))...)
	}
	require.Equal(t, http.StatusUnprocessableEntity, upload("nine", fill("reason", "January.")))
	b.says("nine")
	upload("9.50")
	b.says("unknown_to_us")
	b.says("stray.com")

	b.load(click("Statements"))
	b.load(click("Withdraw"))
	b.load(fill("reason", "Wrong file."), click("Withdraw statement"))
	require.Empty(t, s.OpenDiscrepancies())
}
