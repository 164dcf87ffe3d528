package upstream

// DailyBiller is a Biller each of whose lines totals a day and names nothing, so
// that only sums can be compared with ours.
type DailyBiller interface {
	Biller
	BillsByDay()
}
