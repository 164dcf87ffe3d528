// Package matching is the three-way match: what an upstream says it charged or
// paid, what our ledger says, and the customer and service behind it. It changes
// no wallet's balance, and posts only the fees in a gateway's file. What differs
// becomes a discrepancy, and clears when a later statement explains it.
package matching

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/matching/internal/store"
)

const (
	batchSize = 5000
	oneDay    = 24 * time.Hour
)

// Settings is the [matching] table.
type Settings struct {
	Every   time.Duration `toml:"every"`
	Overlap time.Duration `toml:"overlap"` // how much of what was fetched is fetched again
	Grace   time.Duration `toml:"grace"`   // how long an adapter may take to list a charge
}

// Defaults returns the settings that hold unless the file says otherwise.
func Defaults() Settings { return Settings{Every: oneDay, Overlap: 35 * oneDay, Grace: 3 * oneDay} }

// Check names a setting that cannot be used.
func (s Settings) Check() error {
	switch {
	case s.Every < time.Second:
		return errors.New("matching.every: must be at least 1s")
	case s.Grace < 0:
		return errors.New("matching.grace: must not be negative")
	case s.Overlap < s.Grace:
		return errors.New("matching.overlap: must be at least matching.grace")
	}
	return nil
}

// Matcher takes in statements and matches them. Any number may share a database.
type Matcher struct {
	DB       *postgres.DB
	Settings Settings
	Sources  map[string]Source
}

// Source is an upstream as the match sees it.
type Source struct {
	list      func(ctx context.Context, from, to time.Time) iter.Seq2[line, error] // nil if only files tell
	layout    layout                                                               // of its files
	dayTotals bool
	gateway   bool
}

func (m *Matcher) source(name string) (Source, error) {
	source, configured := m.Sources[name]
	if !configured {
		return source, fault.New(fault.KindNotFound, "not_found", "no supplier or gateway named %.40q is configured; there are: %s",
			name, strings.Join(slices.Sorted(maps.Keys(m.Sources)), ", "))
	}
	return source, nil
}

// line is one line of an upstream's statement. A supplier's charge is positive,
// and so is money that a gateway took in.
type line struct {
	id        string // unique if it is an adapter's; a file's may be anything
	reference string
	name      string
	action    string
	amount    money.Money
	at        time.Time
	fee       *money.Money // what a gateway kept: posted if a file says it, and only compared if an adapter does
}

// span is a stretch of time, without its end.
type span struct{ from, to time.Time }

// Statement is an upstream's lines for a span, read and checked but not yet recorded.
type Statement struct {
	Source
	upstream string
	fetched  bool
	zone     *time.Location // in which its days are reckoned
	covers   span
	lines    []line
	file     fingerprint // unless it was fetched

	feesAlone []line // movements that no wallet sees, and so are not matched
}

// Receipt says what a statement brought.
type Receipt struct {
	Statement int64        `json:"statement_id"`
	Upstream  string       `json:"upstream"`
	From      time.Time    `json:"from" doc:"What we recorded from this moment up to the next should be on it."`
	To        time.Time    `json:"to"`
	Lines     int          `json:"lines"`
	Totals    []money.Cost `json:"totals" doc:"Of its lines, in each currency."`
	Added     int          `json:"added"`
	Changed   int          `json:"changed" doc:"Lines that were known with another amount or date."`
	Late      int          `json:"late" doc:"Added lines that are dated in a closed period, and so are booked in the open one."`

	Unexplained int `json:"unexplained" doc:"Lines of this and earlier statements that differ, are duplicated or are unknown to us."`
	NotBilled   int `json:"not_billed" doc:"What we recorded in its span that is on no statement."`
}

// Record stores the lines of a statement that are new, and matches them.
func (m *Matcher) Record(ctx context.Context, tx *postgres.Tx, statement *Statement) (Receipt, error) {
	p, err := begin(ctx, tx, statement.upstream, statement.gateway)
	if err != nil {
		return Receipt{}, err
	}
	receipt, err := p.merge(ctx, statement)
	if err != nil {
		return Receipt{}, fmt.Errorf("store the lines of %s: %w", p.upstream, err)
	}
	due, err := m.due(ctx, p, statement)
	if err == nil && !statement.dayTotals && due.from.Before(due.to) { // first, as the review goes by it
		err = p.queries.StatementSetDue(ctx, store.StatementSetDueParams{ID: receipt.Statement, Since: due.from, Until: due.to})
	}
	if err != nil {
		return Receipt{}, fmt.Errorf("note what is due from %s: %w", p.upstream, err)
	}
	if err := p.review(ctx); err != nil {
		return Receipt{}, fmt.Errorf("match the lines of %s: %w", p.upstream, err)
	}

	if statement.dayTotals {
		err = p.compareTotals(ctx, due)
	} else {
		err = p.findNotBilled(ctx, due)
	}
	if err != nil {
		return Receipt{}, fmt.Errorf("look for what %s has not billed: %w", p.upstream, err)
	}
	receipt.Unexplained, receipt.NotBilled = p.unexplained, p.notBilled
	if statement.fetched { // its top-ups have booked these fees already
		return receipt, p.compareFees(ctx, statement, tx.Now.Add(-m.Settings.Grace))
	}
	return receipt, p.recordFees(ctx, statement, receipt.Statement)
}

// due returns the span whose charges of ours should have a line by now.
func (m *Matcher) due(ctx context.Context, p *pass, s *Statement) (span, error) {
	due := s.covers
	switch {
	case p.FirstPostedAt.IsZero():
		return span{}, nil
	case s.fetched:
		due.to = earliest(due.to, p.tx.Now.Add(-m.Settings.Grace))
	case s.layout.batched: // each answers for what the ones before it left unsettled
		all, err := p.queries.StatementGetSpan(ctx, store.StatementGetSpanParams{Upstream: s.upstream})
		if err != nil {
			return due, err
		}
		due = span{latest(all.CoversFrom, due.from.Add(-m.Settings.Overlap)), due.to.Add(-m.Settings.Grace)}
	}
	return span{latest(due.from, p.FirstPostedAt), earliest(due.to, p.tx.Now)}, nil
}

// pass is one transaction's work on one upstream's lines, which it has to itself.
type pass struct {
	store.BooksGetBoundsRow
	tx       *postgres.Tx
	queries  *store.Queries
	upstream string
	gateway  bool

	unexplained, notBilled int
}

func begin(ctx context.Context, tx *postgres.Tx, upstream string, gateway bool) (*pass, error) {
	p := &pass{tx: tx, queries: store.New(tx), upstream: upstream, gateway: gateway}
	locked, err := p.queries.UpstreamTryLock(ctx, upstream)
	if err != nil {
		return nil, err
	}
	if !locked {
		return nil, fault.Busy("statement_in_progress", "another statement of %s is being matched; try again shortly", upstream)
	}
	if err := p.queries.ClosingsLock(ctx); err != nil {
		return nil, err
	}
	if err := p.queries.PlanByIndex(ctx); err != nil {
		return nil, err
	}
	p.BooksGetBoundsRow, err = p.queries.BooksGetBounds(ctx)
	return p, err
}

func earliest(times ...time.Time) time.Time { return slices.MinFunc(times, time.Time.Compare) }

func latest(times ...time.Time) time.Time { return slices.MaxFunc(times, time.Time.Compare) }
