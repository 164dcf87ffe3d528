// Package fault holds the errors that a caller can act on. Each has a kind,
// which the edges turn into a status, and a stable code. Any other error is our
// own failure, and its text is never shown outside.
package fault

import (
	"errors"
	"fmt"
)

// Kind says what the caller should do next.
type Kind int

// The kinds of fault.
const (
	KindInvalid         Kind = iota + 1 // mend the request
	KindUnauthenticated                 // bring a valid key
	KindForbidden                       // bring a stronger role
	KindNotFound                        // name something that exists
	KindUnfunded                        // top up, then make a new request
	KindRefused                         // the answer is no
	KindBusy                            // send the same request again later
	KindTooLarge                        // send less
	KindLimited                         // slow down
	KindUnavailable                     // we cannot answer now
)

// Error is a failure whose message is safe and useful to show.
type Error struct {
	Kind    Kind
	Code    string
	Field   string // the input at fault, if there is one
	Message string
}

func (e *Error) Error() string {
	if e.Field == "" {
		return e.Message
	}
	return e.Field + ": " + e.Message
}

// New returns a fault of any kind.
func New(kind Kind, code, format string, args ...any) error {
	return &Error{Kind: kind, Code: code, Message: fmt.Sprintf(format, args...)}
}

// Invalid reports input that can never be right as it stands.
func Invalid(field, format string, args ...any) error {
	return &Error{Kind: KindInvalid, Code: "invalid_request", Field: field, Message: fmt.Sprintf(format, args...)}
}

// NotFound reports that no thing of the given sort has the given name.
func NotFound[Name ~string](sort string, name Name) error {
	return New(KindNotFound, "not_found", "there is no %s %q", sort, name)
}

// Refused reports a well-formed request that the rules do not allow.
func Refused(code, format string, args ...any) error {
	return New(KindRefused, code, format, args...)
}

// Busy reports a request that may succeed, unchanged, once other work ends.
func Busy(code, format string, args ...any) error {
	return New(KindBusy, code, format, args...)
}

// As returns the fault in err's chain, or nil.
func As(err error) *Error {
	found, _ := errors.AsType[*Error](err)
	return found
}

// Is reports whether err is a fault of the given kind.
func Is(err error, kind Kind) bool {
	found := As(err)
	return found != nil && found.Kind == kind
}

// Code returns the code of the fault in err's chain, or "".
func Code(err error) string {
	if found := As(err); found != nil {
		return found.Code
	}
	return ""
}
