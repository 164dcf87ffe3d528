package pgtest

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"github.com/testcontainers/testcontainers-go"
	tcpostgres "github.com/testcontainers/testcontainers-go/modules/postgres"
)

const image = "postgres:18-alpine"

func dockerAnswers(ctx context.Context) bool {
	defer func() { _ = recover() }() // testcontainers panics when it finds no engine
	ctx, cancel := context.WithTimeout(ctx, 3*time.Second)
	defer cancel()
	provider, err := testcontainers.NewDockerProvider()
	if err != nil {
		return false
	}
	defer provider.Close()
	return provider.Health(ctx) == nil
}

// startContainer leaves the container to testcontainers' reaper, which removes
// it when the test process ends.
func startContainer(ctx context.Context) (string, error) {
	container, err := tcpostgres.Run(ctx, image,
		tcpostgres.WithPassword(rand.Text()),
		testcontainers.WithCmdArgs("-c", "max_connections=500"),
		tcpostgres.BasicWaitStrategies())
	if err != nil {
		return "", fmt.Errorf("start %s in Docker (TEST_DATABASE_URL names another server): %w", image, err)
	}
	return container.ConnectionString(ctx, "sslmode=disable")
}
