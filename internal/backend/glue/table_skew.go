package glue

import (
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/aws/aws-sdk-go-v2/service/glue/types"

	"terraform-provider-metastore/internal/model/meta"
)

func decodeSkew(s *types.StorageDescriptor) meta.Skew {
	if s.SkewedInfo == nil || len(s.SkewedInfo.SkewedColumnNames) == 0 {
		return meta.Skew{}
	}
	skew := meta.Skew{Columns: s.SkewedInfo.SkewedColumnNames, InFolders: s.StoredAsSubDirectories}
	for _, key := range s.SkewedInfo.SkewedColumnValues {
		skew.Values = append(skew.Values, splitSkewedKey(key))
	}
	return skew
}

func setSkew(s *types.StorageDescriptor, skew meta.Skew) {
	if decodeSkew(s).String() == skew.String() {
		return
	}
	s.SkewedInfo, s.StoredAsSubDirectories = &types.SkewedInfo{SkewedColumnNames: skew.Columns}, skew.InFolders
	for _, values := range skew.Values {
		var key strings.Builder
		for _, value := range values {
			key.WriteString(strconv.Itoa(len(utf16.Encode([]rune(value)))) + "$" + value)
		}
		s.SkewedInfo.SkewedColumnValues = append(s.SkewedInfo.SkewedColumnValues, key.String())
	}
}

// splitSkewedKey reads a list as Hive's client for Glue writes it, with its length in Java characters and "$" before
// each value: "1$a2$bc". Any other text is one value.
func splitSkewedKey(key string) []string {
	var values []string
	for rest := key; rest != ""; {
		digits, text, _ := strings.Cut(rest, "$")
		units := utf16.Encode([]rune(text))
		length, err := strconv.Atoi(digits)
		if err != nil || length < 0 || length > len(units) {
			return []string{key}
		}
		values = append(values, string(utf16.Decode(units[:length])))
		rest = string(utf16.Decode(units[length:]))
	}
	return values
}
