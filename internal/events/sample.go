package events

import (
	"cmp"
	"encoding/json"
	"reflect"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
)

// Sample returns a test event of this type, made up from its Go type and tags.
// Its ids name nothing that exists.
func (d Definition) Sample(now time.Time) (Event, error) {
	value := reflect.New(d.Data).Elem()
	sampler{words: strings.Split(d.Name, "."), now: now}.fill(value, "", "")
	data, err := json.Marshal(value.Interface())
	return Event{ID: id.New[id.Event](), Type: d.Name, Timestamp: now, Test: true, Data: data}, err
}

type sampler struct {
	words []string // of the type's name
	now   time.Time
}

const sampleNumber = "+442079460001"

var sampleTexts = map[string]string{
	"currency": "EUR", "name": "example.com", "from": "+442079460002", "to": sampleNumber, "url": "https://example.com/",
}

func (s sampler) fill(v reflect.Value, name string, tag reflect.StructTag) {
	amount := money.New(decimal.NewFromInt(12), "EUR")
	if name == "tax" || name == "held" { // so that the amounts add up
		amount = money.Zero("EUR")
	}
	for _, known := range []any{s.now, clock.DateOf(s.now, time.UTC).AddDays(30), amount, amount.Amount} {
		if reflect.TypeOf(known) == v.Type() {
			v.Set(reflect.ValueOf(known))
			return
		}
	}
	switch {
	case v.Kind() == reflect.Struct:
		for field, value := range v.Fields() {
			name, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			if value.CanSet() && name != "-" && options == "" { // optional fields are left out
				s.fill(value, name, field.Tag)
			}
		}
	case v.Kind() == reflect.Pointer && (name != "failure" || strings.HasSuffix(s.words[len(s.words)-1], "failed")):
		v.Set(reflect.New(v.Type().Elem()))
		s.fill(v.Elem(), name, tag)
	case v.Kind() == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		s.fill(v.Index(0), name, tag)
	case v.Kind() == reflect.Map:
		v.Set(reflect.MakeMap(v.Type()))
	case v.Kind() == reflect.String:
		v.SetString(s.text(v, name, tag))
	case v.CanInt():
		v.SetInt(1)
	}
}

func (s sampler) text(v reflect.Value, name string, tag reflect.StructTag) string {
	if sort, isID := reflect.TypeAssert[id.Prefixer](v); isID {
		return sort.Prefix() + "_test"
	}
	if enum := tag.Get("enum"); enum != "" {
		// The state of order.failed is "failed", and the kind of number.provisioned is "number".
		choices := strings.Split(enum, ",")
		return choices[max(0, slices.IndexFunc(choices, func(choice string) bool { return slices.Contains(s.words, choice) }))]
	}
	if name == "name" && s.words[0] == "number" {
		return sampleNumber
	}
	return cmp.Or(tag.Get("example"), sampleTexts[name], "test")
}
