package console

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/console/internal/store"
	"github.com/holdfast/holdfast/internal/idempotency"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/wallet"
)

var (
	errStale   = fault.Refused("stale", "this changed after you opened the page, so nothing was done. Check how it stands now before you go on")
	errSpent   = fault.Refused("spent", "this form has been carried out already, with other values. Sending it again will be a second action")
	errWaiting = fault.Busy("request_in_progress", "an earlier form is still being carried out. Reload this page in a moment: it cannot act twice")
	// errReviewed rolls back a trial run.
	errReviewed = errors.New("reviewed")
)

// state sums up what the operator is deciding on: the facts shown, the values
// offered, and the last thing that anyone did to the subject.
func (f form) state(ctx context.Context, tx *postgres.Tx) (string, error) {
	var latest page.Page[access.AuditEntry]
	var err error
	if f.subject != "" {
		latest, err = access.ListAudit(ctx, tx, access.AuditFilter{Subject: f.subject}, page.Request{Limit: 1})
	}
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, f.Facts, f.Fields, latest.Data))), err
}

// effect is what an action does to a wallet.
type effect struct{ Before, After wallet.Wallet }

type effectLine struct {
	Label                 string
	Before, Change, After money.Money
}

// Lines returns the wallet's three figures.
func (e effect) Lines() []effectLine {
	line := func(label string, before, after money.Money) effectLine {
		return effectLine{label, before, after.Sub(before), after}
	}
	return []effectLine{
		line("Balance", e.Before.Balance, e.After.Balance),
		line("Held", e.Before.Held, e.After.Held),
		line("Available", e.Before.Available, e.After.Available),
	}
}

// submit answers a form that has come back.
func (s *server) submit(w http.ResponseWriter, r *request, load formLoader) error {
	if err := readForm(w, r); err != nil {
		return err
	}
	ctx, in := r.Context(), &submission{request: r}
	in.by = r.operator.Because(in.get("reason"))

	var f form
	err := s.DB.Tx(ctx, func(tx *postgres.Tx) (err error) {
		// Forms on one thing take turns: a double click waits for the first and is
		// answered alike, and the second of two operators finds their page stale.
		if err := store.New(tx).FormLock(ctx, cmp.Or(named[string](r), r.URL.Path)); postgres.IsUnavailable(err) {
			return errWaiting
		} else if err != nil {
			return err
		}
		if f, err = prepare(ctx, tx, r, load); err != nil {
			return err
		}
		switch step := in.get("step"); {
		case step == "edit":
			return errReviewed
		case f.wallet != "" && step != "confirm":
			return s.review(ctx, tx, &f, in)
		}
		return s.commit(ctx, tx, f, in)
	})

	problem := fault.As(err)
	switch {
	case err == nil && in.Secret != "":
		return s.render(w, r, show("secret", in.Notice, in.outcome))
	case err == nil:
		setCookie(w, r, noticeCookie, in.Notice, time.Minute)
		return redirect(w, r, in.Next)
	case errors.Is(err, errReviewed), problem != nil && f.Token != "":
		return s.render(w, r, f.again(in, problem))
	default:
		return err
	}
}

// again shows a form once more, with what was typed and the problem, if there is one.
func (f form) again(in *submission, problem *fault.Error) view {
	for i := range f.Fields {
		f.Fields[i].Value = in.get(f.Fields[i].Name)
	}
	var status int
	if problem != nil {
		status = statusOf(problem)
		if !placeProblem(f.Fields, problem) {
			f.Problem = sentence(problem.Error())
		}
	}
	// The token and the state move on only once the operator has been told why.
	if problem == nil || problem.Code != fault.Code(errStale) && problem.Code != fault.Code(errSpent) {
		f.Token, f.Seen = in.get("token"), in.get("seen")
	}
	return view{template: "form", Title: f.Title, Data: f, status: status}
}

// attempt checks a submission and runs its action.
func (f form) attempt(ctx context.Context, tx *postgres.Tx, in *submission) error {
	if in.get("seen") != f.Seen || f.do == nil {
		return errStale
	}
	if err := in.by.RequireReason(); err != nil {
		return err
	}
	return f.do(ctx, tx, in)
}

// review runs the real action, notes what it did to the wallet, and has it
// rolled back. So the effect shown cannot differ from the rules.
func (s *server) review(ctx context.Context, tx *postgres.Tx, f *form, in *submission) error {
	if err := f.attempt(ctx, tx, in); err != nil {
		return err
	}
	book, err := wallet.Lock(ctx, tx, f.wallet)
	if err != nil {
		return err
	}
	// While we hold the wallet, another connection sees it exactly as we found it.
	reading, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	before, err := wallet.Get(reading, s.DB, f.wallet)
	if err != nil {
		return err
	}
	f.Effect = &effect{Before: before, After: book.Wallet(f.wallet)}
	return errReviewed
}

// commit runs the action once for the form's token, and leaves its outcome in the submission.
func (s *server) commit(ctx context.Context, tx *postgres.Tx, f form, in *submission) error {
	key, err := idempotency.ParseKey(in.get("token"))
	if err != nil {
		return errStale
	}
	fingerprint := sha256.Sum256([]byte(in.URL.RequestURI() + " " + in.PostForm.Encode()))
	once := idempotency.Request{Client: id.Client(in.operator.ID), Key: key, Fingerprint: fingerprint[:]}
	answers, err := idempotency.Run(ctx, tx, s.Box, []idempotency.Request{once}, func([]int) ([]idempotency.Answer, error) {
		in.outcome = outcome{Next: f.Back, Notice: f.done}
		if err := f.attempt(ctx, tx, in); err != nil {
			return nil, err
		}
		body, err := json.Marshal(in.outcome) //nolint:gosec // one with a secret is stored encrypted
		return []idempotency.Answer{{Status: http.StatusOK, Body: body, Secret: in.Secret != ""}}, err
	})
	switch {
	case err != nil:
		return err
	case fault.Code(answers[0].Err) == "idempotency_key_reused":
		return errSpent
	case answers[0].Err != nil:
		return answers[0].Err
	}
	return json.Unmarshal(answers[0].Body, &in.outcome)
}
