package page_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/platform/page"
)

func FuzzCursor(f *testing.F) {
	for _, seed := range []string{"", page.Cursor("ord_1"), page.Cursor("42"), "AA", "%%%"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cursor string) {
		key, err := page.Request{Cursor: cursor}.After()
		if err != nil {
			require.ErrorIs(t, err, page.ErrCursor)
			return
		}
		require.Regexp(t, `^[ -~]*$`, key, "the database can take it")
		again, err := page.Request{Cursor: page.Cursor(key)}.After()
		require.NoError(t, err)
		require.Equal(t, key, again)
	})
}
