package httpapi

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/holdfast/holdfast/internal/platform/fault"
)

// Limits on a request's body.
const (
	maxBody         = 1 << 20
	maxDepth        = 16
	maxTokens       = 10_000
	maxNumberLength = 15 // an integer this long is exact in every JSON parser
)

var errTooLarge = fault.New(fault.KindTooLarge, "body_too_large", "the body is larger than 1 MiB")

// readBody returns a request's bytes, or refuses it for its size.
func readBody(w http.ResponseWriter, r *http.Request) ([]byte, error) {
	return readUpTo(w, r, maxBody, errTooLarge)
}

func readUpTo(w http.ResponseWriter, r *http.Request, limit int64, tooLarge error) ([]byte, error) {
	if r.ContentLength > limit {
		return nil, tooLarge
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, limit))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, tooLarge
	}
	if err != nil {
		return nil, fault.Invalid("body", "was cut off, or arrived too slowly")
	}
	return body, nil
}

// canonicalJSON returns one spelling of a body, whatever its spacing and key
// order. On the way it refuses what should reach neither a parser nor the
// database: repeated names, bad UTF-8, NUL, and absurd nesting or numbers.
func canonicalJSON(body []byte) ([]byte, error) {
	if len(bytes.TrimSpace(body)) == 0 {
		return []byte("{}"), nil
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body))
	for count := 0; count == 0 || decoder.StackDepth() > 0; count++ {
		token, err := decoder.ReadToken()
		switch {
		case errors.Is(err, jsontext.ErrDuplicateName):
			return nil, fault.Invalid(syntaxField(err), "is given twice")
		case err != nil:
			return nil, fault.Invalid(syntaxField(err), "is not valid JSON in UTF-8, after byte %d", decoder.InputOffset())
		case decoder.StackDepth() > maxDepth:
			return nil, fault.Invalid("body", "is nested more than %d deep", maxDepth)
		case count > maxTokens:
			return nil, fault.Invalid("body", "has more than %d names and values", maxTokens)
		case token.Kind() == '"' && strings.ContainsRune(token.String(), 0):
			return nil, fault.Invalid(fieldName(decoder.StackPointer()), "must not contain a NUL character")
		case token.Kind() == '0' && (len(token.String()) > maxNumberLength || strings.ContainsAny(token.String(), ".eE")):
			return nil, fault.Invalid(fieldName(decoder.StackPointer()),
				`a number must be whole, with at most %d digits; amounts and rates are strings, like "12.50"`, maxNumberLength)
		}
	}
	canonical := jsontext.Value(body)
	if err := canonical.Canonicalize(); err != nil {
		return nil, fault.Invalid("body", "has something after its JSON value")
	}
	return canonical, nil
}

func syntaxField(err error) string {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fieldName(syntax.JSONPointer)
	}
	return "body"
}

func fieldName(pointer jsontext.Pointer) string {
	const longest = 200
	if pointer == "" || len(pointer) > longest {
		return "body"
	}
	return strings.ReplaceAll(string(pointer[1:]), "/", ".")
}

// checkURL refuses a path or query that would otherwise be misread. An empty or
// malformed filter must not pass for no filter.
func checkURL(address *url.URL) error {
	if !isText(address.Path) {
		return fault.Invalid("path", "must be UTF-8 with no NUL character")
	}
	query, err := url.ParseQuery(address.RawQuery)
	if err != nil {
		return fault.Invalid("query", "is not well formed: percent-encode its values")
	}
	for name, values := range query {
		switch {
		case !isText(name) || !isText(values[0]):
			return fault.Invalid("query", "must be UTF-8 with no NUL character")
		case len(values) > 1:
			return fault.Invalid(name, "is given twice")
		case values[0] == "" && name != "cursor":
			return fault.Invalid(name, "is empty; give a value or leave it out")
		}
	}
	return nil
}

func isText(s string) bool { return utf8.ValidString(s) && !strings.ContainsRune(s, 0) }
