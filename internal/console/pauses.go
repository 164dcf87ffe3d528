package console

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/pauses"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

func (s *server) pausePages() {
	s.page("/pauses", access.Read, func(ctx context.Context, tx *postgres.Tx, _ *request) (view, error) {
		switches, err := pauses.List(ctx, tx)
		for _, scope := range pauses.Offered(maps.Keys(s.Orders.Suppliers)) {
			if !slices.ContainsFunc(switches, func(pause pauses.Pause) bool { return pause.Scope == scope }) {
				switches = append(switches, pauses.Pause{Scope: scope})
			}
		}
		return show("pauses", "Pauses", switches), err
	})

	s.form("/pauses/{id}/pause", access.Administer, func(_ context.Context, _ *postgres.Tx, r *request) (form, error) {
		scope := named[pauses.Scope](r)
		about := "Nothing more is sent to this supplier. New orders are still accepted, and wait with their money held. Orders already sent are still read, and settle."
		if scope == pauses.Renewals {
			about = "No service is renewed, suspended or ended by itself until you resume. Customers can still renew by hand."
		}
		return form{
			Title: "Pause " + scopeName(scope), About: about, Danger: true, Back: "/pauses", subject: string(scope), done: "Paused.",
			do: func(ctx context.Context, tx *postgres.Tx, in *submission) error {
				return onlyError(pauses.Begin(ctx, tx, in.by, scope))
			},
		}, scope.Check(maps.Keys(s.Orders.Suppliers))
	})

	s.form("/pauses/{id}/resume", access.Administer, func(_ context.Context, _ *postgres.Tx, r *request) (form, error) {
		scope := named[pauses.Scope](r)
		return form{
			Title: "Resume " + scopeName(scope), About: "Whatever has been waiting goes ahead.", Back: "/pauses", subject: string(scope), done: "Resumed.",
			do: func(ctx context.Context, tx *postgres.Tx, in *submission) error {
				return onlyError(pauses.End(ctx, tx, in.by, scope))
			},
		}, nil
	})
}

func scopeName(scope pauses.Scope) string { return strings.Replace(string(scope), ":", " ", 1) }
