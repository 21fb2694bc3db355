package reconcile

import (
	"context"
	"errors"
	"slices"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/ddl"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/meta"
)

// TakenOver is the state of an object that a moved block has handed to a resource of this kind, beside the given settings. A
// table of another format is described as its conversion would leave it, and the next plan converts it.
func (k *Kind[T]) TakenOver(ctx context.Context, env Env, settings attrs.Object, name meta.Name) (*State, error) {
	object, err := k.draftOf(ctx, env, name)
	converts := !errors.Is(err, errNothingToConvert)
	if !converts {
		object, err = k.Read(ctx, env, name, true)
	}
	if err != nil {
		return nil, err
	}
	state := k.Imported(env, settings, object)
	// This is the run's refresh already.
	state.Private.Imported, state.Private.Converts = state.Private.Imported-1, converts
	WriteNotes(state.Values, NotesOf(state.Private))
	return state, nil
}

// A revert of the commit that added a moved block removes that block too. Terraform then destroys the Iceberg resource, and
// creates the Hive one, in no order. The create reverts the conversion, and the destroy leaves the table alone.

func revertPromise(table string) string { return "revert the conversion of " + table + " to Iceberg" }

// PromisesRevert reports whether a plan's UndoAttribute says that the create of the table reverts its conversion.
func PromisesRevert(promises []string, table string) bool {
	return slices.Contains(promises, revertPromise(table))
}

// wasMovedToIceberg costs a call only for a table that has undo records.
func (e Env) wasMovedToIceberg(ctx context.Context, name meta.Name) bool {
	if e.Client == nil || name.Database == "" || name.Object == "" {
		return false
	}
	if records, _ := e.Client.Records(ctx, name); len(records) == 0 {
		return false
	}
	entry, err := e.Client.Entry(ctx, name)
	return err == nil && catalog.ConvertedBy(entry) == catalog.ByMove
}

// takesBack reports a create that is the revert of such a commit.
func (k *Kind[T]) takesBack(ctx context.Context, env Env, config attrs.Object) bool {
	if !k.ConvertsFrom(ddl.FormatIceberg) || !NameKnown(config) {
		return false
	}
	object := k.Claims(nil, config, false)[0].Object
	if env.wasMovedToIceberg(ctx, NameOf(config)) {
		env.Run.TakeBack(object)
		return true
	}
	return env.Client == nil && env.Run.IsTakenBack(object)
}

// isTakenBack reports a destroy that belongs to the revert of such a commit, or that may. Terraform can plan the create much
// later, so a destroy that could not drop the table anyway does not wait to find out.
func (k *Kind[T]) isTakenBack(ctx context.Context, env Env, state attrs.Object) bool {
	if !k.ConvertsFrom(ddl.FormatHive) {
		return false
	}
	object := k.Claims(state, nil, false)[0].Object
	if isKnown := env.Run.IsTakenBack(object); isKnown || !env.wasMovedToIceberg(ctx, NameOf(state)) {
		return isKnown
	}
	if !isForced(state) {
		if _, err := env.Client.Iceberg(env.Files).PreviewRevert(ctx, NameOf(state)); err == nil {
			return true
		}
	}
	return env.Run.AwaitTakenBack(object)
}
