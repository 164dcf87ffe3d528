package importer_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/importer"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/sandbox"
)

const (
	balancesHeader = "external_id,name,currency,balance,tax_rate\n"
	balancesFile   = balancesHeader + "c1,Alpha BV,EUR,100.00,\nc2,Beta Ltd,EUR,0,21\nc3,Gamma SA,EUR,-20.00,\n"

	servicesHeader = "external_id,customer,sku,name,paid_through,resource_id,quantity,price\n"
	servicesFile   = servicesHeader + `s1,c1,com,Example.COM,2027-06-01,r1,,
s2,c1,gb,020 7946 0001,2027-01-31,r2,,2.50
s3,c2,mail,example.org,2027-03-15,r3,4,5.00
s4,c3,gb,+442079460002,2026-11-01,r4,,
`
)

type importFunc func(context.Context, *postgres.DB, access.Decision, io.Reader, importer.Options) (importer.Summary, error)

func try(w *apptest.World, do importFunc, file string, options importer.Options) (importer.Summary, error) {
	return do(w.T.Context(), w.DB, access.Decision{Actor: "test"}, strings.NewReader(file), options)
}

func load(w *apptest.World, do importFunc, file string) *importer.Summary {
	w.T.Helper()
	summary, err := try(w, do, file, importer.Options{})
	require.NoError(w.T, err)
	return &summary
}

func count(w *apptest.World, rows string) (n int) {
	w.T.Helper()
	require.NoError(w.T, w.DB.QueryRow(w.T.Context(), "SELECT count(*) FROM "+rows).Scan(&n))
	return n
}

func customer(w *apptest.World, externalID string) string {
	return w.Get("/v1/customers?external_id=" + externalID).Text("data.0.id")
}

func service(w *apptest.World, externalID string) apptest.Response {
	w.T.Helper()
	return w.Get("/v1/services/imported?external_id=" + externalID).Want(http.StatusOK)
}

func TestMovingInSurvivesAnInterruptionAndRepeats(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	for _, step := range []struct {
		do    importFunc
		file  string
		added string
	}{
		{importer.Balances, balancesFile, "3 of 3 rows new, for 80.00 EUR"},
		{importer.Services, servicesFile, "4 of 4 rows new, for 7.50 EUR"},
	} {
		before := count(w, "imported_rows")
		ctx, interrupt := context.WithCancel(t.Context())
		_, err := step.do(ctx, w.DB, access.Decision{}, strings.NewReader(step.file), importer.Options{Progress: func(int, int) { interrupt() }})
		interrupt()
		require.ErrorIs(t, err, context.Canceled)
		rehearsed, err := try(w, step.do, step.file, importer.Options{DryRun: true})
		require.NoError(t, err)
		require.Equal(t, step.added, rehearsed.String())
		require.Equal(t, before, count(w, "imported_rows"))

		require.Equal(t, step.added, load(w, step.do, step.file).String())
		require.Zero(t, load(w, step.do, step.file).New())
	}

	for externalID, balance := range map[string]string{"c1": "100.00", "c2": "0.00", "c3": "-20.00"} {
		w.WantWallet(customer(w, externalID), balance, "0.00")
	}
	w.Get("/v1/customers/"+customer(w, "c2")).Has("tax_rate", "21")
	service(w, "s1").Has("name", "example.com", "resource_id", "r1", "paid_through", "2027-06-01", "price", "", "billing_hold", "")
	service(w, "s3").Has("quantity", "4", "price", "5.00", "customer_id", customer(w, "c2"))
	require.NotEmpty(t, service(w, "s4").Text("billing_hold"))
	require.Equal(t, []string{"imported_overdue"}, w.OpenDiscrepancies())
	require.Equal(t, 4, count(w, "services"))
	require.Equal(t, 4, count(w, "audit_log WHERE action LIKE 'import.%'"))
	require.Zero(t, count(w, "events")+count(w, "orders"))
	w.Order(customer(w, "c1"), "com", "example.com").WantProblem(http.StatusUnprocessableEntity, "not_available")
}

func TestBillingStartsOnTheImportedDueDateAndNeverBackwards(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	load(w, importer.Balances, balancesFile)
	load(w, importer.Services, servicesFile)
	w.Supplier.AddResource(sandbox.Resource{ID: "r2", Kind: catalog.Number, Name: "+442079460001", ExpiresAt: apptest.Start.AddDate(0, 0, 27)})
	w.Supplier.AddResource(sandbox.Resource{ID: "r4", Kind: catalog.Number, Name: "+442079460002"})
	alpha, gamma := customer(w, "c1"), customer(w, "c3")
	w.Credit(gamma, "50.00")

	w.RenewOn("2027-01-30")
	require.Zero(t, count(w, "orders"))
	w.RenewOn("2027-01-31")
	w.WantWallet(alpha, "97.50", "0.00")
	w.RenewOn("2027-02-28")
	service(w, "s2").Has("paid_through", "2027-03-31")
	w.WantWallet(alpha, "95.00", "0.00")
	require.Zero(t, load(w, importer.Services, servicesFile).New())

	overdue := service(w, "s4").Has("state", "active", "paid_through", "2026-11-01").Text("id")
	w.WantWallet(gamma, "30.00", "0.00")
	w.Post("/v1/services/"+overdue+"/lift-hold", apptest.JSON{"paid_through": "2027-03-01", "reason": "Arrears waived."}).Want(http.StatusOK)
	require.Empty(t, w.OpenDiscrepancies())
	w.RenewOn("2027-03-01")
	w.WantWallet(gamma, "27.00", "0.00")
	require.Zero(t, w.Supplier.Count("", catalog.Purchase))
}

func TestAResavedFileAndSimultaneousRunsAddNothing(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	resaved := "\ufeffBalances at year end\r\n\r\nBalance;Tax Rate;Currency;Name;External ID\r\n(20,00);;eur;Gamma SA;c3\r\n100 €;0;EUR;Alpha BV;c1\r\n0,00;21,0;EUR;Beta Ltd;c2\r\n"
	files := []string{balancesFile, resaved, balancesFile}
	added, failures := make([]int, len(files)), make([]error, len(files))
	var running sync.WaitGroup
	for i, file := range files {
		running.Go(func() {
			summary, err := try(w, importer.Balances, file, importer.Options{})
			added[i], failures[i] = summary.New(), err
		})
	}
	running.Wait()
	require.Equal(t, make([]error, len(files)), failures)
	require.ElementsMatch(t, []int{3, 0, 0}, added)

	// What the customer does afterwards is no contradiction, and a longer file adds only its new rows.
	w.Buy(customer(w, "c1"), "com", "other.com")
	require.Equal(t, "0 of 3 rows new, for 0.00 EUR; 1 of 1 rows new, for 1200 JPY", load(w, importer.Balances, balancesFile+"c4,Delta KK,JPY,¥1200.00,\n").String())
	w.WantWallet(customer(w, "c1"), "88.00", "0.00")
}

func TestABadRowIsNamedAndNothingIsImported(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	load(w, importer.Balances, balancesFile+"usd,Epsilon Inc,USD,1,\n001001,Zoë AG,EUR,9,\n")
	load(w, importer.Services, servicesFile)
	here := w.Customer("24.00", apptest.JSON{"external_id": "here"})
	w.Buy(here, "com", "live.com")
	w.Order(here, "com", "ordered.com").Accepted()
	rows := func() int { return count(w, "imported_rows") + count(w, "customers") + count(w, "services") }
	before := rows()

	refused := func(do importFunc, sound string, cases map[string]string) {
		for row, message := range cases {
			_, err := try(w, do, sound+row, importer.Options{})
			require.ErrorContains(t, err, "line 3: ", row)
			require.ErrorContains(t, err, message, row)
		}
	}
	refused(importer.Balances, balancesHeader+"new,New Ltd,EUR,5.00,\n", map[string]string{
		"c1,Alpha BV,EUR,100.01,":       `imported before with balance "100.00 EUR", not "100.01 EUR"`,
		"c2,Beta Ltd,EUR,7,21":          `imported before with balance "0.00 EUR"`,
		"1001,Zoe\u0308\u00a0AG,EUR,9,": `"1001" looks like "001001"`,
		"\"1,001\",Zoë AG,EUR,9,":       `looks like "001001"`,
		"1001.0,Zoë AG,EUR,9,":          `looks like "001001"`,
		"C1,Alpha BV,EUR,100,":          `looks like "c1"`,
		"new,New Ltd,EUR,5.00,":         "also on line 2",
		"x,X,EUR,$5.00,":                "is written in $",
		"x,X,EUR,5.001,":                "too many decimal places",
		"x,X,JPY,5.50,":                 "too many decimal places",
		"x,X,EUR,n/a,":                  "not a number",
		"x,X,EURO,5,":                   "ISO 4217",
		"x,X,EUR,5,210":                 "tax_rate",
		"here,Someone Else,EUR,5,":      `with the name "Example Ltd"`,
		"here,Example Ltd,USD,5,":       "wallet in EUR",
		"here,Example Ltd,EUR,5,9.5":    "tax_rate of 0",
	})
	refused(importer.Services, servicesHeader+"new,c1,com,new.com,2027-06-01,r9,,\n", map[string]string{
		"s1,c1,com,example.com,2027-07-01,r1,,": `imported before with paid_through "2027-06-01"`,
		"x,c1,com,live.com,2027-06-01,,,":       "live here already",
		"x,c1,com,example.com,2027-06-01,,,":    "live here already",
		"x,c1,com,ordered.com,2027-06-01,,,":    "on order here",
		"x,c1,com,NEW.com,2027-06-01,,,":        "new.com is also on line 2",
		"x,c1,com,x.com,2027-06-01,r9,,":        `"r9" is also on line 2`,
		"x,nobody,com,x.com,2027-06-01,,,":      "import balances first",
		"x,c1,org,x.org,2027-06-01,,,":          "no product",
		"x,c1,com,x.org,2027-06-01,,,":          "does not end in .com",
		"x,c1,com,x.com,2099-06-01,,,":          "more than 10 years",
		"x,c1,com,x.com,2027-06-01,,,0":         "more than zero",
		"x,c1,com,x.com,2027-06-01,,,£9":        "is written in £",
		"x,usd,com,x.com,2027-06-01,,,":         "no price in USD",
		"x,c1,mail,x.com,2027-06-01,r8,,":       "quantity: is needed",
		"x,c1,gb,+442079460003,2027-06-01,,,":   "resource_id: is needed",
	})
	refused(importer.Services, "external_id,customer,sku,name,due date,billing_day,status,currency\nnew,c1,com,new.com,2027-02-28,29,Active,eur\n", map[string]string{
		"x,c1,com,x.com,2027-06-01,31,,":        "does not fit",
		"x,c1,com,x.com,2027-06-01,,Cancelled,": "only active services",
		"x,c1,com,x.com,2027-06-01,,active,USD": "wallet is in EUR",
	})
	require.Equal(t, before, rows())

	w.Settle()
	events := count(w, "events")
	load(w, importer.Balances, balancesHeader+"here,EXAMPLE LTD,EUR,-5.00,\n")
	w.WantWallet(here, "-5.00", "0.00")
	require.Equal(t, events, count(w, "events"))
}

func TestControlTotalsMustMatchInEveryCurrency(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	var file strings.Builder
	file.WriteString(balancesFile)
	for i := range 2100 { // so that rows are written before the totals are known
		fmt.Fprintf(&file, "u%d,Customer %d,USD,0.10,\n", i, i)
	}
	expect := func(totals ...string) error {
		expected, err := importer.ParseExpected(totals)
		if err == nil {
			_, err = try(w, importer.Balances, file.String(), importer.Options{Expected: expected})
		}
		return err
	}
	require.ErrorContains(t, expect("80.00"), "like EUR=80.00")
	require.EqualError(t, expect("EUR=120", "GBP=1"), "the file totals 210.00 USD, and no USD was expected\n"+
		"the file totals 80.00 EUR, not the expected 120.00 EUR\nthe file totals 0.00 GBP, not the expected 1.00 GBP")
	require.Zero(t, count(w, "customers"))
	require.NoError(t, expect("eur=80", "USD=210.00"))
	require.Equal(t, 2103, count(w, "customers"))
}

func TestAnImportCannotRaceAPurchase(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	load(w, importer.Balances, balancesFile)
	buyer := w.Customer("12.00")

	// The order is accepted after its name has been checked and written, but before the commit.
	var order string
	_, err := try(w, importer.Services, servicesFile, importer.Options{Progress: func(int, int) {
		order = w.Order(buyer, "com", "example.com").Accepted()
	}})
	require.ErrorContains(t, err, "line 2: example.com is on order here, as "+order)
	require.Zero(t, count(w, "services"))
	w.Settle()
	w.WantOrder(order, "fulfilled")
}

func TestALaterFileCannotGiveOneCustomerAnothersLicence(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{})
	load(w, importer.Balances, balancesFile)
	load(w, importer.Services, servicesFile)
	for _, dryRun := range []bool{true, false} {
		_, err := try(w, importer.Services, servicesHeader+"s5,c1,mail,example.net,2027-03-15,r3,4,\n", importer.Options{DryRun: dryRun})
		require.ErrorContains(t, err, `line 2: resource_id "r3" is live here already, as service `+service(w, "s3").Text("id"))
	}
}
