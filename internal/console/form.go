package console

import (
	"context"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// form is one action, as it stands at this moment. A page describes it, and
// submit.go does the rest alike for all: the reason, the review, the token, the
// check that nothing has changed, and the errors.
type form struct {
	Title  string // also on its button
	About  string
	Danger bool
	Back   string // where to go afterwards
	Facts  []fact // shown, and checked to be the same when the form comes back
	Fields []field

	subject string      // as the audit log names it; any entry there makes open forms stale
	wallet  id.Customer // if money may move: the effect is then shown before it is confirmed
	done    string
	do      func(context.Context, *postgres.Tx, *submission) error // nil if its subject is gone

	// The rest is set as the form is served.
	Token, Seen string
	Problem     string // one that belongs to no field
	Effect      *effect
}

type fact struct{ Label, Value string }

// field is one input. Its Name is the one that the use case's faults give.
type field struct {
	Name, Label, Hint string
	Value             string
	Type              string   // "text" unless given; or "textarea", "date", "file"
	Choices           []choice // make it a menu
	Optional          bool
	Narrow            bool // shares its line with others
	NewLine           bool // but not with those before it
	Problem           string
}

type choice struct{ Value, Label string }

// choices labels values with their own spelling.
func choices[T ~string](values ...T) []choice {
	all := make([]choice, len(values))
	for i, value := range values {
		all[i] = choice{string(value), string(value)}
	}
	return all
}

var reasonField = field{Name: "reason", Label: "Reason", Type: "textarea", Hint: "Kept in the audit log with your name."}

// NeedsReview reports whether the next step only shows the effect.
func (f form) NeedsReview() bool { return f.wallet != "" && f.Effect == nil }

// TakesFile reports whether the form must be sent as multipart.
func (f form) TakesFile() bool {
	return slices.ContainsFunc(f.Fields, func(one field) bool { return one.Type == "file" })
}

// submission is what was typed into a form.
type submission struct {
	*request
	by access.Decision
	outcome
}

// outcome is what the operator is shown afterwards. An action may change it.
// It is stored with the form's token, for a repeat.
type outcome struct {
	Next   string `json:"next"`
	Notice string `json:"notice"`
	Secret string `json:"secret,omitempty"` // shown once, in place of going on
}

func (s *submission) get(name string) string { return strings.TrimSpace(s.PostForm.Get(name)) }

// optional returns nil for a field that was left empty.
func (s *submission) optional(name string) *string {
	if s.get(name) == "" {
		return nil
	}
	return new(s.get(name))
}

type formLoader func(context.Context, *postgres.Tx, *request) (form, error)

// form registers an action: GET shows it, and POST reviews it or carries it out.
func (s *server) form(path string, needs access.Permission, load formLoader) {
	s.blankForm(path, needs, load)
	s.router.Post(path, s.signedIn(needs, func(w http.ResponseWriter, r *request) error { return s.submit(w, r, load) }))
}

func (s *server) blankForm(path string, needs access.Permission, load formLoader) {
	s.page(path, needs, func(ctx context.Context, tx *postgres.Tx, r *request) (view, error) {
		f, err := prepare(ctx, tx, r, load)
		return show("form", f.Title, f), err
	})
}

// prepare loads a form and adds what every form has.
func prepare(ctx context.Context, tx *postgres.Tx, r *request, load formLoader) (form, error) {
	f, err := load(ctx, tx, r)
	if err != nil {
		return f, err
	}
	// What is typed is written into the fields, and a loader may give every request the same ones.
	f.Fields = slices.Clone(f.Fields)
	if !slices.ContainsFunc(f.Fields, func(one field) bool { return one.Name == reasonField.Name }) {
		f.Fields = append(f.Fields, reasonField)
	}
	f.Token = rand.Text()
	f.Seen, err = f.state(ctx, tx)
	return f, err
}

// placeProblem puts a fault beside the field that it names, and reports whether there is one.
func placeProblem(fields []field, problem *fault.Error) bool {
	i := slices.IndexFunc(fields, func(one field) bool { return one.Name == problem.Field })
	if i >= 0 {
		fields[i].Problem = sentence(problem.Message)
	}
	return i >= 0
}

// blame gives a refusal that names no field to the one that caused it.
func blame(err error, field string, codes ...string) error {
	if problem := fault.As(err); problem != nil && slices.Contains(codes, problem.Code) {
		return fault.Invalid(field, "%s", problem.Message)
	}
	return err
}

// onlyError drops a use case's result: the next page reads it afresh.
func onlyError[T any](_ T, err error) error { return err }

const largestForm = 256 << 10

func readForm(w http.ResponseWriter, r *request) error {
	r.Body = http.MaxBytesReader(w, r.Body, largestForm)
	if err := r.ParseForm(); err != nil {
		return fault.Invalid("", "the form was cut off, or is larger than %d KiB", largestForm>>10)
	}
	if !allText(r.PostForm) {
		return errNotText
	}
	return nil
}
