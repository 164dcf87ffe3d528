package sandbox

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"time"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
)

// orderBody is what a caller posts.
type orderBody struct {
	Reference     id.Order        `json:"reference"`
	Action        catalog.Action  `json:"action"`
	Kind          catalog.Kind    `json:"kind"`
	SKU           string          `json:"sku"`
	Name          string          `json:"name"`
	Period        catalog.Period  `json:"period"`
	Periods       int             `json:"periods"`
	Quantity      int             `json:"quantity"`
	ResourceID    string          `json:"resource_id"`
	CurrentExpiry time.Time       `json:"current_expiry"`
	MaxCost       *money.CostText `json:"max_cost"`
	Details       struct {
		NameServers  []string `json:"name_servers"`
		TransferLock *bool    `json:"transfer_lock"`
		Registrant   struct {
			Email string `json:"email"`
		} `json:"registrant"`
	} `json:"details"`

	ceiling *money.Cost
	digest  [sha256.Size]byte
}

const (
	maxOrderBody = 1 << 20
	maxPeriods   = 120
)

var (
	kinds   = []catalog.Kind{catalog.Domain, catalog.Number, catalog.Licence}
	actions = []catalog.Action{
		catalog.Purchase, catalog.Transfer, catalog.Renew, catalog.SetQuantity, catalog.Suspend,
		catalog.Resume, catalog.Release, catalog.Update, catalog.TransferOut, catalog.StopRenewal,
	}
)

func readOrder(r *http.Request) (*orderBody, error) {
	raw, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, maxOrderBody))
	if err != nil {
		return nil, err
	}
	body := &orderBody{digest: sha256.Sum256(raw)}
	if err := json.Unmarshal(raw, body); err != nil {
		return nil, err
	}
	termed := body.Action.Acquires() || body.Action == catalog.Renew
	switch {
	case body.Name == "":
		return nil, errors.New("name: is required")
	case !slices.Contains(kinds, body.Kind):
		return nil, fmt.Errorf("kind: must be one of %v", kinds)
	case !slices.Contains(actions, body.Action):
		return nil, fmt.Errorf("action: must be one of %v", actions)
	case termed && (body.Periods < 1 || body.Periods > maxPeriods):
		return nil, fmt.Errorf("periods: must be from 1 to %d", maxPeriods)
	case (termed || body.Action == catalog.SetQuantity) && body.Quantity < 1:
		return nil, errors.New("quantity: must be at least 1")
	case body.MaxCost != nil:
		body.ceiling, err = body.MaxCost.Parse("max_cost")
	}
	if body.Period == "" {
		body.Period = usualPeriod(body.Kind)
	}
	return body, err
}

func usualPeriod(kind catalog.Kind) catalog.Period {
	if kind == catalog.Domain {
		return catalog.Year
	}
	return catalog.Month
}

func (b *orderBody) target() target   { return target{b.Name, b.Action} }
func (b *orderBody) subject() subject { return subject{b.Kind, b.Name} }

// attempt is one arrival of an order request.
type attempt struct {
	*orderBody
	key   string
	fault Fault
	gate  *Gate
}

// storedReply is what an idempotency key remembers. It has no status while its
// first request is running.
type storedReply struct {
	response
	digest  [sha256.Size]byte
	expires time.Time
}

func (s *Supplier) postOrder(w http.ResponseWriter, r *http.Request) {
	body, err := readOrder(r)
	if err == nil && body.Reference == "" {
		err = errors.New("reference: is required")
	}
	if err != nil {
		invalid(err).write(w)
		return
	}
	reply, delivered := s.handle(s.admit(body, r.Header.Get("Idempotency-Key")))
	if !delivered {
		panic(http.ErrAbortHandler) // net/http's way to hang up
	}
	reply.write(w)
}

// admit counts a request and decides its fate.
func (s *Supplier) admit(body *orderBody, key string) *attempt {
	a := &attempt{orderBody: body}
	if !s.options.NoKeys {
		a.key = key
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	tally(s.requests, a.target())
	a.gate, _ = takeNext(s.gates, a.target())
	var scripted bool
	if a.fault, scripted = takeNext(s.scripts, a.target()); !scripted {
		a.fault = magicFault(a.Name)
		if a.fault.has(passing) {
			if s.tried[a.Reference] {
				a.fault &^= passing
			}
			s.tried[a.Reference] = true
		}
	}
	if a.fault.has(RequestLost) {
		late := &attempt{orderBody: body, key: a.key, fault: a.fault &^ (RequestLost | Slow)}
		s.lost[a.Reference] = append(s.lost[a.Reference], late)
	}
	return a
}

func tally(counts map[target]int, t target) {
	for _, match := range t.matches() {
		counts[match]++
	}
}

// handle takes an attempt to its reply, and reports whether that gets through.
func (s *Supplier) handle(a *attempt) (reply response, delivered bool) {
	if a.gate != nil {
		defer close(a.gate.passed)
	}
	closed := s.closed.Done()
	if a.fault.has(RequestLost) {
		_ = a.gate.pass(BeforeActing, closed) && a.gate.pass(AfterActing, closed)
		return response{}, false
	}
	stored, reply := s.claimKey(a)
	defer func() { s.store(a.key, stored, reply) }()

	if !a.gate.pass(BeforeActing, closed) {
		return reply, false
	}
	if a.fault.has(Slow) {
		select {
		case <-time.After(s.options.Delay):
		case <-closed:
			return reply, false
		}
	}
	if reply.status == 0 {
		reply = s.place(a)
	}
	return reply, a.gate.pass(AfterActing, closed) && !a.fault.has(ReplyLost)
}

// claimKey returns the answer that a known key gets, or else the place to store
// this attempt's. It returns neither if there is no key.
func (s *Supplier) claimKey(a *attempt) (*storedReply, response) {
	if a.key == "" {
		return nil, response{}
	}
	now := s.options.Clock.Now()
	s.mu.Lock()
	defer s.mu.Unlock()
	switch known := s.keys[a.key]; {
	case known == nil || !now.Before(known.expires):
		fresh := &storedReply{digest: a.digest, expires: now.Add(s.options.KeyLifetime)}
		s.keys[a.key] = fresh
		return fresh, response{}
	case known.digest != a.digest:
		return nil, refuse(http.StatusUnprocessableEntity, "idempotency_key_reused", "this key was used for another request")
	case known.status == 0:
		return nil, refuse(http.StatusConflict, "request_in_progress", "the first request under this key is still running")
	default:
		return nil, known.response
	}
}

// store keeps a reply under its key, or frees the key if there was no reply.
func (s *Supplier) store(key string, stored *storedReply, reply response) {
	if stored == nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	stored.response = reply
	if reply.status == 0 && s.keys[key] == stored {
		delete(s.keys, key)
	}
}

// ActLate handles the requests under this reference that RequestLost swallowed,
// as though they arrived now. It reports whether there were any.
func (s *Supplier) ActLate(reference id.Order) bool {
	s.mu.Lock()
	lost := s.lost[reference]
	delete(s.lost, reference)
	s.mu.Unlock()
	for _, a := range lost {
		s.handle(a)
	}
	return len(lost) > 0
}

// Requests counts the order requests that arrived while the supplier was Up,
// whatever became of them. An empty name or action matches all.
func (s *Supplier) Requests(name string, action catalog.Action) int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests[target{name, action}]
}
