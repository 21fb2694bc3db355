package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

func icebergResources() []func() resource.Resource {
	return []func() resource.Resource{newIcebergTableResource}
}

func icebergDataSources() []func() datasource.DataSource {
	return []func() datasource.DataSource{newIcebergTableDataSource}
}
