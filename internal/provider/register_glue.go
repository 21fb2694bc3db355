package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource"
)

func glueDataSources() []func() datasource.DataSource {
	return []func() datasource.DataSource{newGluePolicyDataSource}
}
