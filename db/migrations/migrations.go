// Package migrations embeds the schema as one goose sequence. Step 2 is
// written in Go, in package postgres: it creates River's tables.
//
// Migrations only go forward, and a released one is never edited.
package migrations

import "embed"

// FS holds the SQL steps.
//
//go:embed *.sql
var FS embed.FS
