package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

func faultsResources() []func() resource.Resource {
	return []func() resource.Resource{newPartitionsResource}
}

func faultsDataSources() []func() datasource.DataSource {
	return []func() datasource.DataSource{newPartitionsDataSource, newLocksDataSource}
}
