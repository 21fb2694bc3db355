package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

func icebergResources() []func() resource.Resource { return nil }

func icebergDataSources() []func() datasource.DataSource { return nil }
