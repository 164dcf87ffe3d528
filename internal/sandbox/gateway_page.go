package sandbox

import (
	"html/template"
	"net/http"

	"github.com/holdfast/holdfast/internal/payments"
)

var paymentPage = template.Must(template.New("").Parse(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Sandbox payment</title>
<style>
  :root { color-scheme: light dark }
  body { font: 1rem/1.5 system-ui, sans-serif; max-width: 26rem; margin: 15vh auto; padding: 0 1rem }
  button { font: inherit; padding: .5rem 1.25rem; margin-right: .5rem }
</style>
<main>
  <h1>Pay {{.Amount}}</h1>
  <p>This is the sandbox. No card is needed, and no real money moves.</p>
  {{if .SaveMethod}}<p>The means of payment will be saved for automatic top-ups.</p>{{end}}
  <form method="post">
    <button name="outcome" value="pay">Pay</button>
    <button name="outcome" value="decline">Decline</button>
  </form>
</main>
</html>
`))

// open returns what an open page was made for, or answers that there is none.
func (g *Gateway) open(w http.ResponseWriter, r *http.Request) (payments.Request, bool) {
	g.mu.Lock()
	defer g.mu.Unlock()
	p := g.find(payments.TopUpID(r.PathValue("id")))
	if p == nil || p.stage != payments.StageWaiting {
		http.Error(w, "This payment page has been used, or has expired.", http.StatusGone)
		return payments.Request{}, false
	}
	return p.request, true
}

func (g *Gateway) showPage(w http.ResponseWriter, r *http.Request) {
	if request, ok := g.open(w, r); ok {
		w.Header().Set("Content-Type", "text/html; charset=utf-8")
		_ = paymentPage.Execute(w, request)
	}
}

func (g *Gateway) submitPage(w http.ResponseWriter, r *http.Request) {
	request, ok := g.open(w, r)
	if !ok {
		return
	}
	r.Body = http.MaxBytesReader(w, r.Body, 1<<10)
	act := map[string]func(payments.TopUpID) error{"pay": g.Pay, "decline": g.Decline}[r.PostFormValue("outcome")]
	if act == nil {
		http.Error(w, "outcome must be pay or decline", http.StatusBadRequest)
		return
	}
	if err := act(request.Reference); err != nil {
		http.Error(w, err.Error(), http.StatusGone)
		return
	}
	http.Redirect(w, r, request.ReturnURL, http.StatusSeeOther)
}
