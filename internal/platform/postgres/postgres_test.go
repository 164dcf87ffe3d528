package postgres_test

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/platform/postgres"
	"github.com/holdfast/holdfast/internal/platform/postgres/pgtest"
)

func TestArraysArriveAsTheyWereSent(t *testing.T) {
	t.Parallel()
	db := pgtest.Open(t)
	arrived := func(as string, sent any) (text *string) {
		require.NoError(t, db.QueryRow(t.Context(), "SELECT to_json($1::"+as+"[])::text", sent).Scan(&text))
		return text
	}
	long := strings.Repeat("é", 70_000)
	require.Equal(t, `["","NULL","a,\"b\"}","`+long+`"]`, *arrived("text", []string{"", "NULL", `a,"b"}`, long}))
	require.Equal(t, `[null,"\\x","\\x00ff"]`, *arrived("bytea", [][]byte{nil, {}, {0, 255}}))
	require.Equal(t, `[{"a": 1},null]`, *arrived("json", [][]byte{[]byte(`{"a": 1}`), nil}))
	require.Equal(t, `[0,-12.5,123456789012345678901.000000000001]`, *arrived("numeric",
		[]decimal.Decimal{{}, decimal.RequireFromString("-12.50"), decimal.RequireFromString("123456789012345678901.000000000001")}))
	require.Equal(t, `[]`, *arrived("text", []string{}))
	require.Equal(t, `[]`, *arrived("numeric", []decimal.Decimal{}))
	require.Nil(t, arrived("text", []string(nil)))
}

func TestBothReadersOfASharedSnapshotSeeOneView(t *testing.T) {
	t.Parallel()
	db := pgtest.Open(t)
	var mu sync.Mutex
	var views []string
	require.NoError(t, db.SharedSnapshot(t.Context(), func(ctx context.Context, tx *postgres.Tx) error {
		mu.Lock()
		defer mu.Unlock()
		var view string
		if err := tx.QueryRow(ctx, "SELECT pg_current_snapshot() || time_zone FROM installation").Scan(&view); err != nil {
			return err
		}
		views = append(views, view)
		_, err := db.Exec(ctx, "UPDATE installation SET time_zone = 'Asia/Tokyo'") // before the other reads
		return err
	}))
	require.Len(t, views, 2)
	require.Equal(t, views[0], views[1])
}
