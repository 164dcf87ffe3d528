package catalog_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/holdfast/holdfast/internal/catalog"
	"github.com/holdfast/holdfast/internal/platform/fault"
)

var (
	com     = catalog.Product{Kind: catalog.Domain, TLD: "com"}
	coUK    = catalog.Product{Kind: catalog.Domain, TLD: "co.uk"}
	gb      = catalog.Product{Kind: catalog.Number, Country: "GB"}
	us      = catalog.Product{Kind: catalog.Number, Country: "US"}
	licence = catalog.Product{Kind: catalog.Licence}
)

func TestANameAsPeopleTypeItHasOneSpelling(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		product catalog.Product
		want    string
		typed   []string
	}{
		{com, "example.com", []string{"example", " Example.COM ", "example.com.", "ｅｘａｍｐｌｅ。com", "exam\u00adple.com"}},
		{com, "xn--bcher-kva.com", []string{"bücher.com", "BÜCHER", "bu\u0308cher.com", "XN--BCHER-KVA.com"}},
		{com, "xn--strae-oqa.com", []string{"straße.com"}},
		{coUK, "example.co.uk", []string{"example", "example.co.uk"}},
		{licence, "mail.example.org", []string{"Mail.Example.org."}},
		{gb, "+442079460001", []string{"020 7946 0001", "+44 (0)20 7946-0001", "0044 20 7946 0001", "442079460001", "tel:+44-20-7946-0001", "\u202a+44\u00a020 7946 0001\u202c"}},
		{us, "+12025550100", []string{"(202) 555-0100", "1.202.555.0100"}},
		{us, "+15005550006", []string{"+1 500 555 0006"}},
	} {
		for _, typed := range append(test.typed, test.want) {
			name, err := test.product.NormaliseName(typed)
			require.NoError(t, err, typed)
			require.Equal(t, test.want, name)
		}
	}
}

func TestANameThatTheProductCannotSellIsRefused(t *testing.T) {
	t.Parallel()
	for _, test := range []struct {
		product catalog.Product
		typed   []string
	}{
		{com, []string{"", ".", ".com", "a..com", "example.com..", "www.example.com", "example.net", "https://example.com", "a b.com", "a_b.com", "ab--c.com", "xn--.com", "example-.com"}},
		{coUK, []string{"example.uk", "co.uk"}},
		{licence, []string{"localhost", "192.0.2.1", "me@example.com"}},
		{gb, []string{"", "7946", "020 7946 OOO1", "+1 202 555 0100", "020 7946 0001 #5", "020 7946 0001 12345"}},
		{us, []string{"555-0100", "+1 416 555 0100"}},
	} {
		for _, typed := range test.typed {
			name, err := test.product.NormaliseName(typed)
			require.True(t, fault.Is(err, fault.KindInvalid), "%q became %q", typed, name)
		}
	}
}

func FuzzNormaliseName(f *testing.F) {
	for _, seed := range []string{"Bücher.com", "example", "xn--bcher-kva", "020 7946 0001", "+44 (0)20 7946 0001"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		for shape, product := range map[string]catalog.Product{
			`^[a-z0-9-]{1,63}\.com$`: com, `^\+44[0-9]{4,13}$`: gb, `^[a-z0-9-]{1,63}(\.[a-z0-9-]{1,63})+$`: licence,
		} {
			name, err := product.NormaliseName(typed)
			if err != nil {
				require.True(t, fault.Is(err, fault.KindInvalid))
				continue
			}
			require.Regexp(t, shape, name)
			again, err := product.NormaliseName(name)
			require.NoError(t, err)
			require.Equal(t, name, again)
		}
	})
}
