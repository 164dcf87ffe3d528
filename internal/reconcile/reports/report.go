// Package reports holds the reports that the business is run by. Each is
// written once, as rows streamed from one snapshot, and the command line, the
// API and the console all show it from that.
package reports

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/tabular"
)

// Report is a table that can be asked for by name.
type Report struct {
	Name        string
	Description string
	Params      []Param
	Columns     []tabular.Column
	// Rows reads from run.Tx, and hands each row to run.Row as it comes.
	Rows func(context.Context, *Run) error
}

// Library is the reports of one database.
type Library struct {
	db      *postgres.DB
	reports []Report
	turns   chan struct{}
}

// NewLibrary returns this package's reports, followed by those of others.
func NewLibrary(db *postgres.DB, others ...Report) *Library {
	return &Library{
		db:      db,
		reports: append([]Report{inDoubt, discrepancyList, rollForward, statement, balances, journal, margin}, others...),
		// A download keeps its connection for as long as its reader takes, and
		// orders need the rest.
		turns: make(chan struct{}, max(1, db.Config().MaxConns/4)),
	}
}

// All returns every report.
func (l *Library) All() []Report { return slices.Clone(l.reports) }

// Find returns the named report, or a fault that lists them.
func (l *Library) Find(name string) (Report, error) {
	names := make([]string, len(l.reports))
	for i, report := range l.reports {
		if report.Name == name {
			return report, nil
		}
		names[i] = report.Name
	}
	return Report{}, fault.New(fault.KindNotFound, "not_found", "there is no report %.40q; there are %s", name, strings.Join(names, ", "))
}

// Run streams a report into sink. Bad values are refused before sink is
// started, and sink is finished only if every row reached it.
func (l *Library) Run(ctx context.Context, name string, values Values, sink Sink) error {
	report, err := l.Find(name)
	if err != nil {
		return err
	}
	select {
	case l.turns <- struct{}{}:
		defer func() { <-l.turns }()
	case <-ctx.Done():
		return ctx.Err()
	}

	run := &Run{sink: sink}
	err = l.db.Snapshot(ctx, func(tx *postgres.Tx) error {
		run.Tx = tx
		scope, err := run.bind(ctx, report, values)
		if err != nil {
			return err
		}
		if err := sink.Start(strings.Join(append([]string{report.Name}, scope...), ", "), report.Columns); err != nil {
			return err
		}
		if err := report.Rows(ctx, run); err != nil {
			return fmt.Errorf("report %s: %w", name, err)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return sink.Finish(run.notes...)
}
