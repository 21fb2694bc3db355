package provider

import (
	"context"
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

func newIcebergTableDataSource() datasource.DataSource {
	kind := icebergKind{}
	attributes := merged(outputsOf(kind.schema().Attributes), map[string]schema.Attribute{
		"database":            inputString("The database that holds it.", notEmpty),
		"name":                inputString("The name, in any letter case.", notEmpty),
		"create_time":         outputInt("The creation time in Unix seconds."),
		"uuid":                outputString("Iceberg's id of the table."),
		"metadata_location":   outputString("The current metadata file, which changes with every commit."),
		"current_snapshot_id": outputString("The id of the current snapshot, or null if there is none."),
		"snapshot_count":      outputInt("The number of snapshots that have not expired."),
	})
	delete(attributes, "renamed_columns")
	return &dataSource{
		noun:        kind.noun(),
		description: "Reads one Iceberg table from its current metadata file. A missing one is an error.",
		attributes:  attributes,
		read: func(ctx context.Context, data *providerData, config tfvalue.Object) (tfvalue.Values, error) {
			client, err := data.catalog()
			if err != nil {
				return nil, err
			}
			table, err := client.Iceberg(data.files).Table(ctx, nameOf(config))
			if err != nil {
				return nil, err
			}
			return merged(kind.values(table), icebergFacts(table), tfvalue.Values{"id": nameOf(config).String()}), nil
		},
	}
}

// icebergFacts are the values that no resource records.
func icebergFacts(table *iceberg.Table) tfvalue.Values {
	m := table.Metadata
	facts := tfvalue.Values{"create_time": table.CreateTime, "uuid": m.UUID, "metadata_location": m.File, "snapshot_count": m.SnapshotCount}
	if m.CurrentSnapshotID != 0 {
		// Tools that read state as JSON would round a number this large.
		facts["current_snapshot_id"] = strconv.FormatInt(m.CurrentSnapshotID, 10)
	}
	return facts
}
