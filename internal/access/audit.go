package access

import (
	"context"
	"strings"
	"unicode/utf8"

	"github.com/holdfast/holdfast/internal/access/internal/store"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// Actor names who did something: "api:shop (key_…)", "operator:…" or "cli:…".
type Actor string

// Decision is who is taking a manual action, and why.
type Decision struct {
	Actor  Actor
	Reason string
}

const maxReason = 1000

// RequireReason refuses a decision that does not say why.
func (d Decision) RequireReason() error {
	switch {
	case strings.TrimSpace(d.Reason) == "":
		return fault.Invalid("reason", "say why: it goes in the audit log")
	case utf8.RuneCountInString(d.Reason) > maxReason:
		return fault.Invalid("reason", "is longer than %d characters", maxReason)
	}
	return nil
}

// Audit records a manual action, such as "order.resolve", in the transaction
// that carries it out. Use cases call it, so that no interface can leave it out.
func Audit[Subject ~string](ctx context.Context, tx *postgres.Tx, by Decision, action string, subject Subject) error {
	return store.New(tx).AuditInsert(ctx, store.AuditInsertParams{
		At: tx.Now, Actor: string(by.Actor), Action: action, Subject: string(subject), Reason: by.Reason,
	})
}
