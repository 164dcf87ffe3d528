package embedded

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
)

const oldest, newest = 15, 18

// releases is what to download for each supported major version.
var releases = map[int]embeddedpostgres.PostgresVersion{
	15: embeddedpostgres.V15, 16: embeddedpostgres.V16, 17: embeddedpostgres.V17, 18: embeddedpostgres.V18,
}

// usualFolders is where distributions keep each major version, off PATH.
var usualFolders = []string{
	"/usr/lib/postgresql/%d/bin",          // Debian, Ubuntu
	"/usr/pgsql-%d/bin",                   // Red Hat
	"/usr/libexec/postgresql%d",           // Alpine
	"/usr/lib/postgresql%d/bin",           // SUSE
	"/opt/homebrew/opt/postgresql@%d/bin", // Homebrew
	"/usr/local/opt/postgresql@%d/bin",
	"/Applications/Postgres.app/Contents/Versions/%d/bin",
}

// BinDir returns the directory of the PostgreSQL programs that a new folder
// would use, downloading them if none are installed.
func BinDir(ctx context.Context) (string, error) { return binaries(ctx, 0) }

// binaries finds the given major version, or any supported one for 0.
func binaries(ctx context.Context, major int) (string, error) {
	candidates := filepath.SplitList(os.Getenv("PATH"))
	for version := newest; version >= oldest; version-- {
		for _, pattern := range usualFolders {
			candidates = append(candidates, fmt.Sprintf(pattern, version))
		}
	}
	for _, candidate := range candidates {
		dir, version := installed(ctx, candidate)
		if _, supported := releases[version]; supported && (major == 0 || major == version) {
			return dir, nil
		}
	}
	dir, err := download(ctx, cmp.Or(major, newest))
	switch {
	case err == nil:
		return dir, nil
	case major == 0:
		return "", fmt.Errorf("install PostgreSQL %d to %d, or set DATABASE_URL: no usable server was found, and downloading one failed: %w", oldest, newest, err)
	default:
		return "", fmt.Errorf("install PostgreSQL %d, which wrote this data: it was not found, and downloading it failed: %w", major, err)
	}
}

// installed returns the real directory and major version of the server in
// candidate. The version is 0 if there is none that we could run.
func installed(ctx context.Context, candidate string) (dir string, major int) {
	initdb, err := filepath.EvalSymlinks(filepath.Join(candidate, "initdb"))
	if err != nil || !filepath.IsAbs(initdb) || os.Geteuid() == 0 && !public(initdb) {
		return "", 0
	}
	dir = filepath.Dir(initdb)
	banner, err := exec.CommandContext(ctx, filepath.Join(dir, "postgres"), "--version").Output() //nolint:gosec // an installed binary
	if err != nil {
		return "", 0
	}
	_, _ = fmt.Sscanf(string(banner), "postgres (PostgreSQL) %d", &major)
	return dir, major
}

// public reports whether any account may run the program at path.
func public(path string) bool {
	for ; path != "/"; path = filepath.Dir(path) {
		if info, err := os.Stat(path); err != nil || info.Mode()&0o001 == 0 {
			return false
		}
	}
	return true
}

func download(ctx context.Context, major int) (string, error) {
	const sharedCache = "/var/cache/holdfast" // root's own is closed to PostgreSQL's account
	var provider embeddedpostgres.DownloadProvider
	root := os.Geteuid() == 0
	if root {
		provider.CacheDir = sharedCache
	}
	got, err := provider.Acquire(ctx, embeddedpostgres.BinaryRequest{Version: releases[major], GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return "", err
	}
	if err := got.Release(); err != nil {
		return "", err
	}
	if root {
		err = filepath.WalkDir(sharedCache, publish)
	}
	return filepath.Join(got.Dir, "bin"), err
}

// publish lets everyone read, and run, what the owner can.
func publish(path string, entry fs.DirEntry, err error) error {
	if err != nil || entry.Type() == fs.ModeSymlink {
		return err
	}
	info, err := entry.Info()
	if err != nil {
		return err
	}
	owners := info.Mode().Perm() & 0o500
	return os.Chmod(path, info.Mode().Perm()|owners>>3|owners>>6)
}
