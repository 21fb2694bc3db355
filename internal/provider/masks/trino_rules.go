package masks

import (
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-metastore/internal/access"
	"terraform-provider-metastore/internal/access/trinorules"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/mask"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/lookup"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/reconcile/masking"
)

func inputSet(isRequired bool, description string) schema.Attribute {
	return schema.SetAttribute{Required: isRequired, Optional: !isRequired, ElementType: types.StringType, MarkdownDescription: description}
}

func inputObjects(description string, attributes map[string]schema.Attribute) schema.Attribute {
	return schema.ListNestedAttribute{Optional: true, MarkdownDescription: description, NestedObject: schema.NestedAttributeObject{Attributes: attributes}}
}

func newTrinoRulesDataSource() datasource.DataSource {
	who := map[string]schema.Attribute{
		"users": inputSet(false, "Users, by their exact names."), "groups": inputSet(false, "Groups, by their exact names. `public` is everyone."),
	}
	scope := attrs.Merged(who, map[string]schema.Attribute{
		"databases": inputSet(true, "The databases, as names or patterns with `*`."),
		"tables":    inputSet(false, "The tables and views, as names or patterns with `*`. If omitted, all of them."),
	})
	return &lookup.DataSource{
		Noun: "trino_rules",
		Description: "Renders masks of tagged columns, access rules and row filters as the JSON of Trino's file-based access control. " +
			"Trino heeds only the first rule that matches, so they are merged, and their order here means nothing. Name the resources " +
			"of the tables and views in `depends_on`. See the [guide](../guides/masking.md).",
		Attributes: map[string]schema.Attribute{
			"catalogs": inputSet(false, "Trino's names for this metastore. The rules allow nothing in other catalogs. If omitted, they hold in all."),
			"mask_policies": inputObjects("The masks. An element may be a whole `metastore_mask_policy`.", map[string]schema.Attribute{
				"tag": lookup.InputString(aboutTag), "value": lookup.OptionalInput(aboutValue), "databases": inputSet(true, aboutDatabases),
				"mask": lookup.InputString(aboutMask), "expression": lookup.OptionalInput(aboutExpression),
				"except": schema.SingleNestedAttribute{Optional: true, MarkdownDescription: aboutExcept, Attributes: map[string]schema.Attribute{
					"users": who["users"], "groups": inputSet(false, "Groups, by their exact names."),
					"roles": inputSet(false, "It must be empty, since Trino's files know no roles of Ranger."),
				}},
			}),
			"access": inputObjects("Who may do what. A user gets all that the rules for them and their groups give, and nothing else.",
				attrs.Merged(scope, map[string]schema.Attribute{
					"privileges": inputSet(true, "`SELECT`, `INSERT`, `UPDATE`, `DELETE`, `GRANT_SELECT`, `OWNERSHIP` or `ALL`. The owner of a view "+
						"that runs as its definer needs `GRANT_SELECT` on its tables. `OWNERSHIP` of all tables includes their database."),
					"hidden_columns": inputSet(false, "Columns that this rule does not let anyone read."),
				})),
			"row_filters": inputObjects("Who sees only some rows. Every filter that names a user holds.", attrs.Merged(scope, map[string]schema.Attribute{
				"filter": lookup.InputString("A condition in Trino's SQL, such as `region = 'EMEA'`."),
				"except": schema.SingleNestedAttribute{Optional: true, MarkdownDescription: "Who is free of this filter. Trino refuses `UPDATE` and " +
					"`MERGE` on a filtered table to all but writers who are named here.", Attributes: who},
			})),
			"first_rule_wins": schema.BoolAttribute{Optional: true, MarkdownDescription: "Accept two groups of which each may do something " +
				"on a table that the other may not. Trino cannot give a member of both the sum, so they get what the earlier rule's group has."},
			"open_new_tables": schema.BoolAttribute{Optional: true, MarkdownDescription: "Let `access` also cover the tables and views that " +
				"appear in a mask policy's databases after the rules were made. By default only those with `OWNERSHIP` read one, since it may " +
				"be a tagged table under a new name."},
			"ahead": schema.MapAttribute{Optional: true, ElementType: types.StringType, MarkdownDescription: "Columns to mask whether or not they " +
				"exist. The rules fail each query of a table that has lost any other masked column, since it may have been renamed. " +
				"Each key is `database.table.column`, and its value is `tag` or `tag=value`."},
			"json": lookup.String("The content of the file that `security.config-file` names, with the sections `schemas` and `tables`."),
		},
		Find: lookup.InLake(renderTrinoRules), Verbatim: "json",
	}
}

func scopeOf(o attrs.Object) trinorules.Scope {
	scope := trinorules.Scope{Databases: mask.Patterns(o.Strings("databases")), Tables: mask.Patterns(o.Strings("tables")), Who: mask.PrincipalsOf(o)}
	if o.IsNull("tables") {
		scope.Tables = []string{"*"}
	}
	return scope
}

func rulesOf(config attrs.Object) trinorules.Rules {
	return trinorules.Rules{
		Catalogs: mask.Catalogs(config.Strings("catalogs")), Policies: attrs.Each(config, "mask_policies", mask.PolicyOf),
		FirstRuleWins: config.Flag("first_rule_wins"), IsOpen: config.Flag("open_new_tables"),
		Access: attrs.Each(config, "access", func(o attrs.Object) trinorules.Access {
			privileges := attrs.Convert(access.FoldedSet(o.Strings("privileges")), strings.ToUpper)
			if i := slices.Index(privileges, "ALL"); i >= 0 {
				privileges = slices.Replace(privileges, i, i+1, trinorules.Privileges...)
			}
			return trinorules.Access{Scope: scopeOf(o), Privileges: privileges, HiddenColumns: access.FoldedSet(o.Strings("hidden_columns"))}
		}),
		Filters: attrs.Each(config, "row_filters", func(o attrs.Object) trinorules.RowFilter {
			return trinorules.RowFilter{Scope: scopeOf(o), Except: mask.PrincipalsOf(o.Nested("except")), SQL: strings.TrimSpace(o.Text("filter"))}
		}),
	}
}

func renderTrinoRules(ctx context.Context, env reconcile.Env, config attrs.Object) (attrs.Values, error) {
	rules := rulesOf(config)
	problems := rules.Problems()
	rules.Ahead = columnsAhead(config.Map("ahead"), rules.Policies, &problems)
	if err := problems.Err(); err != nil {
		return nil, err
	}
	if len(rules.Policies) > 0 {
		if err := readTagged(ctx, env, &rules); err != nil {
			return nil, err
		}
		places := attrs.Convert(rules.Ahead, func(t mask.Tagged) mask.Place { return t.Place })
		if err := env.Masks.PlanRendering(ctx, env.Catalog(), masking.Rendering{Policies: rules.Policies, Ahead: places}).Err(); err != nil {
			return nil, err
		}
	}
	text, err := rules.JSON()
	return attrs.Values{"json": text}, err
}

// readTagged adds what the metastore has to the rules.
func readTagged(ctx context.Context, env reconcile.Env, rules *trinorules.Rules) error {
	var all mask.Policy
	for _, p := range rules.Policies {
		all.Databases = append(all.Databases, p.Databases...)
	}
	survey, err := env.Masks.Lake(env.Catalog())(ctx, all.Databases, nil)
	if err != nil {
		return err
	}
	if err := access.CheckSurvey(ctx, survey, all); err != nil {
		return err
	}
	rules.Tagged = survey.Columns
	rules.RunsAs = map[meta.Name]string{}
	for _, t := range rules.Tagged {
		if _, isKnown := rules.RunsAs[t.Table]; !t.IsView || isKnown {
			continue
		}
		// A view that is left out gets masks of its own.
		if read := env.Client.Tables(ctx, t.Table.Database, []string{t.Table.Object})[0]; read.Err == nil {
			if user, isPlain := engine.RunsInTrinoAs(read.Table); isPlain {
				rules.RunsAs[t.Table] = user
			}
		}
	}
	for _, database := range survey.Objects {
		if database.Object != "" {
			continue
		}
		names, err := env.Client.TableNames(ctx, database.Database)
		if err != nil {
			return err
		}
		for _, name := range names {
			rules.Known = append(rules.Known, meta.NewName(database.Database, name))
		}
	}
	return nil
}

func columnsAhead(declared map[string]string, policies []mask.Policy, problems *finding.List) (columns []mask.Tagged) {
	for key, label := range declared {
		parts := strings.SplitN(access.Fold(key), ".", 3)
		if len(parts) < 3 || slices.Contains(parts, "") {
			problems.Refuse(finding.Path{"ahead", key}, "%q is not of the form database.table.column.", key)
			continue
		}
		tag, value, _ := strings.Cut(label, "=")
		t := mask.Tagged{Place: mask.Place{Table: meta.NewName(parts[0], parts[1]), Column: parts[2]}, Tag: access.Fold(tag), Value: strings.TrimSpace(value)}
		if !slices.ContainsFunc(policies, func(p mask.Policy) bool { return p.Covers(t) }) {
			problems.Refuse(finding.Path{"ahead", key}, "No mask policy covers the tag %q in %s.", label, parts[0])
		}
		columns = append(columns, t)
	}
	return columns
}
