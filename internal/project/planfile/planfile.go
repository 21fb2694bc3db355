// Package planfile reads what `terraform show -json` and `tofu show -json` print for a saved plan, and keeps what
// concerns this provider's resources.
package planfile

import (
	"time"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/evolve"
)

// Plan is one run's view of every resource of this provider.
type Plan struct {
	// Made is when planning began, to the second. It is zero before Terraform 1.5.
	Made time.Time
	// Errored is set if planning failed, so that the plan has only some of its changes.
	Errored   bool
	Variables attrs.Object
	// Resources are in the order of their addresses.
	Resources []*Resource
	// Secrets are the texts that the plan marks as sensitive, longest first.
	Secrets []string
}

// Action is what a plan does to a resource.
type Action string

// The actions.
const (
	Keep    Action = "keep"
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "drop"
	// Forget takes the resource out of the state, and leaves its object.
	Forget Action = "release"
)

// Resource is one instance of a managed resource.
type Resource struct {
	Address string
	// Folder is empty unless Plan.InFolder has set it.
	Folder string
	// Kind is the resource's type without the provider's name, such as "table".
	Kind  string
	Label string
	// Key is the instance's for_each key or count index: a string, an int64 or nil.
	Key any
	// Modules lead from the root module to the resource's own.
	Modules []ModuleCall
	// Provider names the provider block, such as "metastore" or "metastore.prod".
	Provider string
	// Server is the same for provider blocks that name their server in the same words.
	Server string
	// Readers are the provider block's, as far as the plan tells them.
	Readers []evolve.Reader
	// Expressions has an entry for each attribute that the configuration sets. It is nil if there is no resource block.
	// The value is that of an expression which refers to nothing and calls no function, and otherwise nil.
	Expressions attrs.Object

	Action Action
	// Unplanned is set for a resource that the plan did not compare with the configuration, as under -refresh-only.
	Unplanned bool
	Importing bool

	// Recorded is the state as it was saved, Before is the state after the refresh, and After is what the apply would
	// leave. Each is nil where there is no object. Recorded is Before unless the refresh found drift.
	Recorded, Before, After attrs.Object
	Drifted                 bool

	// The masks have the shape of the values, with true at each part that they mark.
	sensitiveMasks []any
	// providers has the block, or each that may be the one if the resource has left the configuration.
	providers []*providerBlock
}

// ModuleCall is one instance of a module block.
type ModuleCall struct {
	Label  string
	Key    any
	Source string
}

// Latest is After, or Before for a resource that goes.
func (r *Resource) Latest() attrs.Object {
	for _, values := range []attrs.Object{r.After, r.Before} {
		if values != nil {
			return values
		}
	}
	return r.Recorded
}
