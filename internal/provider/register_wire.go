package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

func wireResources() []func() resource.Resource { return nil }

func wireDataSources() []func() datasource.DataSource { return nil }
