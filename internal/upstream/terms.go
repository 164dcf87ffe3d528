package upstream

import "github.com/holdfast/holdfast/internal/catalog"

// TermsFor returns a supplier's Terms, which are the zero ones if it states none
// or is not configured.
func (s Suppliers) TermsFor(name string, kind catalog.Kind) Terms {
	if termed, ok := s[name].Adapter.(Termed); ok {
		return termed.Terms(kind)
	}
	return Terms{}
}
