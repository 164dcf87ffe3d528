package importer

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/holdfast/holdfast/internal/importer/internal/store"
)

// facts is what a row says, by column, in one spelling. It is a stored format.
type facts map[string]string

// precedent is a row of an earlier import.
type precedent struct {
	externalID string
	facts      facts
}

// numberFormat is what a spreadsheet adds to or drops from an id that it takes
// for a number: leading zeros, a fraction of zero, and separators.
var numberFormat = regexp.MustCompile(`^0+|[.,]00?$|[.,'\s\p{Zs}]`)

// bare returns an id less what saving a file again may respell. It is a stored format.
func bare(externalID string) string {
	return numberFormat.ReplaceAllString(strings.ToLower(externalID), "")
}

// remember records new entries, for later imports to be compared with.
func remember[T any](ctx context.Context, r *run, entries []entry[T]) error {
	rows := store.RowInsertParams{Sort: r.name, ImportedAt: r.tx.Now}
	for _, e := range entries {
		said, err := json.Marshal(e.facts)
		if err != nil {
			return err
		}
		rows.ExternalIds = append(rows.ExternalIds, e.externalID)
		rows.BareIds = append(rows.BareIds, bare(e.externalID))
		rows.Made = append(rows.Made, e.made)
		rows.Facts = append(rows.Facts, said)
	}
	return store.New(r.tx).RowInsert(ctx, rows)
}

// keepNew counts entries, and returns those that no import has seen.
func keepNew[T any](ctx context.Context, r *run, entries []entry[T]) ([]entry[T], error) {
	ids := make([]string, len(entries))
	for i, e := range entries {
		ids[i] = bare(e.externalID)
	}
	rows, err := store.New(r.tx).RowGet(ctx, store.RowGetParams{Sort: r.name, BareIds: ids})
	if err != nil {
		return nil, fmt.Errorf("read earlier imports: %w", err)
	}
	earlier := make(map[string][]precedent, len(rows))
	for _, row := range rows {
		p := precedent{externalID: row.ExternalID}
		if err := json.Unmarshal(row.Facts, &p.facts); err != nil {
			return nil, fmt.Errorf("decode the import of %q: %w", row.ExternalID, err)
		}
		if _, inThisFile := r.lines[p.externalID]; !inThisFile {
			earlier[row.BareID] = append(earlier[row.BareID], p)
		}
	}

	var fresh []entry[T]
	for i, e := range entries {
		if first, twice := r.lines[e.externalID]; twice {
			r.problems.Addf(e.line, "external_id %q is also on line %d", e.externalID, first)
			continue
		}
		r.lines[e.externalID] = e.line
		repeat, err := recognise(e.externalID, e.facts, earlier[ids[i]])
		r.reject(e.line, err)
		r.summary.count(e.amount, !repeat)
		if !repeat {
			fresh = append(fresh, e)
		}
	}
	return fresh, nil
}

// recognise reports whether a row was imported before, and how it contradicts
// that import, if it does. alike are the earlier rows with the same bare id.
func recognise(externalID string, now facts, alike []precedent) (repeat bool, err error) {
	for _, p := range alike {
		switch {
		case p.externalID == externalID:
			return true, p.contradiction(now)
		case p.facts["name"] == now["name"]:
			err = fmt.Errorf("%q looks like %q, which was imported before with the same name; if a spreadsheet has changed the ids, restore them", externalID, p.externalID)
		}
	}
	return err != nil, err
}

// contradiction names the first column in which a row differs from its precedent.
func (p precedent) contradiction(now facts) error {
	all := maps.Clone(p.facts)
	maps.Copy(all, now)
	for _, column := range slices.Sorted(maps.Keys(all)) {
		if was := p.facts[column]; was != now[column] {
			return fmt.Errorf("%q was imported before with %s %q, not %q; an import never changes an earlier one", p.externalID, column, was, now[column])
		}
	}
	return nil
}
