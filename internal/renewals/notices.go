package renewals

import (
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/services"
)

// FundsWarning is a service whose renewal the wallet does not stretch to.
type FundsWarning struct {
	services.Service
	DueOn clock.Date  `json:"due_on" format:"date" doc:"The day on which the renewal is placed."`
	Total money.Money `json:"total" doc:"What it will cost, tax included."`
}

// ExpiryReminder is a domain near its expiry, which is paid_through.
type ExpiryReminder struct {
	services.Service
	DaysLeft int `json:"days_left" doc:"Zero or less once it has expired."`
}

var (
	lowFundsEvent = events.Define[FundsWarning]("service.low_funds",
		"The wallet will not cover the customer's coming renewals, of which this is one. Sent once for each period.")
	pastDueEvent = events.Define[services.Service]("service.past_due",
		"A period has begun unpaid. The service is suspended on grace_until, unless it is paid for by then.")
	endingEvent = events.Define[services.Service]("service.ending",
		"A suspended service will be given up for good on ends_on, unless it is paid for by then.")
	expiringEvent = events.Define[ExpiryReminder]("domain.expiring", "A domain expires in about a month, or about a week. Tell its registrant.")
	expiredEvent  = events.Define[ExpiryReminder]("domain.expired", "A domain has expired unrenewed. Tell its registrant how to recover it.")
)

// reminderDays counts from a domain's expiry. ICANN's Expired Registration
// Recovery Policy wants notices 26 to 35 and 4 to 10 days before, and one within
// five days after.
var reminderDays = []int{-30, -7, 1}

func (v *review) remind() {
	due := v.Standing.Reminders
	for v.Kind == catalog.Domain && due < len(reminderDays) && v.reachedDay(v.PaidThrough.AddDays(reminderDays[due])) {
		due++
	}
	v.remindUpTo(due)
}

// remindUpTo sends a domain's nth reminder, and drops any that this overtakes.
func (v *review) remindUpTo(n int) {
	if v.Kind != catalog.Domain || n == v.Standing.Reminders {
		return
	}
	event := expiringEvent
	if n == len(reminderDays) {
		event = expiredEvent
	}
	v.Standing.Reminders = n
	v.notices = append(v.notices, event.With(ExpiryReminder{Service: v.Service, DaysLeft: v.today.DaysUntil(v.PaidThrough)}))
}

// weigh warns if the wallet is short of this renewal, or of the net of all that are coming.
func (v *review) weigh(available, coming money.Money) {
	draft, err := v.renewal(1)
	if err != nil {
		v.block(catalog.Renew, err) // while there is still time to mend it
		v.WaitingFor = ""
		return
	}
	total := draft.Net.Add(draft.Tax)
	if available.Cmp(greater(total, coming.Add(v.customer.Tax(coming)))) < 0 {
		v.warn(total)
	}
}

func (v *review) warn(total money.Money) {
	if !v.Standing.Warned {
		v.Standing.Warned = true
		v.notices = append(v.notices, lowFundsEvent.With(FundsWarning{Service: v.Service, DueOn: clock.DateOf(v.renewsAt(), v.zone), Total: total}))
	}
}
