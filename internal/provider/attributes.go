package provider

import (
	"strconv"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/booldefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-metastore/internal/model/meta"
)

// Attributes that several resources share. The first sentence of a description says what the attribute is, and data
// sources reuse it; the rest says what declaring or omitting it does.
//
// Every optional attribute is also computed, which is what lets a plan keep an imported value that is not declared.

func objectAttributes(noun string) map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"id":       schema.StringAttribute{Computed: true, MarkdownDescription: "`database.name`, in lower case."},
		"database": requiredString("The database that holds the "+noun+". Changing it moves the "+noun+" in place.", checked(meta.CheckDatabaseName)),
		"name":     requiredString("The "+noun+"'s name, in any letter case. Changing it renames the "+noun+" in place.", checked(meta.CheckObjectName)),
		"owner":    ownerAttribute(),
	}
}

func describedAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"comment": optionalString("A description. Removing a declared comment clears it; one that was never declared is left alone."),
		"properties": optionalMap("Parameters, by key. Only the declared keys are managed: one that is removed here is deleted, " +
			"and all others are left alone. Keys that engines write for themselves cannot be declared."),
		"exclusive_properties": setting(false, "Treat every undeclared property as drift and delete it, except the engines' own and those "+
			"that match the provider's `ignore_properties`."),
	}
}

func ownerAttribute() schema.Attribute {
	return optionalString("The owner. If omitted, a new object is owned by the provider's user, and an existing one keeps its owner.", notEmpty)
}

var notEmpty = stringvalidator.LengthAtLeast(1)

func requiredString(description string, validators ...validator.String) schema.Attribute {
	return schema.StringAttribute{Required: true, MarkdownDescription: description, Validators: validators}
}

func optionalString(description string, validators ...validator.String) schema.Attribute {
	return schema.StringAttribute{Optional: true, Computed: true, MarkdownDescription: description, Validators: validators}
}

func optionalMap(description string) schema.Attribute {
	return schema.MapAttribute{Optional: true, Computed: true, ElementType: types.StringType, MarkdownDescription: description}
}

func optionalObjects(description string, attributes map[string]schema.Attribute) schema.Attribute {
	return schema.ListNestedAttribute{
		Optional: true, Computed: true, MarkdownDescription: description, NestedObject: schema.NestedAttributeObject{Attributes: attributes},
	}
}

// setting is a switch that changes how the resource behaves, and is not stored on the server.
func setting(fallback bool, description string) schema.Attribute {
	return schema.BoolAttribute{
		Optional: true, Computed: true, Default: booldefault.StaticBool(fallback),
		MarkdownDescription: description + " Defaults to `" + strconv.FormatBool(fallback) + "`.",
	}
}

// filled keeps an empty map from encoding as null.
func filled(entries map[string]string) map[string]string { return merged(entries) }
