package postgres

import (
	"encoding/binary"
	"slices"

	"github.com/jackc/pgx/v5/pgtype"
	"github.com/shopspring/decimal"
)

// bytesArrays sends a []string or [][]byte as an array of text, bytea or json.
// Batches are mostly made of these, and pgx would allocate for each element and
// grow its buffer many times. It leaves all else to pgx.
type bytesArrays struct{ *pgtype.ArrayCodec }

func (c bytesArrays) PlanEncode(m *pgtype.Map, oid uint32, format int16, value any) pgtype.EncodePlan {
	if format == pgtype.BinaryFormatCode {
		switch value.(type) {
		case []string:
			return arrayPlan[string]{c.ElementType.OID, func(string) bool { return false }}
		case [][]byte:
			return arrayPlan[[]byte]{c.ElementType.OID, func(element []byte) bool { return element == nil }}
		}
	}
	return c.ArrayCodec.PlanEncode(m, oid, format, value)
}

// decimalArrays likewise sends a []decimal.Decimal, as text.
type decimalArrays struct{ *pgtype.ArrayCodec }

func (c decimalArrays) PlanEncode(m *pgtype.Map, oid uint32, format int16, value any) pgtype.EncodePlan {
	if _, ok := value.([]decimal.Decimal); ok && format == pgtype.TextFormatCode {
		return c
	}
	return c.ArrayCodec.PlanEncode(m, oid, format, value)
}

func (decimalArrays) Encode(value any, buf []byte) ([]byte, error) {
	elements, _ := value.([]decimal.Decimal)
	buf = append(buf, '{')
	for i, element := range elements {
		if i > 0 {
			buf = append(buf, ',')
		}
		buf = append(buf, element.String()...)
	}
	return append(buf, '}'), nil
}

type arrayPlan[T string | []byte] struct {
	elementOID uint32
	isNull     func(T) bool
}

// Encode writes what PostgreSQL's array_recv reads.
//
//nolint:gosec // pgx refuses a message long before a length could overflow
func (p arrayPlan[T]) Encode(value any, buf []byte) ([]byte, error) {
	const (
		dimensions, mayHaveNulls, lowerBound = 1, 1, 1
		null                                 = 1<<32 - 1
	)
	elements, _ := value.([]T)
	header := [...]uint32{dimensions, mayHaveNulls, p.elementOID, uint32(len(elements)), lowerBound}
	size := 4 * (len(header) + len(elements))
	for _, element := range elements {
		size += len(element)
	}
	if size > cap(buf)-len(buf) {
		buf = slices.Grow(buf, size+len(buf)) // with room for the parameters that follow
	}
	for _, word := range header {
		buf = binary.BigEndian.AppendUint32(buf, word)
	}
	for _, element := range elements {
		if p.isNull(element) {
			buf = binary.BigEndian.AppendUint32(buf, null)
		} else {
			buf = append(binary.BigEndian.AppendUint32(buf, uint32(len(element))), element...)
		}
	}
	return buf, nil
}
