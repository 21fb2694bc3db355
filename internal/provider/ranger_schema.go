package provider

import (
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/int64planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/mapdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/types"
)

func rangerDescription() schema.Attribute {
	return optionalString("A description. Removing a declared one clears it; one that was never declared is left alone.")
}

func rangerPolicySchema() schema.Schema {
	access := merged(rangerRuleAttributes(), map[string]schema.Attribute{
		"permissions": setOrEmpty("The permissions. They are `select`, `update` (which covers INSERT and DELETE), `create`, `drop`, `alter`, `index`, " +
			"`lock` and `refresh`; `read` and `write` for URLs; `repladmin`, `serviceadmin` and `tempudfadmin`; and `all`."),
		"delegate_admin": setting(false, "Whether these principals may manage the policies on this resource."),
	})
	return schema.Schema{
		MarkdownDescription: "A policy of a Hive service in Apache Ranger: access rules, column masks or row filters on a resource. It owns all of " +
			"the policy's resources, rules and switches, so any change to them elsewhere is drift. It needs the provider's `ranger` block.",
		Attributes: map[string]schema.Attribute{
			"id": importIDAttribute("`service/name`, or `service@zone/name`"),
			"policy_id": schema.Int64Attribute{
				Computed: true, MarkdownDescription: "Ranger's number for the policy, as its audit log shows it.",
				PlanModifiers: []planmodifier.Int64{int64planmodifier.UseStateForUnknown()},
			},
			"guid": schema.StringAttribute{
				Computed: true, MarkdownDescription: "Ranger's globally unique id for the policy.",
				PlanModifiers: []planmodifier.String{stringplanmodifier.UseStateForUnknown()},
			},
			"service":       requiredString("The name of the Hive service in Ranger. Changing it replaces the policy."),
			"zone":          stringOr("", "The security zone, if any. Changing it replaces the policy."),
			"name":          requiredString("The policy's name. Changing it renames the policy in place."),
			"description":   rangerDescription(),
			"labels":        unmanagedSet("Labels for searching. Removing declared ones clears them; if never declared, they are left alone."),
			"enabled":       setting(true, "Whether the policy is in force."),
			"audit":         setting(true, "Whether accesses that it matches are logged."),
			"override":      setting(false, "Whether it takes priority over normal policies, their deny rules included."),
			"deny_all_else": setting(false, "Whether every access that it does not allow is denied, whatever other policies allow."),
		},
		Blocks: map[string]schema.Block{
			"resource": repeatedBlock("What the policy is on. Set `databases`, alone, with `tables`, with `tables` and `columns`, or with `functions`; "+
				"or set one of `urls`, `hive_services` and `globals`. Further blocks are Ranger's additional resources, which old releases lack.",
				rangerResourceAttributes(), listvalidator.IsRequired(), listvalidator.SizeAtLeast(1)),
			"allow":           repeatedBlock("Who may do what.", access),
			"allow_exception": repeatedBlock("Who is left out of this policy's `allow` rules.", access),
			"deny":            repeatedBlock("Who may not do what, whatever this or another policy allows.", access),
			"deny_exception":  repeatedBlock("Who is left out of this policy's `deny` rules.", access),
			"mask": repeatedBlock("How the columns are shown, and to whom. The first block that matches a user wins. Adding the first or removing "+
				"the last replaces the policy.", merged(rangerRuleAttributes(), map[string]schema.Attribute{
				"type": requiredString("The type of mask. One of `MASK`, `MASK_SHOW_LAST_4`, `MASK_SHOW_FIRST_4`, `MASK_HASH`, `MASK_NULL`, " +
					"`MASK_NONE`, `MASK_DATE_SHOW_YEAR` and `CUSTOM`."),
				"expression": stringOr("", "The SQL expression of a `CUSTOM` mask, with `{col}` for the column."),
				"condition":  stringOr("", "A SQL condition on the mask, for engines that read one."),
			})),
			"row_filter": repeatedBlock("Which rows are shown, and to whom. The first block that matches a user wins. Adding the first or removing "+
				"the last replaces the policy.", merged(rangerRuleAttributes(), map[string]schema.Attribute{
				"filter": requiredString("A SQL condition that the rows must meet. An empty one shows all rows."),
			})),
		},
	}
}

func rangerResourceAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"databases":     setOrEmpty("Databases, with `*` and `?` as wildcards."),
		"tables":        setOrEmpty("Tables and views in them, with wildcards."),
		"columns":       setOrEmpty("Columns of those tables, with wildcards. A rule on `select` needs them; `[\"*\"]` is all."),
		"functions":     setOrEmpty("Functions in the databases, with wildcards."),
		"urls":          setOrEmpty("Storage URLs, with wildcards. Their letter case counts."),
		"hive_services": setOrEmpty("Hive services, for `serviceadmin`."),
		"globals":       setOrEmpty("Global resources, for `tempudfadmin`."),
		"excludes":      setOrEmpty("Which of `databases`, `tables`, `columns` and `functions` mean everything but the names that they list."),
		"recursive":     setting(false, "Whether `urls` include everything below them."),
	}
}

func rangerRuleAttributes() map[string]schema.Attribute {
	values := types.ListType{ElemType: types.StringType}
	return map[string]schema.Attribute{
		"users":  setOrEmpty("Users. `{OWNER}` is the object's owner, and `{USER}` any user."),
		"groups": setOrEmpty("Groups. `public` is everyone."),
		"roles":  setOrEmpty("Ranger roles."),
		"conditions": schema.MapAttribute{
			Optional: true, Computed: true, ElementType: values, Default: mapdefault.StaticValue(types.MapValueMust(values, map[string]attr.Value{})),
			MarkdownDescription: "Conditions on the rule, by a type that the service definition names.",
		},
	}
}
