package matching

import (
	"context"
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/reconcile/matching/internal/store"
)

// fingerprint tells which file a statement came from, and how it was read.
type fingerprint struct {
	contents []byte
	sheet    string
	reading  []byte
}

func (s *Statement) fingerprint(contents []byte, sheet string) fingerprint {
	reading := sha256.New()
	for _, l := range s.lines {
		// With the zone's offset, as the zone decides which day a line is recognised in.
		fmt.Fprintln(reading, l.id, l.reference, l.name, l.amount.Amount, l.amount.Currency, l.at.In(s.zone).Format(time.RFC3339Nano))
		if l.fee != nil {
			fmt.Fprintln(reading, l.fee.Amount, l.fee.Currency)
		}
	}
	return fingerprint{contents, postgres.Text(strings.ToLower(sheet), longestText), reading.Sum(nil)}
}

// recordFile refuses a file that was read differently before, whose lines would all seem new.
func (p *pass) recordFile(ctx context.Context, file fingerprint, statementID int64) error {
	earlier, err := p.queries.FileGetReadOtherwise(ctx, store.FileGetReadOtherwiseParams{
		Upstream: p.upstream, Contents: file.contents, Sheet: file.sheet, Reading: file.reading,
	})
	if err != nil {
		return err
	}
	if len(earlier) > 0 {
		return fault.Refused("already_uploaded", "this file was uploaded before, with options that read it differently; to replace it, first withdraw statement %s",
			strings.Join(earlier, " and "))
	}
	return p.queries.FileInsert(ctx, store.FileInsertParams{StatementID: statementID, Contents: file.contents, Sheet: file.sheet, Reading: file.reading})
}
