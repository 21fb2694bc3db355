// Package diagnose turns errors and findings into Terraform's diagnostics. It is where remedies get Terraform's words.
package diagnose

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/finding"
)

// Error reports a failure under a summary such as "Cannot update table shop.orders", at the attribute to blame if the
// error names one. It reports whether there was a failure.
func Error(diags *diag.Diagnostics, summary string, err error) bool {
	if err == nil {
		return false
	}
	f, _ := errors.AsType[finding.Finding](err)
	if f.Path.Attribute() == "" {
		diags.AddError(summary, Sentence(err))
	} else {
		diags.AddAttributeError(Path(f.Path), summary, Sentence(err))
	}
	return true
}

// Invalid reports a value that is wrong in itself.
func Invalid(diags *diag.Diagnostics, at path.Path, err error) {
	diags.AddAttributeError(at, "Invalid "+at.String(), Sentence(err))
}

// Path is the place of a finding in a schema. A name right after an attribute is the key of a map.
func Path(steps finding.Path) path.Path {
	at := path.Empty()
	for i, step := range steps {
		switch step := step.(type) {
		case int:
			at = at.AtListIndex(step)
		case string:
			if i == 1 {
				at = at.AtMapKey(step)
			} else {
				at = at.AtName(step)
			}
		}
	}
	return at
}

// Listen turns what the calls made with the returned context notify of into warnings.
func Listen(ctx context.Context, diags *diag.Diagnostics) context.Context {
	return finding.Listen(ctx, func(f finding.Finding) {
		summary := "Metastore locks"
		if f.Object != "" {
			summary = "A note on " + f.Object
		}
		diags.AddWarning(summary, Sentence(f))
	})
}

var notInLabel = regexp.MustCompile(`\W`)

// WithImportAdvice adds the import block to the error of a create that found, or may have left, an object.
func WithImportAdvice(err error, noun, id string) error {
	label := strings.ToLower(notInLabel.ReplaceAllString(id[strings.LastIndexAny(id, "./")+1:], "_"))
	if label == "" || label[0] <= '9' {
		label = "_" + label
	}
	block := fmt.Sprintf("add this block, with your resource's own address, and apply again:\n\n"+
		"  import {\n    to = metastore_%s.%s\n    id = %q\n  }", noun, label, id)
	switch {
	case errors.Is(err, catalog.ErrLeftBehind):
		return fmt.Errorf("%s\n\nIt is not in state. If it exists, %s", Sentence(err), block)
	case errors.Is(err, driver.ErrExists):
		return fmt.Errorf("%s: %w. The provider takes over an existing object only when it is told to. To manage it here, %s", id, err, block)
	}
	return err
}
