package provider

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

func newDatabaseDataSource() datasource.DataSource {
	return objectDataSource[meta.Database](databaseKind{}, nil, nil)
}

func newTableDataSource() datasource.DataSource {
	return objectDataSource(tableKind{}, map[string]schema.Attribute{
		"kind":       outputString("Who owns the table's layout, such as `hive`, `spark`, `iceberg`, `delta`, `hudi` or `acid`."),
		"table_type": outputString("The metastore's own label, such as `EXTERNAL_TABLE`."),
	}, func(t *meta.Table) tfvalue.Values {
		return tfvalue.Values{"kind": engine.KindOf(t), "table_type": t.Type}
	})
}

func newViewDataSource() datasource.DataSource {
	return objectDataSource[meta.View](viewKind{}, nil, nil)
}

func newFunctionDataSource() datasource.DataSource {
	return objectDataSource[meta.Function](functionKind{}, nil, nil)
}

// objectDataSource reads one object by name, with the attributes of its resource and any more that are given.
func objectDataSource[T any](kind objectKind[T], more map[string]schema.Attribute, moreValues func(*T) tfvalue.Values) datasource.DataSource {
	attributes := merged(outputsOf(kind.schema().Attributes), more, map[string]schema.Attribute{
		"name":        inputString("The name, in any letter case.", notEmpty),
		"create_time": outputInt("The creation time in Unix seconds, or 0 if the server keeps none."),
	})
	if _, ok := attributes["database"]; ok {
		attributes["database"] = inputString("The database that holds it.", notEmpty)
	}
	if _, ok := attributes["properties"]; ok {
		attributes["properties"] = outputMap("All parameters, with the statistics and times that engines keep there.")
	}
	return &dataSource{
		noun:        kind.noun(),
		description: "Reads one " + strings.ReplaceAll(kind.noun(), "_", " ") + " as the server has it. A missing one is an error.",
		attributes:  attributes,
		read: func(ctx context.Context, data *providerData, config tfvalue.Object) (tfvalue.Values, error) {
			client, err := data.catalog()
			if err != nil {
				return nil, err
			}
			object, err := kind.read(ctx, client, nameOf(config), nil)
			if err != nil {
				return nil, err
			}
			values := merged(kind.values(object), tfvalue.Values{"id": nameOf(config).String(), "create_time": kind.created(object)})
			if moreValues != nil {
				values = merged(values, moreValues(object))
			}
			return values, nil
		},
	}
}
