package main

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/platform/secrets"
	"github.com/holdfast/holdfast/internal/reconcile/reports"
)

// timeCommand runs a command once. A file is named without its folder.
func (s *survey) timeCommand(ctx context.Context, wanted target, args ...string) {
	name := strings.ReplaceAll(strings.Join(args, " "), s.lab.dir+string(filepath.Separator), "")
	s.timeProcess(name, wanted, s.command(ctx, args...))
}

// timeRepeated is timeCommand for one that changes nothing, and so can be run three times.
func (s *survey) timeRepeated(ctx context.Context, wanted target, args ...string) {
	for range 3 {
		s.timeCommand(ctx, wanted, args...)
	}
}

func (s *survey) timeProcess(name string, wanted target, command *exec.Cmd) {
	took, peak, err := measure(command)
	if err != nil {
		s.fail("api "+name, err)
		return
	}
	s.timings = append(s.timings, timing{shape("api " + name), wanted, took, peak})
}

// timeStatement uploads acme's latest charges, of which one in a hundred has another amount.
func (s *survey) timeStatement(ctx context.Context) error {
	rows, err := queryOne[[]string](ctx, s.database, `SELECT array_agg(concat_ws(',', (created_at AT TIME ZONE 'UTC')::date,
			CASE WHEN n % 100 = 0 THEN cost + 1 ELSE cost END, cost_currency, name, CASE WHEN n % 2 = 0 THEN id ELSE '' END))
		FROM (SELECT *, row_number() OVER (ORDER BY id DESC) AS n FROM orders WHERE supplier = 'acme' AND cost IS NOT NULL ORDER BY id DESC LIMIT $1) o`, s.lines())
	if err != nil {
		return err
	}
	file, err := s.lab.writeRows("statement.csv", "date,amount,currency,name,reference", len(rows), func(n int) string { return rows[n] })
	if err != nil {
		return err
	}
	s.timeCommand(ctx, fileRun, "statements", "upload", "acme", file, "--dry-run")
	s.timeCommand(ctx, fileRun, "statements", "upload", "acme", file)
	s.timeProcess("statements upload, the same again", fileRun, s.command(ctx, "statements", "upload", "acme", file))
	s.expectRows(ctx, "statement_lines WHERE transaction_id IS NOT NULL")
	return execute(ctx, s.database, "ANALYZE statement_lines, discrepancies") // as autovacuum soon would
}

func (s *survey) timeImports(ctx context.Context) error {
	balances, services, err := s.book(s.lines()).prepare(ctx, s.shop)
	if err != nil {
		return err
	}
	s.timeCommand(ctx, fileRun, "import", "balances", balances)
	s.timeCommand(ctx, fileRun, "import", "services", services)
	s.expectRows(ctx, "imported_rows WHERE sort = 'balances'")
	s.expectRows(ctx, "imported_rows WHERE sort = 'services'")
	if err := s.awaitReviews(ctx); err != nil {
		return err
	}
	return s.verify(ctx)
}

// expectRows fails the survey unless a file has left a row for each of its lines.
func (s *survey) expectRows(ctx context.Context, from string) {
	count, err := queryOne[int](ctx, s.database, "SELECT count(*) FROM "+from)
	if err == nil && count != s.lines() {
		err = fmt.Errorf("%d rows came of %d lines", count, s.lines())
	}
	if err != nil {
		s.fail(from, err)
	}
}

// timeReports times each report over HTTP and as a command.
func (s *survey) timeReports(ctx context.Context) error {
	for _, report := range s.wired.Reports.All() {
		for _, query := range reportQueries(report) {
			wanted := summary
			if slices.Contains([]string{"journal", "match", "statement"}, report.Name) { // a row for each transaction
				wanted = wholesale
			}
			args := []string{"report", report.Name, "--format", "csv"}
			for _, name := range slices.Sorted(maps.Keys(query)) {
				args = append(args, "--"+name, query.Get(name))
			}
			s.timeRepeated(ctx, wanted, args...)
			if report.Name == "statement" && query.Get("customer") == typical {
				wanted = statementPage
			}
			address := withQuery("/v1/reports/"+report.Name, query.Encode())
			s.timeGet(ctx, address, address, wanted)
		}
	}
	s.timeCommand(ctx, wholesale, "report", "journal", "--month", lastMonth(), "--output", filepath.Join(s.lab.dir, "journal.xlsx"))
	return nil
}

// reportQueries returns the plainest way to ask for a report, and then one for each harder way.
func reportQueries(report reports.Report) []url.Values {
	plain := url.Values{}
	var changes []url.Values
	for _, param := range report.Params {
		switch param.Kind {
		case reports.ParamPeriod:
			plain.Set("month", lastMonth())
			changes = append(changes, url.Values{"from": {began.AddDate(-1, 0, 0).Format(time.DateOnly)}, "to": {began.Format(time.DateOnly)}})
		case reports.ParamAt:
			changes = append(changes, url.Values{"at": {lastMonth() + "-01"}})
		case reports.ParamDays:
			changes = append(changes, url.Values{"days": {"365"}})
		case reports.ParamCustomer:
			changes = append(changes, url.Values{"customer": {busiest}})
			if param.Required {
				plain.Set("customer", typical)
			}
		case reports.ParamUpstream:
			if param.Required {
				plain.Set("upstream", "acme")
			}
		}
	}
	queries := []url.Values{plain}
	for _, change := range changes {
		query := maps.Clone(plain)
		if maps.Copy(query, change); query.Has("from") {
			query.Del("month")
		}
		queries = append(queries, query)
	}
	return queries
}

// timeCommands times the commands that no other part of the survey does.
func (s *survey) timeCommands(ctx context.Context) error {
	s.timings = append(s.timings, timing{name: "api serve, until ready", target: target{time.Second, chore.growth}, took: s.ready})
	s.timeRepeated(ctx, verifying, "verify")
	s.timeCommand(ctx, wholesale, "inventory", "compare", "acme")
	s.timeCommand(ctx, wholesale, "statements", "withdraw", "acme", "2", "--reason", "Benchmark")
	s.acme.billing.Store(true)
	s.timeCommand(ctx, fileRun, "statements", "fetch", "acme", "--from", began.AddDate(0, -4, 0).Format(time.DateOnly), "--to", began.Format(time.DateOnly))
	s.expectRows(ctx, "statement_lines WHERE adapter_id <> '' AND transaction_id IS NOT NULL")
	s.timeCommand(ctx, wholesale, "close", lastMonth())
	for _, line := range []string{
		"version", "report", "suppliers check", "keys create --client other --role viewer", "keys list", "operators list",
		"operators revoke --name bench", "pause renewals --reason Benchmark", "pauses", "resume renewals --reason Benchmark",
	} {
		s.timeCommand(ctx, chore, strings.Fields(line)...)
	}
	// There and back, as the later commands use the first key.
	other := secrets.NewKey()
	for _, turn := range []struct {
		name     string
		from, to secrets.Key
	}{{"secrets rotate", secretKey, other}, {"secrets rotate, back", other, secretKey}} {
		rotate := s.command(ctx, "secrets", "rotate")
		rotate.Env = append(rotate.Env, secrets.Variable+"="+turn.from.Encode(), "HOLDFAST_NEW_SECRET_KEY="+turn.to.Encode())
		s.timeProcess(turn.name, chore, rotate)
	}
	s.untimed = append(s.untimed, "api demo, keys revoke and operators password")
	return nil
}

// timeJobs runs the background work in this process. The server has run each job
// once already, so this is its usual run and not its first.
func (s *survey) timeJobs(ctx context.Context) error {
	for _, job := range s.wired.Jobs() {
		wanted := chore
		if job.Every > time.Hour || job.Name == "check_books" || job.Name == "forecast_renewals" { // these read everything
			wanted = wholesale
		}
		s.time("job "+job.Name, wanted, func() error { return job.Run(ctx) })
	}
	s.time("the renewer's look for due services", request, func() error {
		_, err := s.wired.Renewals.Sweep(ctx)
		return err
	})
	return nil
}
