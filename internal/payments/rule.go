package payments

import (
	"cmp"
	"context"
	"time"

	"github.com/shopspring/decimal"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/events"
	"github.com/holdfast/holdfast/internal/payments/internal/store"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

// AutoTopUp is a customer's standing order to charge their saved method.
type AutoTopUp struct {
	Customer       id.Customer    `json:"customer_id"`
	Gateway        string         `json:"gateway"`
	Amount         money.Money    `json:"amount"`
	Currency       money.Currency `json:"currency"`
	DailyLimit     money.Money    `json:"daily_limit"`
	Threshold      *money.Money   `json:"threshold"`
	DaysAhead      int            `json:"days_ahead"`
	PausedUntil    *time.Time     `json:"paused_until" doc:"After a decline."`
	StoppedBecause string         `json:"stopped_because,omitempty" doc:"Set when the customer must act: authentication_required, declined or chargeback."`
}

var actionRequiredEvent = events.Define[AutoTopUp]("auto_top_up.action_required",
	"Automatic top-up has stopped. It resumes when the customer pays a top-up with save_method, or when it is set again.")

func ruleView(row store.AutoTopUp) AutoTopUp {
	rule := AutoTopUp{
		Customer: row.CustomerID, Gateway: row.Gateway, Amount: money.New(row.Amount, row.Currency), Currency: row.Currency,
		DailyLimit: money.New(row.DailyLimit, row.Currency), DaysAhead: row.DaysAhead, PausedUntil: row.PausedUntil, StoppedBecause: row.StoppedBecause,
	}
	if row.Threshold.Valid {
		rule.Threshold = new(money.New(row.Threshold.Decimal, row.Currency))
	}
	return rule
}

// NewAutoTopUp says when to top up, and by how much.
type NewAutoTopUp struct {
	Amount     string `json:"amount" doc:"The least that one top-up charges. A larger shortfall is charged whole, within daily_limit." example:"50.00"`
	Currency   string `json:"currency" doc:"Must be the wallet's." example:"EUR"`
	Gateway    string `json:"gateway,omitempty" maxLength:"40" doc:"May be left out if only one is configured."`
	Threshold  string `json:"threshold,omitempty" doc:"Top up when the available balance is below this." example:"20.00"`
	DaysAhead  int    `json:"days_ahead,omitempty" minimum:"0" maximum:"90" doc:"Top up when the wallet cannot pay for the renewals of this many days."`
	DailyLimit string `json:"daily_limit,omitempty" doc:"The most that is charged in any 24 hours. The default is amount."`
}

// SetAutoTopUp turns automatic top-up on, or on again. It is refused with
// no_saved_method until the customer has paid a top-up with SaveMethod.
func (e *Engine) SetAutoTopUp(ctx context.Context, tx *postgres.Tx, by access.Decision, customer id.Customer, wanted NewAutoTopUp) (AutoTopUp, error) {
	gateway, amount, err := e.payable(ctx, tx, customer, wanted.Gateway, wanted.Amount, wanted.Currency)
	if err != nil {
		return AutoTopUp{}, err
	}
	limit, err := money.ParsePositive("daily_limit", cmp.Or(wanted.DailyLimit, wanted.Amount), amount.Currency)
	switch {
	case err != nil:
		return AutoTopUp{}, err
	case limit.Cmp(amount) < 0:
		return AutoTopUp{}, fault.Invalid("daily_limit", "must be at least amount")
	case wanted.Threshold == "" && wanted.DaysAhead <= 0:
		return AutoTopUp{}, fault.Invalid("threshold", "give threshold, days_ahead or both, to say when to top up")
	}
	put := store.RulePutParams{
		CustomerID: customer, Gateway: gateway, Amount: amount.Amount, DailyLimit: limit.Amount, DaysAhead: wanted.DaysAhead, Currency: amount.Currency,
	}
	if wanted.Threshold != "" {
		threshold, err := money.ParsePositive("threshold", wanted.Threshold, amount.Currency)
		if err != nil {
			return AutoTopUp{}, err
		}
		put.Threshold = decimal.NewNullDecimal(threshold.Amount)
	}

	queries := store.New(tx)
	if _, err = queries.TopUpGetSavedMethod(ctx, store.TopUpGetSavedMethodParams{CustomerID: customer, Gateway: gateway}); postgres.IsNoRows(err) {
		err = fault.Refused("no_saved_method", "the customer must first pay a top-up at %s with save_method", gateway)
	}
	if err != nil {
		return AutoTopUp{}, err
	}
	row, err := queries.RulePut(ctx, put)
	if err != nil {
		return AutoTopUp{}, err
	}
	return ruleView(row), access.Audit(ctx, tx, by, "auto_top_up.set", customer)
}

// GetAutoTopUp returns a customer's standing order.
func GetAutoTopUp(ctx context.Context, q postgres.Querier, customer id.Customer) (AutoTopUp, error) {
	row, err := store.New(q).RuleGet(ctx, customer)
	return ruleView(row), postgres.OrNotFound(err, "automatic top-up for", customer)
}

// EndAutoTopUp turns automatic top-up off, and returns what it was. A charge that has begun still ends.
func EndAutoTopUp(ctx context.Context, tx *postgres.Tx, by access.Decision, customer id.Customer) (AutoTopUp, error) {
	row, err := store.New(tx).RuleDelete(ctx, customer)
	if err != nil {
		return AutoTopUp{}, postgres.OrNotFound(err, "automatic top-up for", customer)
	}
	return ruleView(row), access.Audit(ctx, tx, by, "auto_top_up.end", customer)
}

// declinePauses is the wait after each decline in a row. One more stops it.
var declinePauses = []time.Duration{6 * time.Hour, 24 * time.Hour, 72 * time.Hour}

// outagePause follows a top-up that never reached the customer's bank.
const outagePause = 15 * time.Minute

// updateRule lets the customer's standing order learn from this change.
func (c *change) updateRule(ctx context.Context) error {
	paid := c.in(Paid) && c.was != Paid
	declined := c.Automatic && c.in(Failed) && c.was != Failed
	renewed := c.SaveMethod && c.in(Paid) && c.Method != "" && !c.disputed && (paid || c.newMethod)
	if !paid && !declined && !renewed && !c.chargedBack {
		return nil
	}
	rule, err := c.queries.RuleLock(ctx, c.CustomerID)
	if postgres.IsNoRows(err) {
		return nil
	}
	if err != nil {
		return err
	}
	wasStopped := rule.StoppedBecause != ""
	switch {
	case c.chargedBack: // charging the card that was just disputed would only bring another dispute
		rule.StoppedBecause = "chargeback"
	case rule.Gateway != c.Gateway:
	case renewed:
		rule.Declines, rule.PausedUntil, rule.StoppedBecause = 0, nil, ""
	case paid && c.Automatic:
		rule.Declines, rule.PausedUntil = 0, nil
	case !declined:
	case c.FailureCode == codeGatewayUnavailable:
		rule.PausedUntil = new(c.tx.Now.Add(outagePause))
	case c.FailureCode == CodeAuthenticationRequired:
		rule.StoppedBecause = CodeAuthenticationRequired
	case rule.Declines >= len(declinePauses), c.FailureCode == codeMismatch:
		rule.StoppedBecause = "declined"
	default:
		rule.Declines, rule.PausedUntil = rule.Declines+1, new(c.tx.Now.Add(declinePauses[rule.Declines]))
	}
	if !wasStopped && rule.StoppedBecause != "" {
		c.announce = append(c.announce, actionRequiredEvent.With(ruleView(rule)))
	}
	return c.queries.RuleUpdate(ctx, store.RuleUpdateParams{
		CustomerID: rule.CustomerID, Declines: rule.Declines, PausedUntil: rule.PausedUntil, StoppedBecause: rule.StoppedBecause,
	})
}
