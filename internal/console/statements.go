package console

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"time"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/console/internal/store"
	"github.com/holdfast/holdfast/internal/platform/clock"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/page"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/tabular"
	"github.com/holdfast/holdfast/internal/reconcile/matching"
)

const longestUpload = 10 * time.Minute

// coverage is an upstream and the days that a statement of its covers.
type coverage struct {
	Upstream    string
	First, Last clock.Date
}

func covering(upstream string, from, to time.Time, zone *time.Location) coverage {
	return coverage{upstream, clock.DateOf(from, zone), clock.DateOf(to.Add(-time.Microsecond), zone)}
}

// Report returns the address of one of the match's reports.
func (c coverage) Report(name string) string {
	return "/reports/" + name + "?" + url.Values{"upstream": {c.Upstream}, "from": {c.First.String()}, "to": {c.Last.String()}, "format": {"preview"}}.Encode()
}

type statementLine struct {
	store.Statement
	Covers coverage
}

func (s *server) statementPages() {
	s.page("/statements", access.Read, func(ctx context.Context, tx *postgres.Tx, r *request) (view, error) {
		before, err := r.page().AfterNumber()
		if err != nil {
			return view{}, err
		}
		rows, err := store.New(tx).StatementList(ctx, store.StatementListParams{Before: before, RowLimit: r.page().Fetch()})
		return show("statements", "Statements", page.Of(r.page(), rows, func(row store.Statement) statementLine {
			return statementLine{row, covering(row.Upstream, row.CoversFrom, row.CoversTo, tx.Zone)}
		}, func(line statementLine) string { return strconv.FormatInt(line.ID, 10) })), err
	})

	s.form("/statements/{id}/withdraw", access.Correct, withdrawForm)

	s.blankForm("/statements/upload", access.Correct, s.uploadForm(nil, nil))
	s.router.Post("/statements/upload", s.signedIn(access.Correct, func(w http.ResponseWriter, r *request) error {
		file, err := readUpload(w, r)
		if err != nil {
			return err
		}
		// Reading a large file is slow, so it comes before the transaction.
		in := &submission{request: r}
		return s.submit(w, r, s.uploadForm(s.Matcher.Read(r.Context(), in.get("upstream"), file, matching.FileOptions{
			Period:   matching.Period{Month: in.get("month"), From: in.get("from"), To: in.get("to")},
			Currency: in.get("currency"), TimeZone: in.get("time_zone"), DecimalMark: in.get("decimal_mark"),
			DateOrder: in.get("date_order"), Encoding: in.get("encoding"), Sheet: in.get("sheet"),
		})))
	}))
}

func withdrawForm(ctx context.Context, tx *postgres.Tx, r *request) (form, error) {
	number, _ := strconv.ParseInt(named[string](r), 10, 64) // no statement is 0
	f := form{
		Title: "Withdraw statement", Danger: true, Back: "/statements", done: "The statement was withdrawn.",
		About: "Takes the lines of a wrong upload out of the match, and undoes the amounts that it revised and the gateway fees that it posted. No wallet's balance changes.",
	}
	statement, err := store.New(tx).StatementGet(ctx, number)
	if r.Method == http.MethodPost && postgres.IsNoRows(err) {
		return f, nil // the first of two clicks has removed it: the token answers, or else the page is stale
	}
	covers := covering(statement.Upstream, statement.CoversFrom, statement.CoversTo, tx.Zone)
	f.Facts = []fact{{"Upstream", statement.Upstream}, {"Covers", formatDate(covers.First) + " to " + formatDate(covers.Last)}}
	f.do = func(ctx context.Context, tx *postgres.Tx, in *submission) error {
		return onlyError(matching.Withdraw(ctx, tx, in.by, statement.Upstream, number))
	}
	return f, postgres.OrNotFound(err, "statement", named[string](r))
}

// uploadForm records a statement that has been read, or shows why it could not be.
func (s *server) uploadForm(statement *matching.Statement, unreadable error) formLoader {
	either := func(values ...string) []choice {
		return append([]choice{{Label: "as the file shows"}}, choices(values...)...)
	}
	return func(context.Context, *postgres.Tx, *request) (form, error) {
		return form{
			Title: "Upload statement", Back: "/statements",
			About: "Its lines are matched with the ledger, and each difference becomes a discrepancy. The fees in Adyen's report are posted to the ledger, but no wallet's balance changes. A line that is on record already is not counted again.",
			Fields: []field{
				{Name: "upstream", Label: "Supplier or gateway", Choices: choices(slices.Sorted(maps.Keys(s.Matcher.Sources))...)},
				{Name: "file", Label: "File", Type: "file", Hint: "CSV or XLSX. The options below are needed only if the file leaves something open."},
				{Name: "month", Label: "Month covered", Type: "month", Optional: true, Narrow: true},
				{Name: "from", Label: "Or from", Type: "date", Optional: true, Narrow: true},
				{Name: "to", Label: "To", Type: "date", Optional: true, Narrow: true},
				{Name: "currency", Label: "Currency", Optional: true, Narrow: true, NewLine: true},
				{Name: "decimal_mark", Label: "Decimal mark", Choices: either("point", "comma"), Optional: true, Narrow: true},
				{Name: "date_order", Label: "Date order", Choices: either("dmy", "mdy", "ymd"), Optional: true, Narrow: true},
				{Name: "time_zone", Label: "Time zone", Optional: true, Narrow: true, NewLine: true},
				{Name: "encoding", Label: "Encoding", Optional: true, Narrow: true},
				{Name: "sheet", Label: "Sheet", Optional: true, Narrow: true},
			},
			do: func(ctx context.Context, tx *postgres.Tx, in *submission) error {
				if unreadable != nil {
					return unreadable
				}
				receipt, err := s.Matcher.RecordFor(ctx, tx, in.by, statement)
				in.Next = covering(receipt.Upstream, receipt.From, receipt.To, tx.Zone).Report("match")
				in.Notice = fmt.Sprintf("The statement was matched. Lines: %d, new: %d, unexplained: %d. Our charges that it does not bill: %d.",
					receipt.Lines, receipt.Added, receipt.Unexplained, receipt.NotBilled)
				return err
			},
		}, nil
	}
}

// readUpload parses a multipart form and returns its file, which is empty if none was chosen.
func readUpload(w http.ResponseWriter, r *request) (io.Reader, error) {
	// If the deadlines cannot be moved, the usual ones hold.
	control, deadline := http.NewResponseController(w), time.Now().Add(longestUpload)
	_, _ = control.SetReadDeadline(deadline), control.SetWriteDeadline(deadline)

	const largest = tabular.MaxFileBytes + largestForm
	r.Body = http.MaxBytesReader(w, r.Body, largest)
	if r.ContentLength > largest || r.ParseMultipartForm(largest) != nil {
		return nil, fault.Invalid("", "the upload was cut off, or is larger than the limit of %d MiB", tabular.MaxFileBytes>>20)
	}
	if !allText(r.PostForm) {
		return nil, errNotText
	}
	var content []byte
	if file, _, err := r.FormFile("file"); err == nil {
		defer file.Close()
		if content, err = io.ReadAll(file); err != nil {
			return nil, err
		}
	}
	r.PostForm.Set("digest", fmt.Sprintf("%x", sha256.Sum256(content))) // so that the token is tied to this file
	return bytes.NewReader(content), nil
}
