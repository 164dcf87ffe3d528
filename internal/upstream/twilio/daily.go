package twilio

// BillsByDay implements upstream.DailyBiller: see Charges.
func (*supplier) BillsByDay() {}
