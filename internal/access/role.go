// Package access says who is calling, what they may do, and what they did.
package access

import (
	"slices"

	"github.com/holdfast/holdfast/internal/platform/fault"
)

// Role is a set of permissions, held by an API key or an operator.
type Role string

// The roles.
const (
	Viewer     Role = "viewer"
	Storefront Role = "storefront"
	Finance    Role = "finance"
	Admin      Role = "admin"
)

// Permission is what an operation needs.
type Permission string

// The permissions.
const (
	Read       Permission = "read"
	Sell       Permission = "sell"       // customers, top-ups, quotes, orders, services
	Credit     Permission = "credit"     // record money received elsewhere
	Correct    Permission = "correct"    // refund, adjust, resolve, import, close periods
	Administer Permission = "administer" // products, keys, webhook endpoints, pauses, the sandbox clock
)

var permissions = map[Role][]Permission{
	Viewer:     {Read},
	Storefront: {Read, Sell, Credit},
	Finance:    {Read, Credit, Correct},
	Admin:      {Read, Sell, Credit, Correct, Administer},
}

// Roles lists the roles, weakest first.
func Roles() []Role { return []Role{Viewer, Storefront, Finance, Admin} }

// Check refuses a role that does not exist.
func (r Role) Check() error {
	if _, known := permissions[r]; !known {
		return fault.Invalid("role", "%q is not viewer, storefront, finance or admin", r)
	}
	return nil
}

// May reports whether the role has the permission.
func (r Role) May(need Permission) bool { return slices.Contains(permissions[r], need) }

// Require refuses unless the role has the permission.
func (r Role) Require(need Permission) error {
	if !r.May(need) {
		return fault.New(fault.KindForbidden, "forbidden", "the %s role lacks the %s permission", r, need)
	}
	return nil
}
