// Package evolve lists the changes between two logical tables, and judges what each does to the data already stored.
package evolve

import (
	"errors"
	"fmt"
	"slices"

	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/meta"
)

// The codes of findings. They are stable, and the guide on changing tables explains each.
const (
	CodeColumnDropped        = "column_dropped"
	CodeColumnRenamed        = "column_renamed"
	CodeColumnReordered      = "column_reordered"
	CodeColumnNarrowed       = "column_narrowed"
	CodeColumnRetyped        = "column_retyped"
	CodeExternalChanged      = "external_changed"
	CodeLocationChanged      = "location_changed"
	CodeFormatChanged        = "format_changed"
	CodeBucketingChanged     = "bucketing_changed"
	CodeParsingChanged       = "parsing_changed"
	CodePurgeEnabled         = "purge_enabled"
	CodeRenameMovesFiles     = "rename_moves_files"
	CodeTransactionalEnabled = "transactional_enabled"

	// No setting allows these.
	CodeTransactionalFixed   = "transactional_fixed"
	CodePartitionKeysChanged = "partition_keys_changed"
	CodeEngineOwned          = "engine_owned"
)

// Finding is a change that can hide or lose data, or that cannot be made.
type Finding struct {
	Code string
	// Attribute is the top-level attribute that was changed, such as "columns".
	Attribute string
	// Message says what changes, what readers would see, and the way out.
	Message string
}

func (f Finding) Error() string { return f.Message + " [" + f.Code + "]" }

// Report is the verdict on an edit.
type Report struct {
	// Summary has a line for each real change.
	Summary []string
	// Warnings are the breaking changes that were allowed.
	Warnings []Finding
	Errors   []Finding
	// NeedsReplacement says that the partition keys changed, which is among the Errors.
	NeedsReplacement bool
}

// Err joins the errors, and is nil if there is none.
func (r Report) Err() error {
	errs := make([]error, len(r.Errors))
	for i, f := range r.Errors {
		errs[i] = f
	}
	return errors.Join(errs...)
}

// Judge compares two logical tables (see engine.Logical). Before may be partial: an empty type, location, owner or
// storage is unknown, and giving it a value is not breaking.
func Judge(before, after *meta.Table, allowBreaking bool) Report {
	j := &judge{before: before, after: after, allowBreaking: allowBreaking}
	j.name()
	j.descriptions()
	j.external()
	j.location()
	j.storage()
	j.columns()
	j.partitionKeys()
	j.bucketing()
	j.properties("properties", before.Properties, after.Properties)
	j.properties("serde_properties", before.SerdeProperties, after.SerdeProperties)
	j.purge()
	j.transactional()
	j.constraints()
	j.engine()
	return j.Report
}

type judge struct {
	Report
	before, after *meta.Table
	allowBreaking bool
}

func (j *judge) note(format string, args ...any) {
	j.Summary = append(j.Summary, fmt.Sprintf(format, args...))
}

// breaking records a change that needs allow_breaking_changes. The message is whole sentences.
func (j *judge) breaking(code, attribute, format string, args ...any) {
	finding := Finding{Code: code, Attribute: attribute, Message: fmt.Sprintf(format, args...)}
	if j.allowBreaking {
		j.Warnings = append(j.Warnings, finding)
		return
	}
	finding.Message += " If that is intended, set allow_breaking_changes."
	j.Errors = append(j.Errors, finding)
}

func (j *judge) impossible(code, attribute, format string, args ...any) {
	j.Errors = append(j.Errors, Finding{Code: code, Attribute: attribute, Message: fmt.Sprintf(format, args...)})
}

// engine puts an engine's refusal in place of the other findings on its attribute, whose way out would not help.
func (j *judge) engine() {
	_, err := engine.Stored(j.before, j.after)
	refusal, ok := errors.AsType[*engine.Refusal](err)
	if !ok {
		return
	}
	onAttribute := func(f Finding) bool { return f.Attribute == refusal.Attribute }
	j.Warnings, j.Errors = slices.DeleteFunc(j.Warnings, onAttribute), slices.DeleteFunc(j.Errors, onAttribute)
	j.NeedsReplacement = j.NeedsReplacement && slices.ContainsFunc(j.Errors, func(f Finding) bool { return f.Code == CodePartitionKeysChanged })
	j.impossible(CodeEngineOwned, refusal.Attribute, "Cannot change %s: %s.", refusal.Attribute, refusal.Reason)
}
