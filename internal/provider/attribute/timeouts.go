package attribute

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/attrs"
)

// Timeouts is the blocks of a resource whose writes can take long.
func Timeouts() map[string]schema.Block {
	limit := func(operation string) schema.Attribute {
		return schema.StringAttribute{
			Optional: true, Validators: []validator.String{Checked(CheckPositiveDuration)},
			MarkdownDescription: "For a write that " + operation + ", such as `30m`. Defaults to the provider's `timeout`.",
		}
	}
	return map[string]schema.Block{"timeouts": schema.SingleNestedBlock{
		MarkdownDescription: "How long one write may take before its outcome counts as unknown. The server rewrites or drops " +
			"partitions one by one, so a call on a table with many can take minutes. See [slow writes](../guides/safe-apply.md#slow-writes).",
		Attributes: map[string]schema.Attribute{
			"create": limit("creates the resource"), "update": limit("changes it"), "delete": limit("destroys it"),
		},
	}}
}

// WithTimeout returns the context for the writes of "create", "update" or "delete". The values need not have Timeouts.
func WithTimeout(ctx context.Context, values attrs.Object, operation string) context.Context {
	if !values.Has("timeouts") {
		return ctx
	}
	return driver.WithWriteTimeout(ctx, Duration(values.Nested("timeouts").Text(operation)))
}
