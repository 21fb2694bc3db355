package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

// objectKind is what is particular to one kind of catalog object T. objectResource does the rest: keeping the user's
// spelling, import, identity, drift, the version check's memory and partial progress.
//
// Its schema has `id` and `name`, and `database` unless the object is not inside one. Attributes that values lists
// describe the object; the others are settings, such as force_destroy, and stay as they are configured.
type objectKind[T any] interface {
	// noun ends the resource's type name.
	noun() string
	schema() schema.Schema
	// serverChosen lists the attributes that state records even when they are not declared, each with the attributes
	// whose change can change it. Any other undeclared attribute stays null.
	serverChosen() map[string][]string

	// fields reads the declarations from a configuration or a state.
	fields(values tfvalue.Object) meta.Fields[T]
	problems(config tfvalue.Object) finding.List
	// values spells out the whole object. Where it has no comment, key or column, the value is empty rather than null.
	values(object *T) tfvalue.Values
	// actual is the whole object as fields.
	actual(object *T) meta.Fields[T]
	created(object *T) int64

	// exists is asked once for each object that a plan creates, so it should not cost a call each time.
	exists(ctx context.Context, client *catalog.Client, name meta.Name) (bool, error)
	// read gets the state that is being refreshed, or nil if the whole object is wanted.
	read(ctx context.Context, client *catalog.Client, name meta.Name, state tfvalue.Object) (*T, error)
	create(ctx context.Context, client *catalog.Client, config tfvalue.Object) (*T, error)
	update(ctx context.Context, client *catalog.Client, change plannedChange[T]) (*T, error)
	drop(ctx context.Context, client *catalog.Client, state tfvalue.Object, memory meta.PrivateState) error
}

// propertyOwner is an objectKind with `properties` and `exclusive_properties`.
type propertyOwner[T any] interface {
	properties(object *T) *map[string]string
}

// planGuard is an objectKind that judges a plan. The client is nil if the provider cannot connect yet, and a guard
// that cannot reach the server leaves its verdict to the apply.
type planGuard[T any] interface {
	// guard returns the attributes that force a replacement.
	guard(ctx context.Context, client *catalog.Client, change plannedChange[T], diags *diag.Diagnostics) path.Paths
}

// plannedChange has a nil state for a create, and a nil config for a destroy.
type plannedChange[T any] struct {
	state tfvalue.Object
	// config has the state's value in place of each attribute that is not known yet.
	config tfvalue.Object
	plan   tfvalue.Object
	// edit is set for an update.
	edit meta.Edit[T]
}

// nameOf reads the name from a configuration, a state or an identity.
func nameOf(values tfvalue.Object) meta.Name {
	if _, inDatabase := values["database"]; inDatabase {
		return meta.NewName(values.Text("database"), values.Text("name"))
	}
	return meta.NewName(values.Text("name"), "")
}

// allowsReplacement needs force_destroy in the state too, because that is all that the drop will see.
func (c plannedChange[T]) allowsReplacement() bool {
	return c.state.Flag("force_destroy") && c.plan.Flag("force_destroy")
}
