// Package events tells the storefront what happened, through a feed and through
// signed deliveries.
package events

import (
	"context"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/holdfast/holdfast/internal/events/internal/store"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/postgres"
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
}

// With returns an event of this type.
func (t Type[D]) With(data D) Draft { return Draft{t.name, data} }

// Record writes events in the transaction of the change that they announce.
func Record(ctx context.Context, tx *postgres.Tx, drafts ...Draft) error {
	if len(drafts) == 0 {
		return nil
	}
	rows := store.EventInsertParams{CreatedAt: tx.Now}
	for _, draft := range drafts {
		data, err := json.Marshal(draft.data)
		if err != nil {
			return fmt.Errorf("encode %s: %w", draft.name, err)
		}
		rows.Ids = append(rows.Ids, string(id.New[id.Event]()))
		rows.Types = append(rows.Types, draft.name)
		rows.Data = append(rows.Data, data)
	}
	return store.New(tx).EventInsert(ctx, rows)
}
