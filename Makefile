# The tools are pinned in tools/go.mod and built into bin/ on first use.
TOOLS := bin/sqlc bin/golangci-lint bin/govulncheck

VERSION ?= $(shell git describe --tags --always --dirty)
ARCHIVE := holdfast-$(VERSION)-$(shell go env GOOS)-$(shell go env GOARCH)

.PHONY: build release freeze-schema generate generated-current lint test simulate mutations vulncheck

build:
	go build -o bin/api ./cmd/api

release:
	rm -rf dist/$(ARCHIVE)
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X main.release=$(VERSION)' -o dist/$(ARCHIVE)/api ./cmd/api
	cp -R README.md CHANGELOG.md docs deploy dist/$(ARCHIVE)
	tar -C dist -czf dist/$(ARCHIVE).tar.gz $(ARCHIVE)

# Run it once for each release, as in: make freeze-schema VERSION=v1.0.0
freeze-schema:
	go test ./cmd/api -count=1 -run '^TestFreezeSchema$$' -freeze $(VERSION)

generate: bin/sqlc
	bin/sqlc generate

generated-current: bin/sqlc
	bin/sqlc diff

lint: bin/golangci-lint
	go vet ./...
	go -C bench/dbos vet ./...
	bin/golangci-lint run
	cd bench/dbos && ../../bin/golangci-lint run

test:
	go test ./...

# docs/simulation.md explains these two.
SEED ?= 1
OPERATIONS ?= 1000000

simulate:
	go test ./internal/simulation -run Promises -v -count 1 -timeout 0 -seed $(SEED) -spells 8 -operations $(OPERATIONS)

mutations:
	go test ./internal/simulation -run Safeguard -v -count 1 -timeout 0 -mutations

vulncheck: bin/govulncheck
	bin/govulncheck ./...

$(TOOLS) &: tools/go.mod
	GOBIN=$(CURDIR)/bin go -C tools install tool
