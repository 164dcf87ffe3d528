package wallet

import (
	"strconv"
	"time"

	"github.com/holdfast/holdfast/internal/platform/id"
	"github.com/holdfast/holdfast/internal/platform/money"
	"github.com/holdfast/holdfast/internal/wallet/internal/store"
)

// Kind is why money moved.
type Kind string

// The kinds of ledger transaction.
const (
	Credit        Kind = "credit"        // money received
	Charge        Kind = "charge"        // an order, or a one-off charge
	Refund        Kind = "refund"        // a charge given back to the wallet
	Chargeback    Kind = "chargeback"    // a credit taken back
	Reinstatement Kind = "reinstatement" // a chargeback undone
	Payout        Kind = "payout"        // unspent money returned to the customer; positive if it came back
	Adjustment    Kind = "adjustment"    // a correction, either way
	Opening       Kind = "opening"       // a balance brought from another system
	WriteOff      Kind = "write_off"     // a supplier's cost that no customer pays for
	GatewayFee    Kind = "gateway_fee"   // what a gateway kept
)

// Account is one side of an entry. All but AccountWallet are the reseller's own.
type Account string

// The accounts.
const (
	AccountWallet          Account = "wallet"
	AccountCash            Account = "cash"
	AccountRevenue         Account = "revenue"
	AccountTax             Account = "tax"
	AccountAdjustments     Account = "adjustments"
	AccountOpening         Account = "opening_balances"
	AccountSupplierCost    Account = "supplier_cost"
	AccountSupplierPayable Account = "supplier_payable"
	AccountGatewayFees     Account = "gateway_fees"
)

// counterAccounts says where each kind's net amount comes from or goes to.
var counterAccounts = map[Kind]Account{
	Credit: AccountCash, Chargeback: AccountCash, Reinstatement: AccountCash, Payout: AccountCash,
	Charge: AccountRevenue, Refund: AccountRevenue,
	Adjustment: AccountAdjustments, Opening: AccountOpening,
}

// Posting is a movement to be recorded. The database takes each Kind and
// Reference once.
type Posting struct {
	Customer    id.Customer `json:"customer_id"`
	Kind        Kind        `json:"kind" enum:"credit,charge,refund,chargeback,reinstatement,payout,adjustment,opening"`
	Reference   string      `json:"reference"`
	Against     string      `json:"against,omitempty" doc:"The reference of the credit or charge that this undoes, wholly or in part."`
	Order       id.Order    `json:"order_id,omitempty"`
	Description string      `json:"description"`
	Amount      money.Money `json:"amount" doc:"The change to the wallet, tax included."`
	Tax         money.Money `json:"tax" doc:"The part of amount that is tax."`
	Cost        *money.Cost `json:"-"` // what the upstream charged us for it; negative if it gave some back
}

// Transaction is a Posting on record, and a line of the customer's statement.
type Transaction struct {
	ID TransactionID `json:"id"`
	Posting
	Currency money.Currency `json:"currency"`
	Balance  money.Money    `json:"balance" doc:"The wallet's balance afterwards."`
	PostedAt time.Time      `json:"posted_at"`
}

// TransactionID is "txn_" and a number, which rises within each wallet.
type TransactionID string

const transactionPrefix = "txn_"

func transactionID(number int64) TransactionID {
	return TransactionID(transactionPrefix + strconv.FormatInt(number, 10))
}

func transactionFromRow(row store.LedgerTransaction) Transaction {
	return Transaction{
		ID: transactionID(row.ID),
		Posting: Posting{
			Customer: row.CustomerID, Kind: Kind(row.Kind), Reference: row.Reference, Against: row.Against, Order: row.OrderID,
			Description: row.Description, Amount: money.New(row.Amount, row.Currency), Tax: money.New(row.Tax, row.Currency),
		},
		Currency: row.Currency, Balance: money.New(row.Balance, row.Currency), PostedAt: row.PostedAt,
	}
}

type entry struct {
	account Account
	amount  money.Money // credits are positive
}

// entries returns the posting's sides, which sum to zero in each currency.
func (p Posting) entries() []entry {
	sides := []entry{
		{AccountWallet, p.Amount},
		{counterAccounts[p.Kind], p.Tax.Sub(p.Amount)},
		{AccountTax, p.Tax.Neg()},
	}
	switch {
	case p.Cost == nil:
		return sides
	case p.Kind == GatewayFee:
		return append(sides, entry{AccountGatewayFees, p.Cost.Neg()}, entry{AccountCash, p.Cost.Money})
	default:
		return append(sides, entry{AccountSupplierCost, p.Cost.Neg()}, entry{AccountSupplierPayable, p.Cost.Money})
	}
}
