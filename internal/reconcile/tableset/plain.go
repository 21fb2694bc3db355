package tableset

import (
	"context"
	"fmt"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/sql/ddl"
)

// plainFormat is that of the tables that the metastore itself defines.
var plainFormat = &kindFormat[meta.Table]{
	kind:   reconcile.Table,
	fields: (*ddl.Statement).Fields,
	load: func(ctx context.Context, lake reconcile.Lake, entry *meta.Table, recorded *ddl.Statement) (_ *meta.Table, err error) {
		if recorded != nil && len(recorded.Spec.Constraints) > 0 && entry.Constraints == nil {
			entry.Constraints, err = lake.Client.Constraints(ctx, entry.FullName())
		}
		return entry, err
	},
	print: ddl.Describe,
	patch: (*ddl.Statement).Patch,
	check: func(ctx context.Context, lake reconcile.Lake, planned *ddl.Statement, _ bool) finding.List {
		if lake.Client == nil || len(planned.Spec.Constraints) == 0 {
			return nil
		}
		return reconcile.Refusal(lake.Client.CheckConstraintTypes(ctx, planned.Spec.New("").Constraints))
	},
	createAll: createTables,
	updateAll: func(ctx context.Context, lake reconcile.Lake, changes []reconcile.Change[meta.Table]) []written[meta.Table] {
		return attrs.Convert(lake.Client.UpdateTables(ctx, attrs.Convert(changes, reconcile.TableUpdate)), writtenTable)
	},
}

func writtenTable(result catalog.TableResult) written[meta.Table] {
	return written[meta.Table]{result.Table, result.Err}
}

func createTables(ctx context.Context, lake reconcile.Lake, statements []*ddl.Statement) []written[meta.Table] {
	results := make([]written[meta.Table], len(statements))
	var specs []meta.TableSpec
	var positions []int
	for i, statement := range statements {
		spec, err := newSpec(ctx, lake, statement)
		results[i].err = err
		if err == nil {
			specs, positions = append(specs, spec), append(positions, i)
		}
	}
	for j, result := range lake.Client.CreateTables(ctx, specs) {
		results[positions[j]] = writtenTable(result)
	}
	return results
}

// newSpec is what a statement creates.
func newSpec(ctx context.Context, lake reconcile.Lake, statement *ddl.Statement) (meta.TableSpec, error) {
	spec := statement.CreateSpec()
	if statement.Using == "" {
		return spec, nil
	}
	if spec.Location == nil {
		database, err := lake.Client.Database(ctx, spec.Database)
		if err != nil {
			return spec, fmt.Errorf("the database %s: %w", spec.Database, err)
		}
		if database.Location == "" {
			return spec, fmt.Errorf("the database %s has no location, so a table with USING needs its own LOCATION", spec.Database)
		}
		spec.Location = new(meta.CleanLocation(database.Location) + "/" + spec.Name)
	}
	return engine.AsDatasource(spec)
}
