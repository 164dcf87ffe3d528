package idempotency_test

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/idempotency"
	"github.com/holdfast/holdfast/internal/platform/fault"
)

func FuzzParseKey(f *testing.F) {
	for _, seed := range []string{"abc12345", `"abc12345"`, `"a\"b\\c 123"`, `"abc\n12345"`, "short"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, value string) {
		key, err := idempotency.ParseKey(value)
		if err != nil {
			require.True(t, fault.Is(err, fault.KindInvalid))
			return
		}
		require.Regexp(t, `^[ -~]{8,200}$`, key)
		quoted, err := idempotency.ParseKey(strconv.Quote(key))
		require.NoError(t, err)
		require.Equal(t, key, quoted, "bare and quoted are one key")
	})
}
