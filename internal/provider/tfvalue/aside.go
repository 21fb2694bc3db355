package tfvalue

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strconv"

	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"terraform-provider-metastore/internal/model/attrs"
)

// Aside keeps a table's columns away from the plugin framework during one call.
//
// The framework walks every value of a request about ten times, and copies the resource's schema at each step. Columns
// are most of a table's values, and have no default, validator or plan modifier for those walks to find. So the framework
// gets a list of one placeholder column, whose name is the number of the real list. Equal lists get equal numbers, since
// the framework compares the plan with the state.
type Aside struct {
	// Required names the attributes that every column must have.
	Required []string
	lists    []asideList
}

type asideList struct {
	value tftypes.Value
	plain any
}

const (
	columnsAttribute = "columns"
	// placeholderPrefix starts the name of a placeholder. No column's name can have a NUL.
	placeholderPrefix = "\x00aside "
)

type asideKey struct{}

// In returns the context in which PutColumnsBack finds the columns again.
func (a *Aside) In(ctx context.Context) context.Context { return context.WithValue(ctx, asideKey{}, a) }

// Forget ends the call. The framework keeps the context of every call until the provider exits, and the columns would stay with it.
func (a *Aside) Forget() { a.lists = nil }

// Remove returns a table with a placeholder for its columns. A list stays in place if it has anything for the framework
// to refuse, is not known yet, or is as short as a placeholder.
func (a *Aside) Remove(table tftypes.Value) tftypes.Value {
	return withColumnList(table, func(list tftypes.Value, columns []tftypes.Value) tftypes.Value {
		plain := decode(list).([]any)
		if len(columns) == 1 || slices.ContainsFunc(plain, a.isIncomplete) {
			return list
		}
		number := slices.IndexFunc(a.lists, func(kept asideList) bool { return reflect.DeepEqual(kept.plain, plain) })
		if number < 0 {
			number, a.lists = len(a.lists), append(a.lists, asideList{list, plain})
		}
		placeholder := maps.Clone(as[map[string]tftypes.Value](columns[0]))
		placeholder["name"] = tftypes.NewValue(tftypes.String, placeholderPrefix+strconv.Itoa(number))
		return tftypes.NewValue(list.Type(), []tftypes.Value{tftypes.NewValue(columns[0].Type(), placeholder)})
	})
}

func (a *Aside) isIncomplete(column any) bool {
	object, isObject := column.(attrs.Object)
	return !isObject || slices.ContainsFunc(a.Required, func(name string) bool { return object[name] == nil })
}

// PutBack undoes Remove.
func (a *Aside) PutBack(table tftypes.Value) tftypes.Value {
	return withColumnList(table, func(list tftypes.Value, columns []tftypes.Value) tftypes.Value {
		first, _ := decode(columns[0]).(attrs.Object)
		for number, kept := range a.lists {
			if first["name"] == placeholderPrefix+strconv.Itoa(number) {
				return kept.value
			}
		}
		return list
	})
}

// withColumnList replaces a table's list of columns, if the list is known and not empty.
func withColumnList(table tftypes.Value, replace func(list tftypes.Value, columns []tftypes.Value) tftypes.Value) tftypes.Value {
	if !table.IsKnown() || table.IsNull() {
		return table
	}
	attributes := maps.Clone(as[map[string]tftypes.Value](table))
	list := attributes[columnsAttribute]
	if !list.IsKnown() || len(as[[]tftypes.Value](list)) == 0 {
		return table
	}
	attributes[columnsAttribute] = replace(list, as[[]tftypes.Value](list))
	return tftypes.NewValue(table.Type(), attributes)
}

// PutColumnsBack restores the columns that were set aside in the values of a request. A table's resource calls it first
// in ValidateConfig, Read and ModifyPlan.
func PutColumnsBack(ctx context.Context, tables ...*tftypes.Value) {
	if aside, isSet := ctx.Value(asideKey{}).(*Aside); isSet {
		for _, table := range tables {
			*table = aside.PutBack(*table)
		}
	}
}

// SetColumnsAside removes the columns from the value of a response. Read and ModifyPlan call it last.
func SetColumnsAside(ctx context.Context, table *tftypes.Value) {
	if aside, isSet := ctx.Value(asideKey{}).(*Aside); isSet {
		*table = aside.Remove(*table)
	}
}
