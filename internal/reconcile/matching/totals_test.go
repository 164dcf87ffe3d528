package matching_test

import (
	"errors"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/discrepancies"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/upstream/twilio/fake"
)

// twilioShop keeps its books in a zone. It has bought one number from Twilio, for 1.00 USD, at a local time.
func twilioShop(t *testing.T, zone, bought string) shop {
	const line = "+14155550123"
	wall := clock.NewFake(apptest.Start)
	account := fake.New(fake.Options{Clock: wall})
	account.SetRent("US", "local", "1.00")
	account.Stock(fake.Number{PhoneNumber: line})
	server := httptest.NewServer(account)
	t.Cleanup(server.Close)
	s := newShop(t, apptest.Options{Clock: wall, Settings: config.Table{"time_zone": zone, "suppliers": config.Table{"twilio": config.Table{
		"type": "twilio", "account_sid": fake.AccountSID, "auth_token": fake.AuthToken, "base_url": server.URL,
	}}}})
	s.PutProduct("us", "3.00", apptest.JSON{"kind": "number", "period": "month", "country": "US", "supplier": "twilio", "supplier_sku": "local"})
	s.waitUntil(bought)
	s.Buy(s.customer, "us", line)
	return s
}

// waitUntil moves wall time, which Twilio goes by, to a local time.
func (s shop) waitUntil(local string) {
	s.T.Helper()
	at, err := time.ParseInLocation("2006-01-02T15:04", local, s.DB.Zone)
	require.NoError(s.T, err)
	s.Clock.Advance(at.Sub(s.Clock.Now()))
}

func (s shop) fetchTwilio(query string) apptest.Response {
	s.T.Helper()
	return s.Post("/v1/statements/twilio/fetch?"+query, nil).Want(200)
}

func (s shop) twilioTotal(month string) []string {
	s.T.Helper()
	rows := s.report("match-summary?upstream=twilio&month="+month, "ours", "theirs")
	return rows[max(len(rows)-1, 0):]
}

func TestTwiliosLastDayOfAMonthIsInThatMonth(t *testing.T) {
	t.Parallel()
	for _, zone := range []string{"UTC", "Europe/Amsterdam", "Asia/Tokyo", "America/Los_Angeles"} {
		t.Run(zone, func(t *testing.T) {
			t.Parallel()
			s := twilioShop(t, zone, "2027-03-31T10:00")
			s.waitUntil("2027-05-05T12:00")
			s.fetchTwilio("month=2027-03").Has("added", "1")
			s.wantOpen()
			s.fetchTwilio("from=2027-03-01&to=2027-04-30").Has("added", "0", "changed", "0")
			s.wantOpen()
			require.Equal(t, []string{"1.00 1.00"}, s.twilioTotal("2027-03"))
			require.Empty(t, s.twilioTotal("2027-04"))
		})
	}
}

func TestAPurchaseNearMidnightIsComparedInTwiliosMonth(t *testing.T) {
	t.Parallel()
	for zone, bought := range map[string]string{"Europe/Amsterdam": "2027-04-01T00:30", "America/New_York": "2027-03-31T21:00"} {
		t.Run(zone, func(t *testing.T) {
			t.Parallel()
			s := twilioShop(t, zone, bought)
			s.waitUntil("2027-05-05T12:00")
			s.fetchTwilio("from=2027-03-01&to=2027-04-30").Has("added", "1")
			s.wantOpen()
		})
	}
}

func TestARenewalAtLocalMidnightIsComparedInItsOwnMonth(t *testing.T) {
	t.Parallel()
	s := twilioShop(t, "Europe/Amsterdam", "2027-03-01T10:00")
	s.waitUntil("2027-04-01T00:01")
	s.Renew()
	s.WantWallet(s.customer, "994.00", "0.00")
	s.waitUntil("2027-04-05T12:00")
	s.fetchTwilio("month=2027-03")
	s.wantOpen()
}

func TestADayThatWasStoredInTheNextMonthIsNotAddedAgain(t *testing.T) {
	t.Parallel()
	stored := func(t *testing.T) shop {
		s := twilioShop(t, "Europe/Amsterdam", "2027-03-31T10:00")
		s.waitUntil("2027-05-05T12:00")
		s.fetchTwilio("from=2027-03-01&to=2027-04-30")
		// The line and the discrepancies, as v0.1.0 left them.
		require.NoError(t, s.DB.Tx(t.Context(), func(tx *postgres.Tx) error {
			_, err := tx.Exec(t.Context(), "UPDATE statement_lines SET charged_at = $1, booked_at = $1", "2027-03-31T23:59:59Z")
			for _, subject := range []string{"twilio 2027-03 USD", "twilio 2027-04 USD"} {
				err = errors.Join(err, discrepancies.Raise(t.Context(), tx, discrepancies.Finding{
					Topic: discrepancies.Topic{Kind: "statement_amount_differs", Subject: subject}, Upstream: "twilio",
				}))
			}
			return err
		}))
		require.Len(t, s.OpenDiscrepancies(), 2)
		return s
	}
	t.Run("it moves while its month is open", func(t *testing.T) {
		t.Parallel()
		s := stored(t)
		s.fetchTwilio("from=2027-03-01&to=2027-04-30").Has("added", "0", "changed", "1")
		s.wantOpen()
		require.Equal(t, []string{"1.00 1.00"}, s.twilioTotal("2027-03"))
		require.Empty(t, s.twilioTotal("2027-04"))
	})
	for _, closed := range []string{"2027-03", "2027-04"} {
		t.Run("it stays once "+closed+" is closed", func(t *testing.T) {
			t.Parallel()
			s := stored(t)
			s.Post("/v1/closings", apptest.JSON{"period": closed}).Want(201)
			report := "/v1/reports/match?upstream=twilio&month=" + closed
			before := s.Get(report).Want(200).Body
			s.fetchTwilio("from=2027-03-01&to=2027-04-30").Has("added", "0")
			s.wantOpen()
			require.Equal(t, before, s.Get(report).Body)
			require.Equal(t, []string{"0.00 1.00"}, s.twilioTotal("2027-04"))
		})
	}
}
