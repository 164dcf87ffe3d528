package upstream

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/holdfast/holdfast/internal/platform/id"
)

// Inbound is a webhook request as it arrived, at /webhooks/{upstream} or below.
type Inbound struct {
	Path     string // what follows the upstream's name, with no leading slash
	RawQuery string
	Header   http.Header
	Body     []byte
	Now      time.Time // wall time
}

// ErrUnverified means that a webhook is not provably from the upstream. With no
// secret configured, that is every webhook.
var ErrUnverified = errors.New("the webhook could not be verified")

// Notifier is a Supplier that sends webhooks.
type Notifier interface {
	// Notices verifies a request and says what it is about. A verified request
	// that it cannot use gives no notices and no error, so that it is
	// acknowledged rather than sent again for days. An error other than
	// ErrUnverified asks the sender to try later.
	Notices(context.Context, Inbound) ([]Notice, error)
	// Acknowledgement is what goes back with status 200.
	Acknowledgement() Acknowledgement
}

// Acknowledgement is the body of the answer to a webhook. It may be empty.
type Acknowledgement struct {
	ContentType string
	Body        string
}

// Notice is a prompt to read again, never a fact about an order. It names its
// subject in whichever ways the supplier does.
type Notice struct {
	ID         string // the same on every delivery
	Type       string
	Reference  id.Order
	ResourceID string
	Name       string
	Message    *Message // a received SMS, which has nothing to read again
}
