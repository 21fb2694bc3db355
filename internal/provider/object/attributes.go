package object

import (
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-metastore/internal/model/fieldtree"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/attribute"
	"terraform-provider-metastore/internal/reconcile"
)

// Nothing in a column is computed: Terraform pairs list elements by position, so a column would inherit its neighbour's value.
func columnAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"name": attribute.RequiredString("The column's name, in any letter case."),
		"type": attribute.RequiredString("A type of Hive or Spark, such as `decimal(12,2)` or `map<string,array<int>>`. Letter case, spaces and " +
			"aliases make no difference. A type in single quotes is stored unchecked."),
		"comment": schema.StringAttribute{
			Optional:            true,
			MarkdownDescription: "A description. Removing a declared comment clears it; one that was never declared is left alone.",
		},
	}
}

func tableColumnAttributes() map[string]schema.Attribute {
	attributes := columnAttributes()
	attributes["default"] = schema.StringAttribute{
		Optional: true,
		MarkdownDescription: "The SQL of the value that Spark inserts where none is given, such as `'new'`. Removing a declared default " +
			"clears it; one that was never declared is left alone. For Hive, declare a constraint of the type `default`.",
	}
	return attributes
}

func columnsOf(attributes map[string]schema.Attribute, description string) schema.Attribute {
	return schema.ListNestedAttribute{
		Required: true, NestedObject: schema.NestedAttributeObject{Attributes: attributes},
		MarkdownDescription: description + " Terraform silently drops a misspelt key inside a column, such as `coment`.",
	}
}

func objectAttributes(noun string, checkName func(string) error) map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"id":       schema.StringAttribute{Computed: true, MarkdownDescription: "`database.name`, in lower case."},
		"database": attribute.RequiredString("The database that holds the "+noun+". Changing it moves the "+noun+" in place.", attribute.Checked(meta.CheckDatabaseName)),
		"name":     attribute.RequiredString("The "+noun+"'s name, in any letter case. Changing it renames the "+noun+" in place.", attribute.Checked(checkName)),
		"owner":    ownerAttribute(),

		reconcile.NotesAttribute: attribute.GuardNotes(),
	}
}

func describedAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"comment": attribute.OptionalString("A description. Removing a declared comment clears it; one that was never declared is left alone."),
		"properties": attribute.OptionalMap("Parameters, by key. Only the declared keys are managed: one that is removed here is deleted, " +
			"and all others are left alone. Keys that engines write for themselves cannot be declared."),
		"exclusive_properties": attribute.Switch(false, "Treat every undeclared property as drift and delete it, except the engines' own and those "+
			"that match the provider's `ignore_properties`."),
	}
}

// takeOverAttribute is allow_changes for an object that holds no rows.
func takeOverAttribute() schema.Attribute {
	allow, _ := attribute.AllowChanges("", reconcile.CheckEntry).(schema.SetAttribute)
	allow.MarkdownDescription = "Changes to allow, such as `taken_over` for an object that has another `managed_by`. The error that " +
		"refuses a change prints its entry. Remove it after the apply."
	return allow
}

// forceDestroyAttribute is force_destroy for an object whose drop only a new owner stands in the way of.
func forceDestroyAttribute() schema.Attribute {
	return schema.BoolAttribute{
		Optional:            true,
		MarkdownDescription: "Allow the drop although someone else has changed the owner. It must be applied before the destroy.",
	}
}

func ownerAttribute() schema.Attribute {
	return attribute.OptionalString("The owner. If omitted, a new object is owned by the provider's user, and an existing one keeps its owner.", attribute.NotEmpty)
}

func requiredAttribute() schema.Attribute {
	return schema.BoolAttribute{Optional: true, MarkdownDescription: "Whether the column refuses null. Omitting it means that it does not."}
}

// treeAttributes are those that Iceberg and Delta tables share, whose columns keep their values through a rename or a drop.
func treeAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"renamed_columns": schema.MapAttribute{
			Optional: true, ElementType: types.StringType,
			MarkdownDescription: "Columns and nested fields to rename, from the present path to the new name, as in " +
				"`{ note = \"memo\", \"address.zip\" = \"postcode\" }`. They keep their data. An entry does nothing once it is applied.",
		},
		"allow_changes": attribute.AllowChanges("`code:subject`, such as `column_dropped:note`", reconcile.CheckEntry),
		"restored_columns": schema.SetAttribute{
			Optional: true, ElementType: types.StringType,
			Validators: []validator.Set{setvalidator.ValueStringsAre(attribute.Checked(fieldtree.CheckPath))},
			MarkdownDescription: "Dropped columns that come back with their values, such as `email` or `address.zip`. An entry acts only in " +
				"the change that adds its column again. See [Undoing a change](../guides/undoing.md#a-merge-dropped-an-iceberg-column).",
		},
		"held_drift":            attribute.HeldDrift(),
		reconcile.UndoAttribute: attribute.Undo(),
	}
}
