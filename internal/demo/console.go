package demo

import (
	"context"
	"crypto/rand"

	"github.com/holdfast/holdfast/internal/access"
	"github.com/holdfast/holdfast/internal/platform/fault"
	"github.com/holdfast/holdfast/internal/platform/postgres"
)

const operatorName = "demo"

// newSignIn gives the demo's operator a fresh random password, and returns it.
func (d *demo) newSignIn(ctx context.Context) (string, error) {
	password, by := rand.Text(), access.Decision{Actor: "demo"}
	return password, d.DB.Tx(ctx, func(tx *postgres.Tx) error {
		if err := access.SetPassword(ctx, tx, by, operatorName, password); !fault.Is(err, fault.KindNotFound) {
			return err
		}
		return access.CreateOperator(ctx, tx, by, operatorName, access.Admin, password)
	})
}
