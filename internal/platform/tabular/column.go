// Package tabular reads tables from CSV and XLSX files as people really save
// them, and writes tables for a terminal, as CSV, as XLSX and as JSON.
//
// [Read] checks a whole file before it hands out a single row, and never
// guesses: a value with two possible meanings is an error that names the
// option which settles it. [NewWriter] streams, and keeps text from being run
// by whatever displays it.
package tabular

// Type is the kind of value in a column.
type Type int

// The types of column.
const (
	TypeText Type = iota
	TypeAmount
	TypeInteger
	TypeDate
	TypeTime
	TypeBool
	TypePercent // is only read
)

func (t Type) numeric() bool { return t == TypeAmount || t == TypeInteger || t == TypePercent }

// Presence says how much of a column a file has to supply.
type Presence int

const (
	// Required columns must be there and filled in on every row.
	Required Presence = iota
	// MayBeEmpty columns must be there, like a statement's debit and credit.
	MayBeEmpty
	// Optional columns may be empty or left out.
	Optional
)

// Column describes a column to read or to write.
type Column struct {
	Name string
	Type Type

	// Aliases are other headings to accept when reading. Case, spacing and
	// punctuation are ignored anyway.
	Aliases []string
	// Presence applies when reading.
	Presence Presence
}
