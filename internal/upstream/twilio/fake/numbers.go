package fake

import (
	"cmp"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"
)

// Number is a phone number that Twilio has. It is in the account while it has a SID.
type Number struct {
	PhoneNumber  string
	Country      string // US if empty
	Type         string // as in the price list; local if empty
	VoiceOnly    bool
	NeedsAddress bool
	NeedsBundle  bool

	SID                 string
	FriendlyName        string
	SMSURL              string
	AddressSID          string
	BundleSID           string
	EmergencyAddressSID string // a number that has one cannot be released

	created  time.Time
	unlisted int // how many more listings leave it out
}

// Stock puts numbers on sale.
func (f *Twilio) Stock(numbers ...Number) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, number := range numbers {
		f.put(number)
	}
}

// Own puts a number in the account under a new SID, free, and returns the SID.
func (f *Twilio) Own(number Number) string {
	f.mu.Lock()
	defer f.mu.Unlock()
	number.SID, number.created = f.newSID("PN"), f.options.Clock.Now()
	f.put(number)
	return number.SID
}

// Remove takes a number out of the stock or the account, as another buyer or
// the Console would.
func (f *Twilio) Remove(phoneNumber string) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.remove(phoneNumber)
}

// Owned returns a number that is in the account.
func (f *Twilio) Owned(phoneNumber string) (Number, bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if number := f.byPhoneNumber(phoneNumber); number != nil && number.SID != "" {
		return *number, true
	}
	return Number{}, false
}

// Purchases counts the times that a number was bought.
func (f *Twilio) Purchases(phoneNumber string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.purchases[phoneNumber]
}

// Releases counts the times that a number was released.
func (f *Twilio) Releases(phoneNumber string) int {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.releases[phoneNumber]
}

func (f *Twilio) put(number Number) {
	number.Country, number.Type = cmp.Or(number.Country, "US"), cmp.Or(number.Type, "local")
	f.remove(number.PhoneNumber)
	f.numbers = append(f.numbers, &number)
}

func (f *Twilio) remove(phoneNumber string) {
	f.numbers = slices.DeleteFunc(f.numbers, func(n *Number) bool { return n.PhoneNumber == phoneNumber })
}

func (f *Twilio) find(matches func(*Number) bool) *Number {
	if i := slices.IndexFunc(f.numbers, matches); i >= 0 {
		return f.numbers[i]
	}
	return nil
}

func (f *Twilio) byPhoneNumber(phoneNumber string) *Number {
	return f.find(func(n *Number) bool { return n.PhoneNumber == phoneNumber })
}

func (f *Twilio) named(r *http.Request) *Number {
	return f.find(func(n *Number) bool { return n.SID != "" && n.SID == pathValue(r, "sid") })
}

var searchedTypes = map[string]string{"Local": "local", "Mobile": "mobile", "National": "national", "TollFree": "toll free"}

func (f *Twilio) search(r *http.Request) reply {
	country, sort := r.PathValue("country"), searchedTypes[pathValue(r, "type")]
	if f.rents[country][sort] == "" {
		return notFound(r)
	}
	sms, mms := "sms", "mms"
	if f.options.UpperCaseCapabilities {
		sms, mms = "SMS", "MMS"
	}
	found := []object{}
	for _, n := range f.numbers {
		if n.SID != "" || n.Country != country || n.Type != sort || len(found) == f.pageSize(r) ||
			n.VoiceOnly && r.FormValue("SmsEnabled") == "true" || !strings.Contains(n.PhoneNumber, r.FormValue("Contains")) {
			continue
		}
		requirement := "none"
		if n.NeedsAddress {
			requirement = "any"
		}
		found = append(found, object{
			"phone_number": n.PhoneNumber, "friendly_name": n.PhoneNumber, "iso_country": n.Country,
			"address_requirements": requirement, "capabilities": object{"voice": true, sms: !n.VoiceOnly, mms: !n.VoiceOnly},
		})
	}
	return reply{http.StatusOK, object{"available_phone_numbers": found, "uri": r.URL.RequestURI()}}
}

var e164 = regexp.MustCompile(`^\+[1-9][0-9]{1,14}$`)

func (f *Twilio) buy(r *http.Request) reply {
	wanted, name := r.PostFormValue("PhoneNumber"), r.PostFormValue("FriendlyName")
	n := f.byPhoneNumber(wanted)
	switch {
	case !e164.MatchString(wanted):
		return failure(http.StatusBadRequest, 21421, wanted+" is malformed")
	case f.options.Trial:
		return failure(http.StatusBadRequest, 21404, "not on a trial account")
	case n == nil, n.SID != "" && f.options.Rebuy == RebuyRefused:
		return failure(http.StatusBadRequest, 21422, wanted+" is not available")
	case n.SID != "":
		if f.options.Rebuy == RebuyRenames {
			n.FriendlyName = name
		}
		return reply{http.StatusCreated, n.record()}
	case n.NeedsAddress && r.PostFormValue("AddressSid") == "":
		return failure(http.StatusBadRequest, 21631, "an address is needed")
	case n.NeedsBundle && r.PostFormValue("BundleSid") == "":
		return failure(http.StatusBadRequest, 21649, "a bundle is needed")
	}
	n.SID, n.FriendlyName, n.SMSURL = f.newSID("PN"), name, r.PostFormValue("SmsUrl")
	n.AddressSID, n.BundleSID = r.PostFormValue("AddressSid"), r.PostFormValue("BundleSid")
	n.created, n.unlisted = f.options.Clock.Now(), f.options.ListingLag
	f.purchases[wanted]++
	f.chargeRent(n)
	return reply{http.StatusCreated, n.record()}
}

func (f *Twilio) listNumbers(r *http.Request) reply {
	var records []object
	for _, n := range f.numbers {
		switch {
		case n.unlisted > 0:
			n.unlisted--
		case n.SID != "" && strings.Contains(n.PhoneNumber, r.FormValue("PhoneNumber")):
			records = append(records, n.record())
		}
	}
	return f.page(r, "incoming_phone_numbers", records)
}

func (f *Twilio) readNumber(r *http.Request) reply {
	if n := f.named(r); n != nil {
		return reply{http.StatusOK, n.record()}
	}
	return notFound(r)
}

func (f *Twilio) release(r *http.Request) reply {
	n := f.named(r)
	switch {
	case n == nil:
		return notFound(r)
	case n.EmergencyAddressSID != "": // Twilio documents the rule, but not its code
		return failure(http.StatusBadRequest, 20001, "the number has an emergency address")
	}
	n.SID = ""
	f.releases[n.PhoneNumber]++
	return reply{status: http.StatusNoContent}
}

func (n *Number) record() object {
	return object{
		"sid": n.SID, "account_sid": AccountSID, "phone_number": n.PhoneNumber, "friendly_name": n.FriendlyName,
		"status": "in-use", "origin": "twilio", "date_created": n.created.Format(time.RFC1123Z),
		"sms_url": n.SMSURL, "sms_method": http.MethodPost,
		"address_sid": orNull(n.AddressSID), "bundle_sid": orNull(n.BundleSID), "emergency_address_sid": orNull(n.EmergencyAddressSID),
		"capabilities": object{"voice": true, "sms": !n.VoiceOnly, "mms": !n.VoiceOnly},
	}
}

func orNull(text string) *string {
	if text == "" {
		return nil
	}
	return &text
}
