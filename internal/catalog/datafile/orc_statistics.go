package datafile

import (
	"bytes"
	"math"
	"math/big"
	"strings"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"terraform-provider-metastore/internal/model/contents"
)

// The fields of ColumnStatistics in orc_proto.proto, and those that the statistics of each type start with.
const (
	statisticsValues, statisticsInteger, statisticsDouble, statisticsString = 1, 2, 3, 4
	statisticsDecimal, statisticsDate, statisticsTimestamp                  = 6, 7, 9

	boundMin, boundMax, boundSum = 1, 2, 3
	boundMinUTC                  = 3
)

// summary counts nothing inside a list, a map or a union, where the file has only the number of values that are not null.
func (s *orcSchema) summary(field contents.Field, stored message, isRepeated bool) *contents.Statistics {
	summary := &contents.Statistics{Values: contents.NotCounted, Nulls: contents.NotCounted}
	if _, isCounted := stored.find(statisticsValues); isCounted && !isRepeated && stored.count(statisticsValues) <= s.file.Rows {
		summary.Values, summary.Nulls = s.file.Rows, s.file.Rows-stored.count(statisticsValues)
	}
	for _, id := range []protowire.Number{boundMin, boundMinUTC} {
		if millis, found := stored.child(statisticsTimestamp).find(id); found {
			summary.Earliest = new(time.UnixMilli(protowire.DecodeZigZag(millis.number)).UTC())
		}
	}
	id, decode := s.boundsOf(field, stored)
	low, hasLow := stored.child(id).find(boundMin)
	high, hasHigh := stored.child(id).find(boundMax)
	if decode == nil || !hasLow || !hasHigh || stored.count(statisticsValues) == 0 {
		return summary
	}
	if least, most := decode(low), decode(high); least != nil && most != nil && compareValues(least, most) <= 0 {
		summary.Min, summary.Max = least, most
		widenZeros(summary)
	}
	return summary
}

// boundsOf says where a field's bounds are and how to decode them. It has no decoder for those that cannot be trusted, such
// as a timestamp's, which are cut to milliseconds and may be in the writer's zone.
func (s *orcSchema) boundsOf(field contents.Field, stored message) (protowire.Number, func(value) any) {
	signed := func(v value) any { return protowire.DecodeZigZag(v.number) }
	switch field.Physical {
	case "BYTE", "SHORT", "INT", "LONG":
		return statisticsInteger, signed
	case "DATE":
		return statisticsDate, signed
	case "FLOAT", "DOUBLE":
		// One NaN makes the sum NaN, and may have spoilt the bounds.
		if sum, found := stored.child(statisticsDouble).find(boundSum); found && !math.IsNaN(math.Float64frombits(sum.number)) {
			return statisticsDouble, func(v value) any { return unlessNaN(math.Float64frombits(v.number)) }
		}
	case "STRING", "VARCHAR":
		// The first writer compared strings as UTF-16 (HIVE-8732).
		if s.writerVersion > 0 {
			return statisticsString, func(v value) any { return bytes.Clone(v.bytes) }
		}
	case "DECIMAL":
		// Java's writer had wrong bounds for short decimals until version 7 (ORC-517).
		if field.Type == "decimal" && (!s.isJava || s.writerVersion >= 7) {
			return statisticsDecimal, func(v value) any { return unscaled(string(v.bytes), field.Params[1]) }
		}
	}
	return 0, nil
}

// unscaled is nil for text that is no decimal of that scale.
func unscaled(text string, scale int) any {
	whole, fraction, _ := strings.Cut(text, ".")
	if len(text) > 80 || len(fraction) > scale {
		return nil
	}
	if number, ok := new(big.Int).SetString(whole+fraction+strings.Repeat("0", scale-len(fraction)), 10); ok {
		return number
	}
	return nil
}
