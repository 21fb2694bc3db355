// Package provider is the Terraform side of the project: schemas, plans, state and diagnostics.
package provider

import (
	"context"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-metastore/internal/provider/tfvalue"
)

const typeName = "metastore"

type metastoreProvider struct{ version string }

// New returns the provider's factory.
func New(version string) func() provider.Provider {
	return func() provider.Provider { return &metastoreProvider{version: version} }
}

func (p *metastoreProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = typeName, p.version
}

func (p *metastoreProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Keeps a data lake's catalog in git: databases, tables, views, functions and access policies in " +
			"Apache Hive Metastore, AWS Glue and the systems around them. Every setting is optional, and connections open on first use.",
		Attributes: merged(connectionAttributes(), behaviourAttributes()),
		Blocks:     merged(connectionBlocks(), behaviourBlocks(), accessBlocks(), storageBlocks()),
	}
}

func (p *metastoreProvider) Configure(_ context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	data := newProviderData(tfvalue.ObjectOf(req.Config.Raw), req.Config.Raw.IsFullyKnown())
	resp.ResourceData, resp.DataSourceData, resp.ListResourceData = data, data, data
}

func (p *metastoreProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		newCatalogResource, newDataConnectorResource, newFederationResource,
		newDatabaseResource, newViewResource, newFunctionResource,
		newTableResource, newPartitionsResource, newTableSetResource, newIcebergTableResource,
		newRoleResource, newRoleMemberResource, newGrantResource, newObjectGrantsResource,
		newRangerPolicyResource, newRangerRoleResource, newPathACLResource, newSentryRoleResource,
	}
}

func (p *metastoreProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{
		newServerDataSource, newLocksDataSource, newInventoryDataSource,
		newCatalogDataSource, newCatalogsDataSource,
		newDataConnectorDataSource, newDataConnectorsDataSource,
		newFederationDataSource, newFederationsDataSource,
		newDatabaseDataSource, newDatabasesDataSource,
		newViewDataSource, newViewsDataSource,
		newFunctionDataSource, newFunctionsDataSource,
		newTableDataSource, newTablesDataSource, newPartitionsDataSource, newIcebergTableDataSource,
		newRoleDataSource, newRolesDataSource, newGrantsDataSource,
		newRangerPolicyDataSource, newRangerPoliciesDataSource, newRangerRoleDataSource, newRangerRolesDataSource,
		newPathACLDataSource, newSentryRoleDataSource, newSentryRolesDataSource,
		newGluePolicyDataSource,
	}
}

func merged[V any](parts ...map[string]V) map[string]V {
	whole := map[string]V{}
	for _, part := range parts {
		maps.Copy(whole, part)
	}
	return whole
}
