package postgres

import (
	"context"
	"errors"
	"io"
	"net"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/holdfast/holdfast/internal/platform/fault"
)

// IsNoRows reports whether a query for one row found none.
func IsNoRows(err error) bool { return errors.Is(err, pgx.ErrNoRows) }

// OrNotFound turns a missing row into a fault that names what was sought.
func OrNotFound[Name ~string](err error, sort string, name Name) error {
	if IsNoRows(err) {
		return fault.NotFound(sort, name)
	}
	return err
}

// Violates reports whether err is a breach of the named constraint or unique index.
func Violates(err error, constraint string) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.ConstraintName == constraint
}

// SQLSTATE classes and codes that a later try may not meet: connection,
// rolled back, out of resources, lock timeout, shutdown, idle timeout, standby.
var passing = []string{"08", "40", "53", "55P03", "57", "25P03", "25006"}

// IsUnavailable reports whether the database could not be reached or was too
// busy, so that the same work may succeed later.
func IsUnavailable(err error) bool {
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return true
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		for _, prefix := range passing {
			if strings.HasPrefix(refusal.Code, prefix) {
				return true
			}
		}
		return false
	}
	_, network := errors.AsType[net.Error](err)
	return network || pgconn.SafeToRetry(err) || errors.Is(err, context.DeadlineExceeded) ||
		errors.Is(err, pgconn.ErrConnClosed) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}
