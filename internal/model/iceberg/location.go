package iceberg

import (
	"cmp"

	"terraform-provider-metastore/internal/model/filesystem"
	"terraform-provider-metastore/internal/model/finding"
)

func checkLocation(location string) error {
	return cmp.Or(filesystem.CheckQualified(location), CheckStorage(location))
}

// CheckStorage returns filesystem.ErrUnsupported, with advice, for a location where metadata files cannot be reached.
func CheckStorage(location string) error {
	if _, _, err := filesystem.Split(location); err != nil {
		return finding.Errorf(finding.DeclareAs.On("table"), "%w. Only an engine can create an Iceberg table there", err)
	}
	return nil
}
