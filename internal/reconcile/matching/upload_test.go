package matching_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/platform/config"
	"github.com/holdfast/holdfast/internal/platform/tabular"
	"github.com/holdfast/holdfast/internal/reconcile/matching"
)

func TestAFileThatIsSavedAgainOrOverlapsAddsOnlyWhatIsNew(t *testing.T) {
	t.Parallel()
	s := monthEnd(t)
	receipt, err := s.App.Matcher.Upload(t.Context(), access.Decision{Actor: "test"}, "acme",
		strings.NewReader("date,name,amount\n"+strings.Join(march[:3], "\n")), matching.FileOptions{Currency: "EUR"})
	require.NoError(t, err)
	require.Equal(t, 3, receipt.Added)
	s.upload(march[1:]...).Want(200).Has("added", "2")
	s.Post("/v1/statements/acme", "\ufeffStatement\r\n\r\nCost;Domain;Currency;DATE\r\n4,00;X.com;eur;20.03.2027\r\n1,00;c.com;EUR;09.03.2027\r\n1,00;c.com;EUR;09.03.2027\r\n").
		Want(200).Has("lines", "3", "added", "0")
	require.Contains(t, s.summary("2027-03"), "EUR total 33.00 23.50 -9.50")
}

func TestNothingIsStoredFromAFileWithErrors(t *testing.T) {
	t.Parallel()
	s := newShop(t, apptest.Options{})
	for row, cause := range map[string]string{
		"2027-03-02,b.com,n/a":   "line 3: amount",
		"2027-03-02,b.com,$8.00": "line 3: amount is in $, not EUR",
		"2027-03-02,,8.00":       "line 3: has neither a name nor a reference",
		"03/04/2027,b.com,8.00":  "date_order",
	} {
		require.Contains(t, s.upload("2027-03-02,a.com,8.00", row).WantProblem(400, "invalid_request").Text("detail"), cause)
	}
	require.Contains(t, s.Post("/v1/statements/acme", "date,name,amount\n2027-03-02,a.com,8.00").Want(400).Text("detail"), "currency option")
	s.Post("/v1/statements/nobody", "date,name,amount").WantProblem(404, "not_found")
	s.Get("/v1/reports/match?upstream=nobody").WantProblem(404, "not_found")
	s.Post("/v1/statements/acme", strings.Repeat("x", tabular.MaxFileBytes+1)).WantProblem(413, "file_too_large")
	require.Empty(t, s.lines("2027-03"))

	s.Post("/v1/statements/acme?currency=EUR&date_order=mdy", "date,name,amount\n03/04/2027,b.com,8.00").Want(200).Has("from", "2027-03-01T00:00:00Z")
}

func TestAnUploadKeepsItsRoleAndItsIdempotencyKey(t *testing.T) {
	t.Parallel()
	s := newShop(t, apptest.Options{})
	const path, file = "/v1/statements/acme?currency=EUR", "date,name,amount\n2027-03-02,a.com,8.00"
	s.As(access.Storefront).Post(path, file).Want(403)
	apptest.NewClient(t, s.URL, "").Post(path, file).Want(401)

	first := s.PostKey("statement-1", path, file).Want(200).Has("added", "1")
	again := s.PostKey("statement-1", path, file).Want(200)
	require.Equal(t, first.Body, again.Body)
	require.Equal(t, "true", again.Header.Get("Idempotent-Replayed"))
	s.PostKey("statement-1", path, file+"0").WantProblem(422, "idempotency_key_reused")
}

func TestAWithdrawnStatementLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	s := monthEnd(t)
	withdraw := func(statement string) apptest.Response {
		return s.Post("/v1/statements/acme/"+statement+"/withdraw", apptest.JSON{"reason": "the wrong file"})
	}
	wrong := s.upload(march...).Want(200).Text("statement_id")
	s.MoveTo("2027-04-04")
	refund := s.upload("2027-04-01,x.com,-4.00").Want(200).Text("statement_id")
	withdraw(refund).Want(200).Has("lines", "1")
	s.wantOpen("amount_differs 1.50", "duplicated 1.00", "unknown_to_us 4.00", "not_billed 8.00", "not_billed 8.00")

	withdraw(wrong).Want(200).Has("lines", "5")
	withdraw(wrong).WantProblem(404, "not_found")
	s.wantOpen()
	s.upload(march...).Want(200).Has("added", "5")
	require.Contains(t, s.summary("2027-03"), "EUR total 33.00 23.50 -9.50")
}

func TestAStatementFromTheFarFutureIsRefused(t *testing.T) {
	t.Parallel()
	s := newShop(t, apptest.Options{})
	require.Contains(t, s.upload("9999-12-31,a.com,8.00").Want(400).Text("detail"), "line 2: is dated more than a year ahead")
	s.Post("/v1/statements/acme?currency=EUR&month=9999-12", "date,name,amount\n2027-01-02,a.com,8.00").Want(400).Has("field", "period")
}

func TestTheSameFileIsNotAddedAgainUnderOtherOptions(t *testing.T) {
	t.Parallel()
	s := newShop(t, apptest.Options{Settings: config.Table{"time_zone": "Europe/Amsterdam"}})
	s.MoveTo("2027-05-03")
	upload := func(option, value string) apptest.Response {
		options := url.Values{"currency": {"EUR"}, "date_order": {"mdy"}, "decimal_mark": {"comma"}}
		options.Set(option, value)
		return s.Post("/v1/statements/acme?"+options.Encode(), "id,date,name,amount\n1,03/04/2027,a.com,1.250")
	}
	first := upload("currency", "EUR").Want(200).Has("added", "1")
	for _, other := range [][2]string{{"time_zone", "UTC"}, {"currency", "USD"}, {"date_order", "dmy"}, {"decimal_mark", "point"}} {
		refusal := upload(other[0], other[1]).WantProblem(422, "already_uploaded")
		require.Contains(t, refusal.Text("detail"), "withdraw statement "+first.Text("statement_id"))
	}
	again := upload("time_zone", "Europe/Berlin").Want(200).Has("added", "0")
	require.Contains(t, s.summary("2027-03"), "EUR total 0.00 1250.00 1250.00")

	s.withdraw(first)
	s.withdraw(again)
	upload("time_zone", "UTC").Want(200).Has("added", "1")
}

func TestEachSheetOfAWorkbookIsAFileOfItsOwn(t *testing.T) {
	t.Parallel()
	s := newShop(t, apptest.Options{})
	book := excelize.NewFile()
	for sheet, day := range map[string]string{"March": "2027-03-02", "April": "2027-04-02"} {
		_, err := book.NewSheet(sheet)
		require.NoError(t, err)
		require.NoError(t, book.SetSheetRow(sheet, "A1", &[]string{"date", "name", "amount"}))
		require.NoError(t, book.SetSheetRow(sheet, "A2", &[]string{day, "a.com", "8.00"}))
	}
	file, err := book.WriteToBuffer()
	require.NoError(t, err)

	s.Post("/v1/statements/acme?currency=EUR&sheet=March", file.String()).Want(200).Has("added", "1")
	s.Post("/v1/statements/acme?currency=EUR&sheet=April", file.String()).Want(200).Has("added", "1")
	s.Post("/v1/statements/acme?currency=USD&sheet=april", file.String()).WantProblem(422, "already_uploaded")
}
