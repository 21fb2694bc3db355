package provider

import "github.com/hashicorp/terraform-plugin-framework/provider/schema"

// accessClients are the clients of the policy systems, which open on first use.
type accessClients struct{}

func newAccessClients(*providerData) accessClients { return accessClients{} }

func accessBlocks() map[string]schema.Block { return nil }
