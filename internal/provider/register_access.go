package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

func accessResources() []func() resource.Resource {
	return []func() resource.Resource{
		newRoleResource,
		newRoleMemberResource,
		newGrantResource,
		newObjectGrantsResource,
		newRangerPolicyResource,
		newRangerRoleResource,
		newPathACLResource,
		newSentryRoleResource,
	}
}

func accessDataSources() []func() datasource.DataSource {
	return []func() datasource.DataSource{
		newRoleDataSource,
		newRolesDataSource,
		newGrantsDataSource,
		newRangerPolicyDataSource,
		newRangerPoliciesDataSource,
		newRangerRoleDataSource,
		newRangerRolesDataSource,
		newPathACLDataSource,
		newSentryRoleDataSource,
		newSentryRolesDataSource,
	}
}
