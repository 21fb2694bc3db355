package ddl

import (
	"errors"
	"fmt"
	"slices"

	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/meta"
)

// Describe returns a statement that says all that a metastore_table would, but for the owner, or the reason why there
// is none. The table is a logical one, with its constraints.
func Describe(table *meta.Table, database *meta.Database, ignore meta.IgnorePatterns) (*Statement, error) {
	datasource := engine.Datasource(table)
	switch kind := engine.KindOf(table); {
	case kind == engine.View:
		return nil, errors.New("it is a view")
	case table.Type != meta.ManagedTable && table.Type != meta.ExternalTable:
		return nil, fmt.Errorf("its type is %s", table.Type)
	case kind.KeepsOwnSchema():
		return nil, fmt.Errorf("its %s metadata defines it, not the metastore", kind)
	case datasource != "" && !slices.Contains(datasources, datasource):
		return nil, fmt.Errorf("it belongs to Spark's datasource %s", datasource)
	case table.Properties["storage_handler"] != "":
		return nil, errors.New("it has a storage handler")
	case table.Skewed:
		return nil, errors.New("it has a SKEWED BY clause")
	}
	if err := meta.CheckObjectName(table.Name); err != nil {
		return nil, err
	}
	spec := table.MinimalSpec(database, ignore)
	if datasource != "" {
		spec.Serde, spec.InputFormat, spec.OutputFormat = nil, nil, nil
	}
	statement, err := Parse(printUsing(spec, datasource), table.FullName())
	if fault, ok := errors.AsType[*Error](err); ok {
		return nil, fmt.Errorf("its statement would be refused: %s", fault.Reason)
	}
	spec.Owner = nil
	if lost := spec.Fields().Differing(statement.Spec.New("")); len(lost) > 0 {
		return nil, fmt.Errorf("a statement cannot give its %s", lost[0].ID)
	}
	return statement, nil
}
