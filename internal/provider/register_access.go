package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

func accessResources() []func() resource.Resource { return nil }

func accessDataSources() []func() datasource.DataSource { return nil }
