package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

func wireResources() []func() resource.Resource {
	return []func() resource.Resource{newCatalogResource, newDataConnectorResource, newFederationResource}
}

func wireDataSources() []func() datasource.DataSource {
	return []func() datasource.DataSource{
		newCatalogDataSource, newCatalogsDataSource,
		newDataConnectorDataSource, newDataConnectorsDataSource,
		newFederationDataSource, newFederationsDataSource,
	}
}
