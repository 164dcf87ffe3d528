package matching

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/reconcile/matching/internal/store"
	"github.com/holdfast/holdfast/internal/reconcile/reports"
)

// reviewFor is how long an unexplained line is looked at again. After that only a person closes it.
const reviewFor = 400 * oneDay

type storedLine = store.LineGetKnownRow

// merge stores what a statement adds to the lines that are known. Each known
// line stands for at most one of the statement's, so a repeated statement adds
// nothing, yet a line that it has twice is stored twice.
func (p *pass) merge(ctx context.Context, s *Statement) (Receipt, error) {
	receipt := Receipt{Upstream: s.upstream, From: s.covers.from.UTC(), To: s.covers.to.UTC(), Lines: len(s.lines), Totals: s.totals()}
	statementID, err := p.queries.StatementInsert(ctx, store.StatementInsertParams{
		Upstream: s.upstream, Gateway: s.gateway, Fetched: s.fetched, CoversFrom: s.covers.from, CoversTo: s.covers.to, RecordedAt: p.tx.Now,
	})
	receipt.Statement = statementID
	if err == nil && !s.fetched {
		err = p.recordFile(ctx, s.file, statementID)
	}
	if err != nil || len(s.lines) == 0 {
		return receipt, err
	}
	known, err := p.queries.LineGetKnown(ctx, s.neighbours())
	if err != nil {
		return receipt, err
	}

	var added []*line
	var stale []discrepancies.Topic
	revised := store.LineReviseParams{StatementID: statementID, ClosedThrough: p.ClosedThrough, ReviewUntil: p.tx.Now.Add(reviewFor)}
	revisions := store.RevisionInsertParams{StatementID: statementID}
	for i, was := range s.recognise(known) {
		now := &s.lines[i]
		if was == nil {
			added = append(added, now)
			continue
		}
		adapterID, at := was.AdapterID, was.ChargedAt
		if s.fetched {
			adapterID, at = now.id, now.at
		}
		repriced := !s.repeatsAmount(now, was)
		if repriced && was.Alarm != "" {
			stale = append(stale, lineTopic(discrepancies.Kind(was.Alarm), was.ID, money.New(was.Latest, was.Currency)))
		}
		// The adapter's word for a revised amount outlasts the file that gave it first.
		if repriced || s.fetched && !was.Latest.Equal(was.Original) {
			revisions.LineIds, revisions.Amounts = append(revisions.LineIds, was.ID), append(revisions.Amounts, now.amount.Amount)
		}
		if changed := repriced || !at.Equal(was.ChargedAt) && adapterID == was.AdapterID; changed {
			receipt.Changed++
		} else if adapterID == was.AdapterID {
			continue
		}
		revised.Ids = append(revised.Ids, was.ID)
		revised.AdapterIds = append(revised.AdapterIds, adapterID)
		revised.Amounts = append(revised.Amounts, now.amount.Amount)
		revised.ChargedAt = append(revised.ChargedAt, at)
	}
	if err := p.queries.LineRevise(ctx, revised); err != nil {
		return receipt, err
	}
	if err := p.queries.RevisionInsert(ctx, revisions); err != nil {
		return receipt, err
	}
	if err := discrepancies.Clear(ctx, p.tx, "A later statement gives this line another amount.", stale...); err != nil {
		return receipt, err
	}

	receipt.Added = len(added)
	for _, l := range added {
		if l.at.Before(p.ClosedThrough) {
			receipt.Late++
		}
	}
	return receipt, p.insert(ctx, s, statementID, added)
}

func (p *pass) insert(ctx context.Context, s *Statement, statementID int64, lines []*line) error {
	for batch := range slices.Chunk(lines, batchSize) {
		rows := store.LineInsertParams{
			StatementID: statementID, Upstream: s.upstream, DayTotal: s.dayTotals,
			ReviewUntil: p.tx.Now.Add(reviewFor), ClosedThrough: p.ClosedThrough,
		}
		for _, l := range batch {
			adapterID, fileID := "", l.id
			if s.fetched {
				adapterID, fileID = l.id, ""
			}
			rows.AdapterIds = append(rows.AdapterIds, adapterID)
			rows.FileIds = append(rows.FileIds, fileID)
			rows.Refs = append(rows.Refs, l.reference)
			rows.Names = append(rows.Names, l.name)
			rows.Actions = append(rows.Actions, l.action)
			rows.Currencies = append(rows.Currencies, string(l.amount.Currency))
			rows.Amounts = append(rows.Amounts, l.amount.Amount)
			rows.ChargedAt = append(rows.ChargedAt, l.at)
		}
		if err := p.queries.LineInsert(ctx, rows); err != nil {
			return err
		}
	}
	if len(lines) < batchSize {
		return nil
	}
	// The planner must know of them, or it sorts them all again for each batch.
	return p.queries.LineAnalyze(ctx)
}

func (s *Statement) totals() []money.Cost {
	sums := reports.Totals{}
	for _, l := range s.lines {
		sums.Add(l.amount)
	}
	totals := []money.Cost{}
	for _, currency := range slices.Sorted(maps.Keys(sums)) {
		totals = append(totals, money.Cost{Money: sums[currency]})
	}
	return totals
}

// dated returns the whole days that the lines fall in.
func (s *Statement) dated() (first, last clock.Date) {
	from, to := s.lines[0].at, s.lines[0].at
	for _, l := range s.lines {
		from, to = earliest(from, l.at), latest(to, l.at)
	}
	return clock.DateOf(from, s.zone), clock.DateOf(to, s.zone)
}

// neighbours asks for the known lines that the statement could be repeating.
func (s *Statement) neighbours() store.LineGetKnownParams {
	first, last := s.dated()
	ask := store.LineGetKnownParams{Upstream: s.upstream, Since: first.Start(s.zone), Until: last.AddDays(1).Start(s.zone)}
	if s.fetched {
		for _, l := range s.lines {
			ask.AdapterIds = append(ask.AdapterIds, l.id)
		}
	}
	return ask
}

// recognise returns, for each line, the known one that it repeats or revises, or nil.
func (s *Statement) recognise(known []storedLine) []*storedLine {
	found := make([]*storedLine, len(s.lines))
	taken := make([]bool, len(known))

	// pair gives lines the known ones that have the same key, and that accept agrees to.
	pair := func(ours func(*storedLine) string, theirs func(*line) string, accept func(*line, *storedLine) bool) {
		byKey := map[string][]int{}
		for k := range known {
			if key := ours(&known[k]); !taken[k] && key != "" {
				byKey[key] = append(byKey[key], k)
			}
		}
		for i := range s.lines {
			if found[i] != nil || len(byKey) == 0 {
				continue
			}
			l := &s.lines[i]
			key := theirs(l)
			alike := byKey[key]
			if n := slices.IndexFunc(alike, func(k int) bool { return l.amount.Currency == known[k].Currency && accept(l, &known[k]) }); n >= 0 {
				found[i], taken[alike[n]] = &known[alike[n]], true
				alike[n] = alike[0]
				byKey[key] = alike[1:]
			}
		}
	}
	sameDay := func(l *line, k *storedLine) bool {
		return clock.DateOf(l.at, s.zone) == clock.DateOf(k.ChargedAt, s.zone) && agree(l.name, k.Name) && s.idAgrees(l, k)
	}
	same := func(l *line, k *storedLine) bool { return s.repeatsAmount(l, k) && sameDay(l, k) }
	lineID := func(l *line) string { return l.id }
	knownID := func(k *storedLine) string { return cmp.Or(k.FileID, k.AdapterID) }

	if s.fetched {
		pair(func(k *storedLine) string { return k.AdapterID }, lineID, func(*line, *storedLine) bool { return true })
	}
	pair(knownID, lineID, same)
	pair(func(k *storedLine) string { return k.Reference }, func(l *line) string { return l.reference }, same)
	pair(func(k *storedLine) string { return s.key(k.Name, k.ChargedAt) }, func(l *line) string { return s.key(l.name, l.at) },
		func(l *line, k *storedLine) bool { return same(l, k) && !referencesConflict(l, k) })
	// A file's id may be a row's or an invoice's number, so it revises only a line of the same day and name.
	pair(knownID, lineID, func(l *line, k *storedLine) bool {
		return sameDay(l, k) && l.name == k.Name && agree(l.reference, k.Reference) && l.amount.Amount.Sign() == k.Latest.Sign()
	})
	return found
}

// repeatsAmount allows for an old file that is uploaded again after its line was revised.
func (s *Statement) repeatsAmount(l *line, k *storedLine) bool {
	return l.amount.Amount.Equal(k.Latest) || !s.fetched && l.amount.Amount.Equal(k.Original)
}

func (s *Statement) key(name string, at time.Time) string {
	return name + " " + clock.DateOf(at, s.zone).String()
}

// idAgrees is false for another of the adapter's lines. Files renumber theirs, so their ids prove no difference.
func (s *Statement) idAgrees(l *line, k *storedLine) bool {
	return !s.fetched || agree(l.id, k.AdapterID)
}

// referencesConflict reports whether two lines are for different things. Beside
// a name, a file's reference may be an invoice's number where the adapter gives our order's.
func referencesConflict(l *line, k *storedLine) bool {
	return !agree(l.reference, k.Reference) && (l.name == "" || isOrder(l.reference) == isOrder(k.Reference))
}

// agree reports whether two optional values do not contradict each other.
func agree(a, b string) bool { return a == "" || b == "" || a == b }
