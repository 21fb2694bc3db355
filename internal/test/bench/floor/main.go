//go:build bench

// Command floor is a provider with the real one's schemas that does nothing else. A plan with it costs what Terraform
// and the plugin framework cost.
package main

import (
	"context"
	"log"

	framework "github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-metastore/internal/config/release"
	"terraform-provider-metastore/internal/provider"
)

type idleProvider struct{ framework.Provider }

func (p idleProvider) Resources(ctx context.Context) (idle []func() resource.Resource) {
	for _, create := range p.Provider.Resources(ctx) {
		if original, ok := create().(resource.ResourceWithIdentity); ok {
			idle = append(idle, func() resource.Resource { return idleResource{original} })
		}
	}
	return idle
}

// idleResource hides the original's validation and planning, and finds every object as state has it.
type idleResource struct{ resource.ResourceWithIdentity }

func (idleResource) Read(context.Context, resource.ReadRequest, *resource.ReadResponse) {}

func main() {
	idle := func() framework.Provider { return idleProvider{provider.New(release.Version)()} }
	if err := provider.Serve(idle); err != nil {
		log.Fatal(err)
	}
}
