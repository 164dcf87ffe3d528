// Package events tells the storefront what happened, through a feed and through
// signed deliveries.
//
// Record writes events with no lock. After the commit, place gives them gapless
// positions. A feed reader and a webhook endpoint are each one such position.
// Lock order: endpoint, its deliveries, the feed's head.
package events

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/holdfast/holdfast/internal/events/internal/store"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/secrets"
)

// Definition describes one type of event.
type Definition struct {
	Name        string
	Description string
	Data        reflect.Type
}

var definitions []Definition

// Definitions returns every type of event, by name.
func Definitions() []Definition {
	return slices.SortedFunc(slices.Values(definitions), func(a, b Definition) int { return strings.Compare(a.Name, b.Name) })
}

// Type is a type of event whose data is a D.
type Type[D any] struct{ name string }

// Define declares a type of event. Call it from a package-level variable of the
// package where the thing happens.
func Define[D any](name, description string) Type[D] {
	definitions = append(definitions, Definition{Name: name, Description: description, Data: reflect.TypeFor[D]()})
	return Type[D]{name}
}

// Draft is an event that is not recorded yet.
type Draft struct {
	name string
	data any
	box  *secrets.Box // if it is sealed
}

// With returns an event of this type.
func (t Type[D]) With(data D) Draft { return Draft{name: t.name, data: data} }

const (
	// batchSize is how many ids two hexadecimal digits tell apart.
	batchSize = 256
	// maxData leaves room for the envelope within 20 kB.
	maxData = 19_500
)

// Record writes events in the transaction of the change that they announce. It
// takes no lock: they get their place in the feed after the commit.
func Record(ctx context.Context, tx *postgres.Tx, drafts ...Draft) error {
	for batch := range slices.Chunk(drafts, batchSize) {
		fresh := string(id.New[id.Event]())
		rows := store.EventInsertParams{Stem: fresh[:len(fresh)-2], CreatedAt: tx.Now}
		for i, draft := range batch {
			data, err := json.Marshal(draft.data)
			if err != nil {
				return fmt.Errorf("encode %s: %w", draft.name, err)
			}
			eventID := fmt.Sprintf("%s%02x", rows.Stem, i)
			stored, err := draft.stored(eventID, fit(data))
			if err != nil {
				return fmt.Errorf("seal %s: %w", draft.name, err)
			}
			rows.Ids = append(rows.Ids, eventID)
			rows.Types = append(rows.Types, draft.name)
			rows.Truncated = append(rows.Truncated, len(data) > maxData)
			rows.Data = append(rows.Data, stored)
		}
		rows.DistinctTypes = slices.Compact(slices.Sorted(slices.Values(rows.Types)))
		if err := store.New(tx).EventInsert(ctx, rows); err != nil {
			return err
		}
	}
	return nil
}

// fit keeps as many of data's fields as the limit allows, smallest first, so
// that the ids survive. Refusing the event would undo the change it announces.
func fit(data []byte) []byte {
	if len(data) <= maxData {
		return data
	}
	var fields map[string]json.RawMessage
	_ = json.Unmarshal(data, &fields) // anything but an object has no fields to keep
	kept, size := map[string]json.RawMessage{}, len("{}")
	for _, name := range slices.SortedFunc(maps.Keys(fields), func(a, b string) int { return len(fields[a]) - len(fields[b]) }) {
		field, _ := json.Marshal(map[string]json.RawMessage{name: fields[name]})
		if size += len(field); size > maxData {
			break
		}
		kept[name] = fields[name]
	}
	data, _ = json.Marshal(kept) // it was JSON a moment ago
	return data
}

// lookUp finds a type of event that the input called field names.
func lookUp(field, name string) (Definition, error) {
	i := slices.IndexFunc(definitions, func(d Definition) bool { return d.Name == name })
	if i < 0 {
		return Definition{}, fault.Invalid(field, "%.100q is not a type of event; /v1/event-types lists them", name)
	}
	return definitions[i], nil
}

// parseTypes checks a filter, and returns it sorted and never nil.
func parseTypes(field string, names []string) ([]string, error) {
	for _, name := range names {
		if _, err := lookUp(field, name); err != nil {
			return nil, err
		}
	}
	return append([]string{}, slices.Compact(slices.Sorted(slices.Values(names)))...), nil
}
