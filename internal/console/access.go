package console

import (
	"context"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/console/internal/store"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

func (s *server) accessPages() {
	s.page("/audit", access.Read, func(ctx context.Context, tx *postgres.Tx, r *request) (view, error) {
		list, err := access.ListAudit(ctx, tx, access.AuditFilter{Subject: r.query("subject"), Actor: access.Actor(r.query("actor"))}, r.page())
		return show("audit", "Audit log", list), err
	})
	s.keyPages()
	s.operatorPages()
}

func (s *server) keyPages() {
	s.page("/keys", access.Administer, func(ctx context.Context, tx *postgres.Tx, r *request) (view, error) {
		list, err := access.ListKeys(ctx, tx, r.page())
		return show("keys", "API keys", list), err
	})

	s.form("/keys/new", access.Administer, func(context.Context, *postgres.Tx, *request) (form, error) {
		return form{
			Title: "Create key", Back: "/keys", done: "Your new API key", About: "The secret is shown once, on the next page.",
			Fields: []field{
				{Name: "client", Label: "Client", Hint: "The program that will use it. Keys of one client share its idempotency keys."},
				{Name: "role", Label: "Role", Choices: choices(access.Roles()...)},
			},
			do: func(ctx context.Context, tx *postgres.Tx, in *submission) error {
				key, err := access.CreateKey(ctx, tx, in.by, in.get("client"), access.Role(in.get("role")))
				in.Secret = key.Secret
				return err
			},
		}, nil
	})

	s.form("/keys/{id}/revoke", access.Administer, func(ctx context.Context, tx *postgres.Tx, r *request) (form, error) {
		keyID := named[id.Key](r)
		key, err := store.New(tx).KeyDescribe(ctx, keyID)
		return form{
			Title: "Revoke key", Danger: true, Back: "/keys", subject: string(keyID), done: "The key was revoked.",
			About: "Requests with this key are refused at once. This cannot be undone.",
			Facts: []fact{{"Client", key.Name}, {"Role", words(key.Role)}, {"Ends in", key.Hint}},
			do: func(ctx context.Context, tx *postgres.Tx, in *submission) error {
				return onlyError(access.RevokeKey(ctx, tx, in.by, keyID))
			},
		}, postgres.OrNotFound(err, "key", keyID)
	})
}

func (s *server) operatorPages() {
	s.page("/operators", access.Administer, func(ctx context.Context, tx *postgres.Tx, _ *request) (view, error) {
		all, err := access.ListOperators(ctx, tx)
		return show("operators", "Operators", all), err
	})

	change := func(action string, act func(context.Context, *postgres.Tx, access.Decision, string) error, f form) {
		s.form("/operators/{id}/"+action, access.Administer, func(_ context.Context, _ *postgres.Tx, r *request) (form, error) {
			f, name := f, named[string](r)
			f.Back, f.Facts = "/operators", []fact{{"Operator", name}}
			f.do = func(ctx context.Context, tx *postgres.Tx, in *submission) error { return act(ctx, tx, in.by, name) }
			return f, nil
		})
	}
	change("sign-out", access.EndSessions, form{
		Title: "Sign out everywhere", done: "The operator was signed out.", About: "Ends their sessions in every browser. They can sign in again.",
	})
	change("revoke", access.RevokeOperator, form{
		Title: "Revoke operator", Danger: true, done: "The operator was revoked.", About: "They are signed out at once and can never sign in again.",
	})
}
