package twilio

import (
	"cmp"
	"slices"

	"github.com/nyaruka/phonenumbers"

	"github.com/holdfast/holdfast/internal/platform/fault"
)

// numberType is one of the sorts of number that Twilio prices separately.
type numberType struct {
	searched string // its name in the search API
	priced   string // its name in the price list
	// The ranges of a national numbering plan that such a number can be in.
	ranges []phonenumbers.PhoneNumberType
}

// numberTypes is keyed by supplier SKU.
var numberTypes = map[string]numberType{
	"local": {"Local", "local", []phonenumbers.PhoneNumberType{
		phonenumbers.FIXED_LINE, phonenumbers.FIXED_LINE_OR_MOBILE, phonenumbers.VOIP, phonenumbers.UAN}},
	"national": {"National", "national", []phonenumbers.PhoneNumberType{
		phonenumbers.FIXED_LINE, phonenumbers.VOIP, phonenumbers.UAN, phonenumbers.SHARED_COST, phonenumbers.PERSONAL_NUMBER}},
	"mobile": {"Mobile", "mobile", []phonenumbers.PhoneNumberType{
		phonenumbers.MOBILE, phonenumbers.FIXED_LINE_OR_MOBILE}},
	"toll_free": {"TollFree", "toll free", []phonenumbers.PhoneNumberType{phonenumbers.TOLL_FREE}},
}

func typeOfSKU(sku string) (numberType, error) {
	found, known := numberTypes[sku]
	if !known {
		return found, fault.Refused("unknown_supplier_sku",
			"the product's supplier_sku is %q, and for Twilio it must be local, national, mobile or toll_free", sku)
	}
	return found, nil
}

// couldBe leaves a range that the library does not know for Twilio to judge.
func (t numberType) couldBe(number *phonenumbers.PhoneNumber) bool {
	in := phonenumbers.GetNumberType(number)
	return in == phonenumbers.UNKNOWN || slices.Contains(t.ranges, in)
}

func parseName(name string) (*phonenumbers.PhoneNumber, error) {
	number, err := phonenumbers.Parse(name, "")
	if err != nil {
		return nil, fault.Invalid("name", "%.40q is not a phone number in international form", name)
	}
	return number, nil
}

// countryOf tells apart countries that share a calling code, but not a price.
func countryOf(number *phonenumbers.PhoneNumber) string {
	return cmp.Or(phonenumbers.GetRegionCodeForNumber(number), phonenumbers.GetRegionCodeForCountryCode(int(number.GetCountryCode())))
}
