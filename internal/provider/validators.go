package provider

import (
	"context"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"terraform-provider-metastore/internal/provider/diagnose"
)

// checked validates a string attribute with a plain function.
type checked func(string) error

func (checked) Description(context.Context) string         { return "must be well formed" }
func (checked) MarkdownDescription(context.Context) string { return "must be well formed" }

func (check checked) ValidateString(_ context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	if err := check(req.ConfigValue.ValueString()); err != nil {
		diagnose.Invalid(&resp.Diagnostics, req.Path, err)
	}
}

func checkDuration(text string) error {
	if parsed, err := time.ParseDuration(text); err != nil || parsed < 0 {
		return fmt.Errorf(`%q is not a duration such as "30s" or "5m"`, text)
	}
	return nil
}

func checkPositiveDuration(text string) error {
	if checkDuration(text) == nil && duration(text) == 0 {
		return fmt.Errorf("%q must be longer than zero", text)
	}
	return checkDuration(text)
}

// duration reads a text that checkDuration accepted. It is 0 for an empty one.
func duration(text string) time.Duration {
	parsed, _ := time.ParseDuration(text)
	return parsed
}
