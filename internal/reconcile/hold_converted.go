package reconcile

import (
	"fmt"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// ConversionHold holds a table's conversion to the named format. Nothing can allow putting it back.
func ConversionHold(tableFormat string) meta.Held {
	// No field has this id or this fingerprint, so no refresh takes the change for undone.
	return meta.Held{Field: "table_format", Entry: finding.CodeTableConverted + ":" + tableFormat, Final: true, Declared: "other"}
}

// Conversion finds the hold of a conversion. It stands for all other holds of its table.
func Conversion(held []meta.Held) (meta.Held, bool) {
	if i := slices.IndexFunc(held, func(h meta.Held) bool { return strings.HasPrefix(h.Entry, finding.CodeTableConverted+":") }); i >= 0 {
		return held[i], true
	}
	return meta.Held{}, false
}

func conversionMessage(h meta.Held) string {
	name := strings.TrimPrefix(h.Entry, finding.CodeTableConverted+":")
	return fmt.Sprintf("Someone else converted the table: it is %s now.", strings.ToUpper(name[:1])+name[1:])
}
