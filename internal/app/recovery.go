package app

import "github.com/holdfast/holdfast/internal/reconcile/recovery"

// Recovery returns what recovers this instance's database after a restore.
func (a *App) Recovery() *recovery.Recoverer {
	return &recovery.Recoverer{DB: a.DB, Orders: a.Orders, Renewals: a.Renewals, Inventory: a.Inventory, Payments: a.Payments}
}
