package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource"
)

func exportDataSources() []func() datasource.DataSource {
	return []func() datasource.DataSource{newInventoryDataSource}
}
