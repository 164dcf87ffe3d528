package matching

import (
	"cmp"
	"context"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"

	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/reconcile/matching/internal/store"
	"github.com/holdfast/holdfast/internal/services"
)

// review judges every line that is not yet explained, a batch of names at a time.
func (p *pass) review(ctx context.Context) error {
	if err := p.queries.LineEndReview(ctx, store.LineEndReviewParams{Upstream: p.upstream, Now: p.tx.Now}); err != nil {
		return err
	}
	for next := ""; ; {
		subjects, err := p.queries.SubjectGetInReview(ctx, store.SubjectGetInReviewParams{Upstream: p.upstream, First: next, RowLimit: batchSize})
		if err != nil || len(subjects) == 0 {
			return err
		}
		last := subjects[len(subjects)-1]
		lines, err := p.queries.LineGetInReview(ctx, store.LineGetInReviewParams{Upstream: p.upstream, First: subjects[0], Last: last})
		if err != nil {
			return err
		}
		verdicts, err := p.withCandidates(ctx, lines)
		if err != nil {
			return err
		}
		groups := map[string][]*verdict{}
		var order []string
		for _, v := range verdicts {
			subject := cmp.Or(v.Name, v.Reference)
			if groups[subject] = append(groups[subject], v); len(groups[subject]) == 1 {
				order = append(order, subject)
			}
		}
		for _, subject := range order {
			judge(groups[subject])
		}
		if err := p.conclude(ctx, lines, verdicts); err != nil {
			return err
		}
		next = last + "\x01" // the first text after it
	}
}

func (p *pass) withCandidates(ctx context.Context, lines []store.LineGetInReviewRow) ([]*verdict, error) {
	ask := store.ChargeGetCandidatesParams{
		Gateway: p.gateway, Upstream: p.upstream, Since: lines[0].ChargedAt.Add(-far), Until: lines[len(lines)-1].ChargedAt.Add(far),
		Near: pgtype.Interval{Microseconds: near.Microseconds(), Valid: true},
	}
	for _, l := range lines {
		if l.Name != "" && !isOrder(l.Reference) {
			ask.Names = append(ask.Names, l.Name)
		}
		if l.Name == "" || isOrder(l.Reference) {
			ask.Refs = append(ask.Refs, l.Reference)
		}
	}
	charges, err := p.queries.ChargeGetCandidates(ctx, ask)
	if err != nil {
		return nil, err
	}
	named, referenced := map[string][]*charge{}, map[string][]*charge{}
	for i := range charges {
		c := &charges[i]
		named[c.Name], referenced[c.Reference] = append(named[c.Name], c), append(referenced[c.Reference], c)
	}
	verdicts := make([]*verdict, len(lines))
	for i, l := range lines {
		verdicts[i] = &verdict{LineGetInReviewRow: l, candidates: named[l.Name]}
		verdicts[i].Class, verdicts[i].Repeats = string(UnknownToUs), 0 // judged afresh
		if l.Name == "" || isOrder(l.Reference) {
			verdicts[i].candidates = referenced[l.Reference]
		}
	}
	return verdicts, nil
}

// conclude saves the verdicts that differ from what was stored, with their discrepancies.
func (p *pass) conclude(ctx context.Context, before []store.LineGetInReviewRow, verdicts []*verdict) error {
	unposted, live, err := p.surroundings(ctx, verdicts)
	if err != nil {
		return err
	}
	rows := store.LineJudgeParams{ClosedThrough: p.ClosedThrough}
	var findings []discrepancies.Finding
	var cleared []discrepancies.Topic
	for i, v := range verdicts {
		was := before[i]
		var alarm discrepancies.Kind
		// A charge for an order that is still open, or was bought late, is that order's affair.
		// But such an order explains nothing yet, so what was raised before stays.
		awaited := was.Alarm == "" && v.standing() == UnknownToUs && (unposted[v.Name] || unposted[v.Reference])
		if !v.explained() && !awaited {
			alarm = alarms[v.standing()]
			p.unexplained++
		}
		if string(alarm) != was.Alarm && was.Alarm != "" {
			cleared = append(cleared, lineTopic(discrepancies.Kind(was.Alarm), v.ID, money.New(v.Latest, v.Currency)))
		}
		if string(alarm) != was.Alarm && alarm != "" {
			findings = append(findings, p.lineFinding(v, live[v.Name]))
		}
		if v.TransactionID != was.TransactionID {
			cleared = append(cleared, notBilledTopic(v.TransactionID))
		} else if string(alarm) == was.Alarm && !v.explained() {
			continue
		}
		rows.Ids = append(rows.Ids, v.ID)
		rows.TransactionIds = append(rows.TransactionIds, v.TransactionID)
		rows.Costed = append(rows.Costed, v.Cost.Valid)
		rows.Costs = append(rows.Costs, v.Cost.Decimal)
		rows.Classes = append(rows.Classes, v.Class)
		rows.Repeats = append(rows.Repeats, v.Repeats)
		rows.Alarms = append(rows.Alarms, string(alarm))
		rows.Explained = append(rows.Explained, v.explained())
	}
	if err := p.queries.LineJudge(ctx, rows); err != nil {
		return err
	}
	if err := discrepancies.Clear(ctx, p.tx, "A later match explains it.", cleared...); err != nil {
		return err
	}
	return discrepancies.Raise(ctx, p.tx, findings...)
}

// surroundings returns, for the lines that nothing in the ledger accounts for,
// the names and ids of orders that may yet, and the live services by name.
func (p *pass) surroundings(ctx context.Context, verdicts []*verdict) (unposted map[string]bool, live map[string]services.Service, err error) {
	ask := store.OrderGetUnpostedParams{Supplier: p.upstream}
	for _, v := range verdicts {
		if !v.explained() && v.standing() == UnknownToUs {
			ask.Names, ask.Refs = append(ask.Names, v.Name), append(ask.Refs, v.Reference)
		}
	}
	if len(ask.Names) == 0 {
		return nil, nil, nil
	}
	waiting, err := p.queries.OrderGetUnposted(ctx, ask)
	if err != nil {
		return nil, nil, err
	}
	unposted, live = map[string]bool{}, map[string]services.Service{}
	for _, order := range waiting {
		unposted[string(order.ID)], unposted[order.Name] = true, true
	}
	found, err := services.Live(ctx, p.tx, ask.Names)
	for _, service := range found {
		if service.Supplier == p.upstream {
			live[service.Name] = service
		}
	}
	return unposted, live, err
}

// findNotBilled raises our charges in a span that have no line. It goes a day at a time, to bound memory.
func (p *pass) findNotBilled(ctx context.Context, due span) error {
	for from := due.from; from.Before(due.to); from = from.Add(oneDay) {
		charges, err := p.queries.ChargeGetNotBilled(ctx, store.ChargeGetNotBilledParams{
			Gateway: p.gateway, Upstream: p.upstream, Since: from, Until: earliest(from.Add(oneDay), due.to),
		})
		if err != nil {
			return err
		}
		p.notBilled += len(charges)
		if err := raiseNotBilled(ctx, p, charges); err != nil {
			return err
		}
	}
	return nil
}

func raiseNotBilled[Row store.ChargeGetNotBilledRow | store.ChargeGetStillDueRow](ctx context.Context, p *pass, charges []Row) error {
	for batch := range slices.Chunk(charges, batchSize) {
		findings := make([]discrepancies.Finding, len(batch))
		for i, c := range batch {
			findings[i] = p.notBilledFinding(store.ChargeGetNotBilledRow(c))
		}
		if err := discrepancies.Raise(ctx, p.tx, findings...); err != nil {
			return err
		}
	}
	return nil
}
