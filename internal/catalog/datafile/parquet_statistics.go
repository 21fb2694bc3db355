package datafile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"math"
	"math/big"
	"strings"

	"terraform-provider-metastore/internal/model/contents"
)

// statistics sums up a column over the row groups. It has bounds only if each group with a value has them.
func (s *parquetSchema) statistics(field contents.Field, column int) *contents.Statistics {
	sum, isBounded := &contents.Statistics{}, true
	for _, group := range s.footer.RowGroups {
		chunk := group.Columns[column].Chunk
		nulls := chunk.Statistics.Nulls
		sum.Values += chunk.Values
		if nulls.Valid && nulls.V >= 0 && sum.Nulls != contents.NotCounted {
			sum.Nulls += nulls.V
		} else {
			sum.Nulls = contents.NotCounted
		}
		if chunk.Values == 0 || nulls.Valid && nulls.V == chunk.Values {
			continue
		}
		low, high := s.bounds(field, column, chunk)
		if isBounded = isBounded && low != nil && high != nil && compareValues(low, high) <= 0; !isBounded {
			continue
		}
		if sum.Min == nil || compareValues(low, sum.Min) < 0 {
			sum.Min = low
		}
		if sum.Max == nil || compareValues(high, sum.Max) > 0 {
			sum.Max = high
		}
	}
	if !isBounded {
		sum.Min, sum.Max = nil, nil
	}
	widenZeros(sum)
	return sum
}

// bounds returns nil for what a writer may have sorted in another order than the type's.
func (s *parquetSchema) bounds(field contents.Field, column int, chunk parquetChunk) (low, high any) {
	isBytes := strings.HasSuffix(field.Physical, "BYTE_ARRAY")
	isOrdered := column < len(s.footer.ColumnOrders) && s.footer.ColumnOrders[column].Value != nil
	switch stored := chunk.Statistics; {
	// Before it took Arrow's name, that library compared the bytes of decimals wrongly.
	case isBytes && field.Type == "decimal" && strings.HasPrefix(s.footer.CreatedBy, "parquet-cpp version"):
	case isOrdered && stored.Min != nil && stored.Max != nil:
		return parquetValue(field, stored.Min), parquetValue(field, stored.Max)
	case !isBytes && !strings.HasPrefix(field.Logical, "UINT"):
		return parquetValue(field, stored.SignedMin), parquetValue(field, stored.SignedMax)
	}
	return nil, nil
}

// parquetValue decodes a bound. It is nil for a type without an order, for NaN, and for bytes of the wrong length.
//
//nolint:gosec // The bytes are those of signed numbers.
func parquetValue(field contents.Field, raw []byte) any {
	var integer int64
	switch physical := field.Physical; {
	case field.Type == contents.Unsupported, field.Type == "void", strings.HasPrefix(field.Logical, "GEO"):
		return nil
	case physical == "BOOLEAN" && len(raw) == 1:
		return raw[0] != 0
	case physical == "FLOAT" && len(raw) == 4:
		return unlessNaN(float64(math.Float32frombits(binary.LittleEndian.Uint32(raw))))
	case physical == "DOUBLE" && len(raw) == 8:
		return unlessNaN(math.Float64frombits(binary.LittleEndian.Uint64(raw)))
	case strings.HasSuffix(physical, "BYTE_ARRAY") && field.Type != "decimal":
		return bytes.Clone(raw)
	case strings.HasSuffix(physical, "BYTE_ARRAY") && len(raw) > 0 && (field.Length == 0 || len(raw) == field.Length):
		number := new(big.Int).SetBytes(raw)
		if raw[0] >= 0x80 {
			number.Sub(number, new(big.Int).Lsh(big.NewInt(1), uint(8*len(raw))))
		}
		return number
	case physical == "INT32" && len(raw) == 4 && field.Logical == "UINT_32":
		integer = int64(binary.LittleEndian.Uint32(raw))
	case physical == "INT32" && len(raw) == 4:
		integer = int64(int32(binary.LittleEndian.Uint32(raw)))
	case physical == "INT64" && len(raw) == 8 && field.Logical == "UINT_64":
		return new(big.Int).SetUint64(binary.LittleEndian.Uint64(raw))
	case physical == "INT64" && len(raw) == 8:
		integer = int64(binary.LittleEndian.Uint64(raw))
	default:
		return nil
	}
	if field.Type == "decimal" {
		return big.NewInt(integer)
	}
	return integer
}

func unlessNaN(number float64) any {
	if math.IsNaN(number) {
		return nil
	}
	return number
}

// widenZeros makes a bound of zero cover both signs, since writers do not tell them apart.
func widenZeros(statistics *contents.Statistics) {
	if statistics.Min == 0.0 {
		statistics.Min = math.Copysign(0, -1)
	}
	if statistics.Max == 0.0 {
		statistics.Max = 0.0
	}
}

// compareValues takes two bounds of one field.
func compareValues(a, b any) int {
	switch a := a.(type) {
	case int64:
		return cmp.Compare(a, b.(int64))
	case float64:
		return cmp.Compare(a, b.(float64))
	case []byte:
		return bytes.Compare(a, b.([]byte))
	case *big.Int:
		return a.Cmp(b.(*big.Int))
	}
	switch a {
	case b:
		return 0
	case true:
		return 1
	}
	return -1
}
