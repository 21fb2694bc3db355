package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

func faultsResources() []func() resource.Resource { return nil }

func faultsDataSources() []func() datasource.DataSource { return nil }
