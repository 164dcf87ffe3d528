// Package reference lets tests find the providers' published specifications
// and recorded replies, which are kept outside the repository.
package reference

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

// Path resolves rel in the reference data: $HOLDFAST_PROVIDER_DATA, or else
// shared/providers/data beside the repository. It skips the test when that
// folder is absent. A file missing from the folder is the caller's to report.
func Path(t testing.TB, rel string) string {
	t.Helper()
	data := os.Getenv("HOLDFAST_PROVIDER_DATA")
	if data == "" {
		data = filepath.Join(repositoryRoot(t), "..", "shared", "providers", "data")
	}
	if _, err := os.Stat(data); errors.Is(err, fs.ErrNotExist) { //nolint:gosec // the developer's own setting
		t.Skipf("the providers' reference data is not at %s; set HOLDFAST_PROVIDER_DATA to run this test", data)
	}
	return filepath.Join(data, filepath.FromSlash(rel))
}

func repositoryRoot(t testing.TB) string {
	t.Helper()
	dir, err := os.Getwd()
	require.NoError(t, err)
	for {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			return dir
		}
		require.NotEqual(t, dir, filepath.Dir(dir), "the test is not running inside the repository")
		dir = filepath.Dir(dir)
	}
}
