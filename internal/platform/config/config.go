// Package config reads the TOML settings file. Each package declares its own
// settings as a struct with `toml` tags; this one fills them strictly, so that a
// misspelt or mistyped setting stops start-up with its name.
package config

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/go-viper/mapstructure/v2"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Table is settings that are not decoded yet, such as those of one supplier,
// whose shape depends on its type.
type Table map[string]any

// Read parses a settings file.
func Read(path string) (Table, error) {
	raw, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("read the settings: %w", err)
	}
	text := transform.NewReader(bytes.NewReader(raw), unicode.BOMOverride(transform.Nop))
	var table Table
	if err := toml.NewDecoder(text).Decode(&table); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			return nil, fmt.Errorf("%s, line %d: %w", path, line, err)
		}
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return table, nil
}

// Decode fills the struct that into points to, and leaves its defaults where
// the table is silent. ${NAME} in a string reads the environment.
func (t Table) Decode(into any) error {
	var seen mapstructure.Metadata
	decoder, err := mapstructure.NewDecoder(&mapstructure.DecoderConfig{
		Result:   into,
		TagName:  "toml",
		Metadata: &seen,
		DecodeHook: mapstructure.ComposeDecodeHookFunc(
			expand, strictNumbers, mapstructure.StringToTimeDurationHookFunc(), mapstructure.TextUnmarshallerHookFunc()),
	})
	if err != nil {
		return err
	}
	if err := decoder.Decode(map[string]any(t)); err != nil {
		if bad, ok := errors.AsType[*mapstructure.DecodeError](err); ok {
			return fmt.Errorf("%s: %w", dotted(bad.Name()), bad.Unwrap())
		}
		return err
	}
	if len(seen.Unused) > 0 {
		return fmt.Errorf("%s: there is no such setting", dotted(slices.Min(seen.Unused)))
	}
	return nil
}

// dotted turns suppliers[acme].token into suppliers.acme.token.
var dotted = strings.NewReplacer("[", ".", "]", "").Replace

var variable = regexp.MustCompile(`\$\{([A-Za-z_][A-Za-z0-9_]*)\}`)

func expand(_, to reflect.Type, value any) (any, error) {
	text, ok := value.(string)
	if !ok || to.Kind() == reflect.Interface { // a Table is expanded when it is decoded, and only then
		return value, nil
	}
	var unset error
	text = variable.ReplaceAllStringFunc(text, func(reference string) string {
		name := variable.FindStringSubmatch(reference)[1]
		found, set := os.LookupEnv(name)
		if !set {
			unset = fmt.Errorf("the environment variable %s is not set", name)
		}
		return found
	})
	return text, unset
}

// strictNumbers stops `timeout = 30` from meaning 30 nanoseconds, and 1.5 from meaning 1.
func strictNumbers(from, to reflect.Type, value any) (any, error) {
	switch {
	case to == reflect.TypeFor[time.Duration]() && from != to && from.Kind() != reflect.String:
		return nil, errors.New(`must be a duration in quotes, like "30s", "10m" or "24h"`)
	case to.Kind() == reflect.Int && from.Kind() == reflect.Float64:
		return nil, errors.New("must be a whole number")
	}
	return value, nil
}

// Secret is a setting that must not be printed by accident. Convert it to a
// string to use it.
type Secret string

func (Secret) String() string { return "[secret]" }

// MarshalText hides the value from JSON and from logs.
func (s Secret) MarshalText() ([]byte, error) { return []byte(s.String()), nil }
