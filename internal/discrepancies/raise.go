// Package discrepancies keeps what could not be settled in front of an
// operator, with its evidence, until it is explained.
package discrepancies

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/discrepancies/internal/store"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// Kind is a sort of discrepancy. The package that finds it declares it.
type Kind string

// Topic is what a discrepancy is about. A topic is raised once, and not again
// after a person has resolved it, so the Subject of something that can recur
// includes what makes this occurrence new.
type Topic struct {
	Kind    Kind   `json:"kind"`
	Subject string `json:"subject"`
}

// Finding is a difference between our books and an upstream's.
type Finding struct {
	Topic
	Upstream string            `json:"upstream,omitempty"`
	Customer id.Customer       `json:"customer_id,omitempty"`
	Order    id.Order          `json:"order_id,omitempty"`
	Service  id.Service        `json:"service_id,omitempty"`
	AtRisk   money.Money       `json:"at_risk"`
	Summary  string            `json:"summary"`
	NextStep string            `json:"next_step"`
	Evidence map[string]string `json:"evidence"`
}

// Raise records the findings whose topics are new.
func Raise(ctx context.Context, tx *postgres.Tx, findings ...Finding) error {
	if len(findings) == 0 {
		return nil
	}
	rows := store.DiscrepancyRaiseParams{RaisedAt: tx.Now}
	// In one order, so that two transactions cannot wait on each other's topics.
	for _, finding := range slices.SortedStableFunc(slices.Values(findings), func(a, b Finding) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Subject, b.Subject))
	}) {
		if finding.Evidence == nil {
			finding.Evidence = map[string]string{}
		}
		evidence, err := json.Marshal(finding.Evidence)
		if err != nil {
			return err
		}
		rows.Ids = append(rows.Ids, string(id.New[id.Discrepancy]()))
		rows.Kinds = append(rows.Kinds, string(finding.Kind))
		rows.Subjects = append(rows.Subjects, finding.Subject)
		rows.Upstreams = append(rows.Upstreams, finding.Upstream)
		rows.CustomerIds = append(rows.CustomerIds, string(finding.Customer))
		rows.OrderIds = append(rows.OrderIds, string(finding.Order))
		rows.ServiceIds = append(rows.ServiceIds, string(finding.Service))
		rows.AtRisk = append(rows.AtRisk, finding.AtRisk.Amount)
		rows.Currencies = append(rows.Currencies, string(finding.AtRisk.Currency))
		rows.Summaries = append(rows.Summaries, finding.Summary)
		rows.NextSteps = append(rows.NextSteps, finding.NextStep)
		rows.Evidence = append(rows.Evidence, evidence)
	}
	return store.New(tx).DiscrepancyRaise(ctx, rows)
}

// Clear closes the open discrepancies that later evidence has explained.
func Clear(ctx context.Context, tx *postgres.Tx, explanation string, topics ...Topic) error {
	return closeTopics(ctx, tx, Cleared, access.Decision{Reason: explanation}, topics)
}

// ResolveTopics closes the open discrepancies that a person's action has settled.
func ResolveTopics(ctx context.Context, tx *postgres.Tx, by access.Decision, topics ...Topic) error {
	return closeTopics(ctx, tx, Resolved, by, topics)
}

func closeTopics(ctx context.Context, tx *postgres.Tx, state State, by access.Decision, topics []Topic) error {
	if len(topics) == 0 {
		return nil
	}
	rows := store.DiscrepancyCloseParams{State: string(state), ClosedAt: tx.Now, ClosedBy: string(by.Actor), Reason: by.Reason}
	for _, topic := range topics {
		rows.Kinds = append(rows.Kinds, string(topic.Kind))
		rows.Subjects = append(rows.Subjects, topic.Subject)
	}
	return store.New(tx).DiscrepancyClose(ctx, rows)
}
