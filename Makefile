# The tools are pinned in tools/go.mod and built into bin/ on first use.
TOOLS := bin/sqlc bin/golangci-lint bin/govulncheck

.PHONY: build generate generated-current lint test vulncheck

build:
	go build -o bin/api ./cmd/api

generate: bin/sqlc
	bin/sqlc generate

generated-current: bin/sqlc
	bin/sqlc diff

lint: bin/golangci-lint
	go vet ./...
	bin/golangci-lint run

test:
	go test ./...

vulncheck: bin/govulncheck
	bin/govulncheck ./...

$(TOOLS) &: tools/go.mod
	GOBIN=$(CURDIR)/bin go -C tools install tool
