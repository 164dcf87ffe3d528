package services

import (
	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/fault"
)

// Require refuses, with wrong_kind, a service that is of another kind.
func (s Service) Require(kind catalog.Kind) error {
	if s.Kind != kind {
		return fault.Refused("wrong_kind", "service %s is a %s, and this is for a %s", s.ID, s.Kind, kind)
	}
	return nil
}
