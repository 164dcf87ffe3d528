package main

import (
	"testing"

	"github.com/stretchr/testify/require"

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
