// Package page cuts lists into pages by key, so that the last page costs no
// more than the first.
package page

import (
	"encoding/base64"
	"regexp"
	"strconv"

	"github.com/holdfast/holdfast/internal/platform/fault"
)

// The sizes of a page.
const (
	DefaultLimit = 50
	MaxLimit     = 500
)

// Request asks for one page. The zero Request asks for the first.
type Request struct {
	Limit  int    `query:"limit" minimum:"1" maximum:"500" default:"50" doc:"The most items to return."`
	Cursor string `query:"cursor" maxLength:"400" doc:"The next_cursor of the previous page."`
}

// Page is part of a list.
type Page[T any] struct {
	Data       []T     `json:"data" nullable:"false"`
	NextCursor *string `json:"next_cursor" doc:"Pass it as cursor for the next page. Null on the last."`
}

// ErrCursor reports a cursor that this list did not give out.
var ErrCursor = fault.Invalid("cursor", "is not a next_cursor from this list")

var printable = regexp.MustCompile(`^[ -~]*$`)

// After returns the key of the previous page's last item, or "" for the first page.
func (r Request) After() (string, error) {
	key, err := base64.RawURLEncoding.DecodeString(r.Cursor)
	if err != nil || !printable.Match(key) {
		return "", ErrCursor
	}
	return string(key), nil
}

// AfterNumber is After for a list whose keys are numbers. It is 0 for the first page.
func (r Request) AfterNumber() (int64, error) {
	key, err := r.After()
	if err != nil || key == "" {
		return 0, err
	}
	number, err := strconv.ParseInt(key, 10, 64)
	if err != nil {
		return 0, ErrCursor
	}
	return number, nil
}

// Before is After for a list that runs newest first: the first page begins
// above every key.
func (r Request) Before() (string, error) {
	if r.Cursor == "" {
		return "~", nil
	}
	return r.After()
}

// Fetch returns how many rows to read: one more than fit, to learn whether
// another page follows.
func (r Request) Fetch() int {
	if r.Limit <= 0 {
		return DefaultLimit + 1
	}
	return min(r.Limit, MaxLimit) + 1
}

// Cursor returns the cursor that resumes a list after key, which must be ASCII.
func Cursor(key string) string { return base64.RawURLEncoding.EncodeToString([]byte(key)) }

// Of makes a page from the rows read with r.Fetch.
func Of[Row, T any](r Request, rows []Row, item func(Row) T, key func(T) string) Page[T] {
	page := Page[T]{Data: make([]T, min(len(rows), r.Fetch()-1))}
	for i := range page.Data {
		page.Data[i] = item(rows[i])
	}
	if len(rows) > len(page.Data) {
		page.NextCursor = new(Cursor(key(page.Data[len(page.Data)-1])))
	}
	return page
}
