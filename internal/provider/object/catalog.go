package object

import (
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/attribute"
)

func catalogSchema() schema.Schema {
	return schema.Schema{
		Blocks: attribute.Timeouts(),
		MarkdownDescription: "A catalog: a separate set of databases in one metastore, on Hive 3.1 and later. The provider's `catalog` " +
			"setting chooses the one that other resources are in. The server gives each catalog a database named `default`. " +
			"Destroying a catalog never deletes files.",
		Attributes: map[string]schema.Attribute{
			"id": schema.StringAttribute{Computed: true, MarkdownDescription: "The name, in lower case."},
			"name": attribute.RequiredString("The catalog's name, in any letter case. The metastore cannot rename a catalog, so changing it "+
				"replaces the catalog, which needs `force_destroy`.", attribute.Checked(meta.CheckCatalogName)),
			"location": attribute.RequiredString("The default parent folder of new databases. Changing it moves no database and no file.", attribute.Checked(meta.CheckLocation)),
			"comment":  attribute.OptionalString("A description. The metastore cannot clear it, so if omitted it is left as the server has it."),
			"force_destroy": attribute.Switch(false, "Allow dropping the catalog together with its databases and all their objects, whose files stay. "+
				"It must be applied before the destroy."),
		},
	}
}
