package pgtest

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"os"
	"strings"
	"sync"

	"github.com/peterldowns/pgtestdb"

	"github.com/holdfast/holdfast/internal/platform/postgres/embedded"
)

// server is chosen, and started if need be, once in each test process.
var server = sync.OnceValues(func() (pgtestdb.Config, error) {
	address, err := serverURL(context.Background())
	if err != nil {
		return pgtestdb.Config{}, err
	}
	return configOf(address)
})

// scratch is never closed: the server stops, and removes its folder, when the
// test process ends.
var scratch *embedded.Server

func serverURL(ctx context.Context) (address string, err error) {
	if address := os.Getenv("TEST_DATABASE_URL"); address != "" {
		return address, nil
	}
	if dockerAnswers(ctx) {
		return startContainer(ctx)
	}
	if scratch, err = embedded.OpenScratch(ctx); err != nil {
		return "", err
	}
	return scratch.URL(), nil
}

// configOf splits a URL into the parts that pgtestdb joins again, unescaped.
func configOf(address string) (pgtestdb.Config, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.User.Username() == "" {
		return pgtestdb.Config{}, errors.New("TEST_DATABASE_URL must look like postgres://user:password@host/database")
	}
	_, password, _ := strings.Cut(parsed.User.String(), ":")
	user, port := parsed.User.Username(), parsed.Port()
	return pgtestdb.Config{
		DriverName: "pgx",
		Host:       strings.TrimSuffix(parsed.Host, ":"+port),
		Port:       cmp.Or(port, "5432"),
		User:       user,
		Password:   password,
		Database:   strings.TrimPrefix(parsed.Path, "/"),
		Options:    parsed.RawQuery,
		// Left alone, pgtestdb adds a role with a published password to the server.
		TestRole:                  &pgtestdb.Role{Username: user, Password: password},
		ForceTerminateConnections: true,
	}, nil
}
