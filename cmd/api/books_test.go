package main

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/app/apptest"
	"github.com/holdfast/holdfast/internal/sandbox"
)

func TestTheBooksNeverGuessTheServersSettings(t *testing.T) {
	t.Parallel()
	s := newSite(t, sandbox.SupplierOptions{}, "")
	bare := *s
	bare.config = ""
	require.Contains(t, bare.refused("report", "forecast"), "pass its --config")
	require.Contains(t, bare.refused("close", "2020-01"), "no time zone yet")

	s.configure(`time_zone = "Asia/Tokyo"`)
	require.Contains(t, s.run("report", "journal"), "Asia/Tokyo")
	s.run("close", "2020-01")
	require.Contains(t, bare.run("report", "journal"), "Asia/Tokyo", "a closing fixes the zone")
	bare.run("close", "2020-02")
}

func TestAnImportThatIsKilledLeavesNothingAndCanBeRepeated(t *testing.T) {
	t.Parallel()
	s := newSite(t, sandbox.SupplierOptions{}, "")
	db := s.db()
	importing := []string{"import", "balances", s.file("external_id,name,currency,balance\n1,Alpha,EUR,100.00\n2,Beta,EUR,0\n3,Gamma,EUR,-20.00\n")}
	books := func() (summary string) {
		require.NoError(t, db.QueryRow(t.Context(), "SELECT format('%s wallets with %s', count(*), coalesce(sum(balance), 0)::numeric(9, 2)) FROM wallets").Scan(&summary))
		return summary
	}

	release := apptest.HoldLock(t, db, "LOCK audit_log") // its last write
	killed := s.command(importing...)
	require.NoError(t, killed.Start())
	apptest.AwaitRow(t, db, `SELECT FROM pg_locks waiting JOIN pg_locks written USING (pid, database)
		WHERE NOT waiting.granted AND written.relation = 'ledger_transactions'::regclass AND written.mode = 'RowExclusiveLock'
		  AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`)
	require.NoError(t, killed.Process.Kill())
	require.Error(t, killed.Wait())
	release()
	require.Equal(t, "0 wallets with 0.00", books())

	for range 2 {
		s.run(importing...)
		require.Equal(t, "3 wallets with 80.00", books())
	}
	s.run("verify")
}
