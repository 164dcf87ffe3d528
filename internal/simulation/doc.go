// Package simulation runs months of random business through the real code, on
// real PostgreSQL with a fake clock, while everything around it fails. A model
// that shares no logic with the product then holds our books against the
// suppliers' and the gateway's. See docs/simulation.md.
//
// It is all test code, so nothing can import it.
package simulation
