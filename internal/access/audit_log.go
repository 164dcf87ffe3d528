package access

import (
	"context"
	"strconv"
	"time"

	"github.com/holdfast/holdfast/internal/access/internal/store"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// AuditEntry is one manual action on record.
type AuditEntry struct {
	Number int64
	At     time.Time
	Decision
	Action  string
	Subject string
}

// AuditFilter narrows the log. Empty fields match everything.
type AuditFilter struct {
	Subject string
	Actor   Actor
}

// ListAudit returns the audit log, newest first.
func ListAudit(ctx context.Context, q postgres.Querier, filter AuditFilter, request page.Request) (page.Page[AuditEntry], error) {
	before, err := request.AfterNumber()
	if err != nil {
		return page.Page[AuditEntry]{}, err
	}
	rows, err := store.New(q).AuditList(ctx, store.AuditListParams{
		Before: before, Subject: filter.Subject, Actor: string(filter.Actor), RowLimit: request.Fetch(),
	})
	return page.Of(request, rows, func(row store.AuditLog) AuditEntry {
		return AuditEntry{Number: row.ID, At: row.At, Decision: Decision{Actor(row.Actor), row.Reason}, Action: row.Action, Subject: row.Subject}
	}, func(entry AuditEntry) string { return strconv.FormatInt(entry.Number, 10) }), err
}
