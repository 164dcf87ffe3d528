package access

import (
	"context"
	"regexp"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/access/internal/store"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// OperatorID identifies an operator.
type OperatorID = id.ID[operatorSort]

type operatorSort struct{}

func (operatorSort) Prefix() string { return "opr" }

// Operator is a person who may sign in to the console.
type Operator struct {
	ID        OperatorID
	Name      string
	Role      Role
	CreatedAt time.Time
	RevokedAt time.Time // zero while they may sign in
}

// Actor returns the operator's name in the audit log.
func (o Operator) Actor() Actor { return operatorActor(o.Name) }

// Because returns the operator's decision to act for the given reason.
func (o Operator) Because(reason string) Decision { return Decision{Actor: o.Actor(), Reason: reason} }

func operatorActor(name string) Actor { return Actor("operator:" + name) }

func operatorFromRow(row store.Operator) Operator {
	return Operator{ID: OperatorID(row.ID), Name: row.Name, Role: Role(row.Role), CreatedAt: row.CreatedAt, RevokedAt: postgres.Time(row.RevokedAt)}
}

var operatorName = regexp.MustCompile(`^[a-z0-9][a-z0-9.@_+-]{0,99}$`)

func foldName(typed string) string { return strings.ToLower(strings.TrimSpace(typed)) }

// CreateOperator adds an operator. Names ignore case.
func CreateOperator(ctx context.Context, tx *postgres.Tx, by Decision, name string, role Role, password string) error {
	name = foldName(name)
	if !operatorName.MatchString(name) {
		return fault.Invalid("name", "must be 1 to 100 of a-z, 0-9 and . @ _ + -, such as an email address")
	}
	if err := role.Check(); err != nil {
		return err
	}
	hash, err := hashPassword(ctx, password)
	if err != nil {
		return err
	}
	err = store.New(tx).OperatorInsert(ctx, store.OperatorInsertParams{
		ID: string(id.New[OperatorID]()), Name: name, Role: string(role), PasswordHash: hash, CreatedAt: tx.Now,
	})
	if postgres.Violates(err, "operators_name") {
		return fault.Invalid("name", "%q is taken, and the audit log keeps a name for one person for ever", name)
	}
	if err != nil {
		return err
	}
	return Audit(ctx, tx, by, "operator.create", operatorActor(name))
}

// SetPassword replaces a password, ends the operator's sessions and forgets failed sign-ins.
func SetPassword(ctx context.Context, tx *postgres.Tx, by Decision, name, password string) error {
	hash, err := hashPassword(ctx, password)
	if err != nil {
		return err
	}
	if err := changeOperator(ctx, tx, by, "operator.password", name, func(row *store.Operator) { row.PasswordHash = hash }); err != nil {
		return err
	}
	return store.New(tx).TryClear(ctx, foldName(name))
}

// RevokeOperator ends an operator's access, at once and for good.
func RevokeOperator(ctx context.Context, tx *postgres.Tx, by Decision, name string) error {
	return changeOperator(ctx, tx, by, "operator.revoke", name, func(row *store.Operator) { row.RevokedAt = &tx.Now })
}

// EndSessions signs an operator out of every browser.
func EndSessions(ctx context.Context, tx *postgres.Tx, by Decision, name string) error {
	return changeOperator(ctx, tx, by, "operator.sign_out", name, func(*store.Operator) {})
}

// changeOperator applies a change, and ends the sessions that began before it.
func changeOperator(ctx context.Context, tx *postgres.Tx, by Decision, action, name string, change func(*store.Operator)) error {
	queries := store.New(tx)
	row, err := queries.OperatorLock(ctx, foldName(name))
	if err != nil {
		return postgres.OrNotFound(err, "operator", name)
	}
	if row.RevokedAt != nil {
		return fault.Refused("operator_revoked", "%s has been revoked", row.Name)
	}
	change(&row)
	if err := queries.OperatorUpdate(ctx, store.OperatorUpdateParams{ID: row.ID, PasswordHash: row.PasswordHash, RevokedAt: row.RevokedAt}); err != nil {
		return err
	}
	if err := queries.SessionEndAll(ctx, row.ID); err != nil {
		return err
	}
	return Audit(ctx, tx, by, action, operatorActor(row.Name))
}

// ListOperators returns every operator, by name.
func ListOperators(ctx context.Context, q postgres.Querier) ([]Operator, error) {
	rows, err := store.New(q).OperatorList(ctx)
	all := make([]Operator, len(rows))
	for i, row := range rows {
		all[i] = operatorFromRow(row)
	}
	return all, err
}
