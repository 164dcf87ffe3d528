package dnsimple_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/upstream"
	"github.com/holdfast/holdfast/internal/upstream/dnsimple/fake"
)

var paidActions = map[catalog.Action]fake.Action{
	catalog.Purchase: fake.Registration, catalog.Transfer: fake.Transfer, catalog.Renew: fake.Renewal,
}

func eachPaidAction(t *testing.T, test func(*testing.T, catalog.Action)) {
	t.Helper()
	for action := range paidActions {
		t.Run(string(action), func(t *testing.T) {
			t.Parallel()
			test(t, action)
		})
	}
}

func TestStateDecidesAndNotTheStatusCode(t *testing.T) {
	t.Parallel()
	eachPaidAction(t, func(t *testing.T, action catalog.Action) {
		for state, want := range map[string]upstream.Outcome{"failed": upstream.Failed, "cancelled": upstream.Failed, "reviewing": upstream.Unknown} {
			w := newWorld(t, fake.Behaviour{Slow: true, AcceptedWhenOpen: state == "failed"})
			req := w.order(action)
			w.send(&req, upstream.Pending)
			w.lookUp(req, upstream.Pending)
			w.fake.End(name, state)
			w.lookUp(req, want)
		}
	})
}

func TestFulfilledMeansAutoRenewalIsOffAndSettingsAreMade(t *testing.T) {
	t.Parallel()
	eachPaidAction(t, func(t *testing.T, action catalog.Action) {
		w := newWorld(t, fake.Behaviour{Slow: true, AutoRenewsNew: true})
		req := w.order(action)
		req.Details.TransferLock = new(false)
		require.Equal(t, "14.50 USD", w.send(&req, upstream.Pending).Cost.String())
		w.clock.Advance(6 * 24 * time.Hour)
		w.fake.Complete(name)

		result := w.lookUp(req, upstream.Fulfilled)
		held := w.fake.Domain(name)
		require.Equal(t, held.ExpiresAt, result.Resource.ExpiresAt)
		require.False(t, held.AutoRenew)
		if action.Acquires() {
			require.Equal(t, hosts, held.NameServers)
			require.False(t, held.Locked)
		}
	})
}

func TestBoughtDomainIsPendingWhileAFreeCallFails(t *testing.T) {
	t.Parallel()
	for _, route := range []string{"auto_renewal", "delegation"} {
		w := newWorld(t, fake.Behaviour{AutoRenewsNew: true})
		healthy := w.adapter
		w.adapter = open(t, serve(t, http.HandlerFunc(func(rw http.ResponseWriter, r *http.Request) {
			if writesTo(route)(r) {
				http.Error(rw, `{"message":"quota exceeded"}`, http.StatusTooManyRequests)
				return
			}
			w.fake.ServeHTTP(rw, r)
		})), w.clock, nil)
		req := w.order(catalog.Purchase)
		w.send(&req, upstream.Pending)
		w.clock.Advance(time.Hour)
		w.lookUp(req, upstream.Pending)
		w.adapter = healthy
		require.Empty(t, w.lookUp(req, upstream.Fulfilled).Code)
	}
}

func TestRefusedNameServersDoNotHoldADomainForEver(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fake.Behaviour{RefusesNameServers: true})
	req := w.order(catalog.Purchase)
	w.send(&req, upstream.Pending)
	w.clock.Advance(15 * time.Minute)
	result := w.lookUp(req, upstream.Fulfilled)
	require.Equal(t, "settings_refused", result.Code)
	require.Contains(t, result.Message, "not known to the registry")
}

func TestLostReplyToAnOpenOrderIsNeverSettledEarly(t *testing.T) {
	t.Parallel()
	eachPaidAction(t, func(t *testing.T, action catalog.Action) {
		for _, behaviour := range []fake.Behaviour{
			{Slow: true},
			{Slow: true, HostedHasNoRegistrant: true, ChargesLag: true, RefusesSecondRenewal: true, ProductIDIsOrder: true},
		} {
			w := newWorld(t, behaviour)
			req := w.order(action)
			w.sendAndLose(req)
			if action == catalog.Renew {
				w.lookUp(req, upstream.Absent)
				require.False(t, w.Traits(req.Kind, action).AbsenceConclusive, "or it would be sent again")
			} else {
				w.lookUp(req, upstream.Unknown)
				require.Equal(t, upstream.Absent, w.Inspect(t.Context(), req).Outcome, "a hosted domain is not ours")
			}
			w.fake.Complete(name)
			require.Equal(t, "14.50 USD", w.lookUp(req, upstream.Fulfilled).Cost.String())
			require.Equal(t, 1, w.fake.Count(paidActions[action], name))
		}
	})
}

func TestResendOfAHiddenRegistrationBuysNothingMore(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fake.Behaviour{Slow: true, HidesOpenDomains: true})
	req := w.order(catalog.Purchase)
	w.sendAndLose(req)
	w.lookUp(req, upstream.Absent)
	w.send(&req, upstream.Refused)
	w.fake.Complete(name)
	w.lookUp(req, upstream.Fulfilled)
	require.Equal(t, 1, w.fake.Count(fake.Registration, name))
}

func TestOnlyThisOrdersContactIsEvidence(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fake.Behaviour{})
	lost := w.order(catalog.Purchase)
	w.clock.Advance(20 * 24 * time.Hour)
	later := w.order(catalog.Purchase) // for the same person, even
	w.send(&later, upstream.Fulfilled)
	w.lookUp(lost, upstream.Absent)

	w.fake.Put(fake.Domain{Name: name, State: "registered", ExpiresAt: w.clock.Now().AddDate(1, 0, 0)})
	w.lookUp(lost, upstream.Conflict)
}

func TestChargedButMissingIsNotAbsent(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fake.Behaviour{ExclusiveDates: true})
	req := w.order(catalog.Purchase)
	w.sendAndLose(req)
	w.fake.Remove(name)
	w.lookUp(req, upstream.Conflict)
	w.fake.Refund(name)
	w.lookUp(req, upstream.Absent)
}

func TestRenewalIsJudgedByItsExpiry(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fake.Behaviour{ExpiryLags: true})
	req := w.order(catalog.Renew)
	req.Periods = 3
	lost := req
	require.Equal(t, "43.50 USD", w.send(&req, upstream.Pending).Cost.String())
	require.Equal(t, "charged", w.lookUp(lost, upstream.Pending).Code)

	w.fake.Behave(fake.Behaviour{})
	w.lookUp(req, upstream.Fulfilled)
	require.Equal(t, req.CurrentExpiry.AddDate(3, 0, 0), w.lookUp(lost, upstream.Fulfilled).Resource.ExpiresAt)
	lost.Periods = 1
	w.lookUp(lost, upstream.Conflict)
}

func TestLateRenewalThatMayBeAnothersIsMarked(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fake.Behaviour{})
	lost := w.order(catalog.Renew)
	w.clock.Advance(3 * 24 * time.Hour)
	later := lost
	later.FirstSentAt = w.clock.Now()
	w.sendAndLose(later)
	w.clock.Advance(3 * 24 * time.Hour)
	require.Equal(t, "renewed_later", w.lookUp(lost, upstream.Fulfilled).Code)
	require.Empty(t, w.lookUp(later, upstream.Fulfilled).Code)
}

func TestDomainRenewedSinceItsBaselineIsNotRenewedAgain(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fake.Behaviour{})
	req := w.order(catalog.Renew)
	w.fake.Put(fake.Domain{Name: name, State: "registered", ExpiresAt: req.CurrentExpiry.AddDate(1, 0, 0)})
	require.Equal(t, "expiry_changed", w.send(&req, upstream.Refused).Code)
	require.Zero(t, w.fake.Count(fake.Renewal, name))
}

func TestCostIsHeldToTheCeiling(t *testing.T) {
	t.Parallel()
	eachPaidAction(t, func(t *testing.T, action catalog.Action) {
		for _, c := range []struct {
			premium int
			ceiling *money.Cost
			bought  bool
		}{
			{0, cost("14.49", "USD"), false},
			{0, cost("14.50", "USD"), true},
			{0, cost("1", "EUR"), true},
			{50000, cost("15", "USD"), false},
			{50000, cost("900", "EUR"), false},
			{50000, cost("500", "USD"), true},
		} {
			w := newWorld(t, fake.Behaviour{IgnoresPremiumMismatch: !c.bought})
			w.fake.MakePremium(name, c.premium)
			req := w.order(action)
			req.MaxCost = c.ceiling
			if c.bought {
				w.send(&req, upstream.Fulfilled)
				continue
			}
			require.Equal(t, upstream.CodePriceChanged, w.send(&req, upstream.Refused).Code)
			require.Zero(t, w.fake.Count(paidActions[action], name))
		}
	})
}

func TestPremiumNameIsRenewedAYearAtATime(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fake.Behaviour{PremiumConfirmsTotal: true})
	w.fake.MakePremium(name, 2000)
	req := w.order(catalog.Renew)
	req.Periods = 2
	require.Contains(t, w.send(&req, upstream.Refused).Message, "one year at a time")
	req.Periods = 1
	w.send(&req, upstream.Fulfilled)
}

func TestTLDThatWouldDeliverSomethingElseIsRefused(t *testing.T) {
	t.Parallel()
	eachPaidAction(t, func(t *testing.T, action catalog.Action) {
		for reason, tld := range map[string]fake.TLD{
			"minimum term of 2 years": {MinimumYears: 2},
			"auto-renewal":            {MinimumYears: 1, AutoRenewOnly: true},
			"trustee":                 {MinimumYears: 1, TrusteeRequired: true},
		} {
			w := newWorld(t, fake.Behaviour{})
			w.fake.Sell("com", tld)
			req := w.order(action)
			require.Contains(t, w.send(&req, upstream.Refused).Message, reason)
			require.Zero(t, w.fake.Count(paidActions[action], name))
			offer, err := w.Price(t.Context(), req)
			require.NoError(t, err)
			require.False(t, offer.Available)
		}
	})
}

func TestResellersOwnPaymentTroubleOnlyDefers(t *testing.T) {
	t.Parallel()
	eachPaidAction(t, func(t *testing.T, action catalog.Action) {
		w := newWorld(t, fake.Behaviour{})
		req := w.order(action)
		contacts := w.fake.Contacts()
		for _, behaviour := range []fake.Behaviour{{CardDeclined: true}, {Unpaid: true}} {
			w.fake.Behave(behaviour)
			require.Equal(t, upstream.CodeInsufficientBalance, w.send(&req, upstream.Deferred).Code)
		}
		require.Equal(t, contacts, w.fake.Contacts(), "attempts leave no contacts behind")
		w.fake.Behave(fake.Behaviour{})
		w.send(&req, upstream.Fulfilled)
	})
}

func TestRefusalsNameTheirCause(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fake.Behaviour{})
	w.fake.Sell("com", fake.TLD{MinimumYears: 1, Attribute: "x-id-number"})
	req := w.order(catalog.Purchase)
	require.Contains(t, w.send(&req, upstream.Refused).Message, "x-id-number: it's required")

	req.Details.Attributes = map[string]string{"x-id-number": "778899"}
	w.fake.RegisterElsewhere(name, authCode)
	require.Equal(t, upstream.CodeNotAvailable, w.send(&req, upstream.Refused).Code)

	req.Name = "example.pineapple"
	require.Contains(t, w.send(&req, upstream.Refused).Message, "does not sell .pineapple")

	req.Name = "free.com"
	w.fake.Behave(fake.Behaviour{CheckLimited: true})
	w.send(&req, upstream.Fulfilled)
}

func TestUpdateThatIsRefusedPartWaySaysSo(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fake.Behaviour{Slow: true})
	first := w.order(catalog.Update)
	first.Details.Registrant = holder()
	w.sendAndLose(first)

	second := request(catalog.Update, catalog.Details{Registrant: holder(), NameServers: hosts})
	require.Contains(t, w.send(&second, upstream.Refused).Message, "made up to the registrant")
	w.lookUp(second, upstream.Absent)
	w.lookUp(first, upstream.Pending)
	w.fake.End(name, "cancelled")
	w.lookUp(first, upstream.Failed)
}

func TestTransferOutOfAnUnlockedDomainLeavesNoEvidence(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fake.Behaviour{})
	req := w.order(catalog.TransferOut)
	w.send(&req, upstream.Fulfilled)
	req.Baseline = w.Inspect(t.Context(), req).Resource
	w.lookUp(req, upstream.Absent)
}

func TestCheckRefusesWhatDNSimpleCannotDo(t *testing.T) {
	t.Parallel()
	w := newWorld(t, fake.Behaviour{})
	for message, spoil := range map[string]func(*upstream.Request){
		"renew it afterwards":    func(r *upstream.Request) { r.Periods = 2 },
		"by the year":            func(r *upstream.Request) { r.Period = catalog.Month },
		"sells domains":          func(r *upstream.Request) { r.Kind = catalog.Number },
		"details.registrant: is": func(r *upstream.Request) { r.Details.Registrant = nil },
		"registrant.phone":       func(r *upstream.Request) { r.Details.Registrant.Phone = "" },
		"registrant.job_title":   func(r *upstream.Request) { r.Details.Registrant.Organization = "Veenstra BV" },
		"details.auth_code":      func(r *upstream.Request) { r.Action = catalog.Transfer },
		"1 to 10 years":          func(r *upstream.Request) { r.Action, r.Periods = catalog.Renew, 11 },
		"needs a registrant":     func(r *upstream.Request) { r.Action, r.Details = catalog.Update, catalog.Details{} },
		"cannot suspend":         func(r *upstream.Request) { r.Action = catalog.Suspend },
		"the domain will expire": func(r *upstream.Request) { r.Action = catalog.Release },
		"no such action":         func(r *upstream.Request) { r.Action = catalog.SetQuantity },
	} {
		req := request(catalog.Purchase, catalog.Details{Registrant: holder()})
		require.NoError(t, w.Check(req))
		spoil(&req)
		require.ErrorContains(t, w.Check(req), message)
		w.send(&req, upstream.Refused)
	}
}
