package main

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"golang.org/x/term"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/tabular"
)

type operatorsCommand struct {
	Create   createOperatorCommand `cmd:"" help:"Add an operator. The password comes from a prompt or standard input."`
	List     listOperatorsCommand  `cmd:"" help:"List the operators."`
	Revoke   revokeOperatorCommand `cmd:"" help:"End an operator's access at once."`
	Password passwordCommand       `cmd:"" help:"Set a new password, which signs the operator out everywhere."`
}

type onOperator struct {
	Name   string `required:"" placeholder:"NAME" help:"What the operator signs in as."`
	Reason string `help:"For the audit log."`
}

type createOperatorCommand struct {
	onOperator
	Role access.Role `required:"" enum:"viewer,storefront,finance,admin" help:"One of ${enum}."`
}

func (c createOperatorCommand) Run(ctx context.Context, g *Globals) error {
	password, err := readPassword(ctx)
	if err != nil {
		return err
	}
	return g.change(ctx, c.Reason, func(tx *postgres.Tx, by access.Decision) error {
		return access.CreateOperator(ctx, tx, by, c.Name, c.Role, password)
	})
}

type listOperatorsCommand struct{}

func (listOperatorsCommand) Run(ctx context.Context, g *Globals) error {
	db, err := g.open(ctx)
	if err != nil {
		return err
	}
	all, err := access.ListOperators(ctx, db)
	if err != nil {
		return err
	}
	columns := []tabular.Column{{Name: "name"}, {Name: "role"}, {Name: "created", Type: tabular.TypeTime}, {Name: "revoked", Type: tabular.TypeTime}}
	return printRows(columns, all, func(o access.Operator) []tabular.Cell {
		return []tabular.Cell{tabular.Text(o.Name), tabular.Text(string(o.Role)), tabular.Time(o.CreatedAt), tabular.Time(o.RevokedAt)}
	})
}

type revokeOperatorCommand struct{ onOperator }

func (c revokeOperatorCommand) Run(ctx context.Context, g *Globals) error {
	return g.change(ctx, c.Reason, func(tx *postgres.Tx, by access.Decision) error {
		return access.RevokeOperator(ctx, tx, by, c.Name)
	})
}

type passwordCommand struct{ onOperator }

func (c passwordCommand) Run(ctx context.Context, g *Globals) error {
	password, err := readPassword(ctx)
	if err != nil {
		return err
	}
	return g.change(ctx, c.Reason, func(tx *postgres.Tx, by access.Decision) error {
		return access.SetPassword(ctx, tx, by, c.Name, password)
	})
}

// readPassword asks twice at a terminal, or else takes the first line of
// standard input. A flag would leave it in the shell's history and in `ps`.
func readPassword(ctx context.Context) (string, error) {
	input := int(os.Stdin.Fd())
	if !term.IsTerminal(input) {
		line, err := bufio.NewReader(io.LimitReader(os.Stdin, 4096)).ReadString('\n')
		if err != nil && !errors.Is(err, io.EOF) {
			return "", err
		}
		return strings.TrimRight(line, "\r\n"), nil
	}

	// In raw mode Ctrl-C ends the read, and so the terminal is always restored.
	before, err := term.MakeRaw(input)
	if err != nil {
		return "", err
	}
	defer func() { _ = term.Restore(input, before) }()
	terminal := term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{os.Stdin, os.Stderr}, "")
	var typed [2]string
	for i, prompt := range []string{"Password: ", "Again: "} {
		if typed[i], err = terminal.ReadPassword(prompt); err != nil {
			return "", errors.New("no password was given")
		}
	}
	if typed[0] != typed[1] {
		return "", errors.New("the two passwords differ")
	}
	return typed[0], ctx.Err()
}
