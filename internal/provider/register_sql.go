package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/resource"
)

func sqlResources() []func() resource.Resource {
	return []func() resource.Resource{newTableSetResource}
}
