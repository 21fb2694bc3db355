package provider

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

// addError reports a failure under a summary such as "Cannot update table shop.orders", at the attribute to blame if
// the error names one. It reports whether there was a failure.
func addError(diags *diag.Diagnostics, summary string, err error) bool {
	if err == nil {
		return false
	}
	if attribute := blamedAttribute(err); attribute != "" {
		diags.AddAttributeError(path.Root(attribute), summary, sentence(err))
	} else {
		diags.AddError(summary, sentence(err))
	}
	return true
}

func blamedAttribute(err error) string {
	if e, ok := errors.AsType[*catalog.ConflictError](err); ok {
		return e.Attribute
	}
	if e, ok := errors.AsType[*catalog.IgnoredError](err); ok {
		return e.Attribute
	}
	if e, ok := errors.AsType[*catalog.GuardError](err); ok {
		return e.Attribute
	}
	if e, ok := errors.AsType[*engine.Refusal](err); ok {
		return e.Attribute
	}
	if e, ok := errors.AsType[evolve.Finding](err); ok {
		return e.Attribute
	}
	return ""
}

var firstWord = regexp.MustCompile(`^(a|an|the|this|no|someone|another|gave|asking|interrupted|adding|dropping|duplicate) `)

// sentence ends an error's text with a full stop, and capitalizes it unless it starts with a name.
func sentence(err error) string {
	text := err.Error()
	if firstWord.MatchString(text) {
		text = strings.ToUpper(text[:1]) + text[1:]
	}
	if !strings.HasSuffix(text, ".") && !strings.HasSuffix(text, "}") {
		text += "."
	}
	return text
}

func addInvalid(diags *diag.Diagnostics, at path.Path, err error) {
	diags.AddAttributeError(at, "Invalid "+at.String(), sentence(err))
}

// addProblems reports each problem at its path, unless the value there is not known yet.
func addProblems(diags *diag.Diagnostics, config tfvalue.Object, problems []meta.Problem) {
	for _, problem := range problems {
		if !config.KnownAt(problem.Path...) {
			continue
		}
		at := path.Empty()
		for i, step := range problem.Path {
			switch name, isName := step.(string); {
			case !isName:
				position, _ := step.(int)
				at = at.AtListIndex(position)
			case i == 1:
				at = at.AtMapKey(name)
			default:
				at = at.AtName(name)
			}
		}
		addInvalid(diags, at, problem.Err)
	}
}

// withImportAdvice adds the import block to the error of a create that found, or may have left, an object.
func withImportAdvice(err error, resourceType, id string) error {
	label := strings.ToLower(notInLabel.ReplaceAllString(id[strings.LastIndexAny(id, "./")+1:], "_"))
	if label == "" || label[0] <= '9' {
		label = "_" + label
	}
	block := fmt.Sprintf("add this block, with your resource's own address, and apply again:\n\n  import {\n    to = %s_%s.%s\n    id = %q\n  }",
		typeName, resourceType, label, id)
	switch {
	case errors.Is(err, catalog.ErrLeftBehind):
		return fmt.Errorf("%w\n\nIt is not in state. If it exists, %s", err, block)
	case errors.Is(err, catalog.ErrExists):
		return fmt.Errorf("%s: %w. Nothing is adopted unasked. To manage it here, %s", id, err, block)
	}
	return err
}

var notInLabel = regexp.MustCompile(`\W`)

// collectWarnings turns the catalog client's warnings into diagnostics, for calls made with the returned context.
func collectWarnings(ctx context.Context, diags *diag.Diagnostics) context.Context {
	var mutex sync.Mutex
	return catalog.WithWarnings(ctx, func(message string) {
		mutex.Lock()
		defer mutex.Unlock()
		diags.AddWarning("Metastore locks", message)
	})
}
