package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"terraform-provider-metastore/internal/access"
	"terraform-provider-metastore/internal/access/hmsgrant"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

func securedAttributes() map[string]schema.Attribute {
	const moves = " Changing it grants on the new object and then revokes on the old one, so it can follow a rename."
	return map[string]schema.Attribute{
		"database": requiredString("The database."+moves, checked(meta.CheckDatabaseName)),
		"table": schema.StringAttribute{
			Optional: true, Validators: []validator.String{checked(meta.CheckObjectName)},
			MarkdownDescription: "The table or view. If omitted, the grants are on the database itself." + moves,
		},
	}
}

func statementAttributes(whenPrincipalChanges string) map[string]schema.Attribute {
	return merged(principalAttributes(whenPrincipalChanges), map[string]schema.Attribute{
		"privileges":        requiredSet("The privileges. Use `SELECT`, `INSERT`, `UPDATE` and `DELETE`, or `ALL` for those four, in any letter case."),
		"columns":           columnsOrWhole("The columns that the privileges are on. If omitted, they are on the whole object."),
		"with_grant_option": setting(false, "Whether the principal may grant these privileges to others."),
	})
}

func securedOf(o tfvalue.Object) meta.Name { return meta.NewName(o.Text("database"), o.Text("table")) }

func securedValues(name meta.Name) tfvalue.Values {
	return tfvalue.Values{"database": name.Database, "table": tfvalue.NonEmpty(name.Object)}
}

func parseSecured(id string) (meta.Name, error) {
	if strings.Contains(id, ".") {
		return meta.ParseName(id)
	}
	return meta.NewName(id, ""), meta.CheckDatabaseName(id)
}

func statementOf(o tfvalue.Object) hmsgrant.Statement {
	return hmsgrant.Statement{
		Principal: principalOf(o), Columns: o.Strings("columns"), Privileges: o.Strings("privileges"), GrantOption: o.Flag("with_grant_option"),
	}
}

func statementValues(s hmsgrant.Statement) tfvalue.Values {
	return merged(principalValues(s.Principal), tfvalue.Values{
		"columns": listed(s.Columns), "privileges": listed(s.Privileges), "with_grant_option": s.GrantOption,
	})
}

func grantRights(o tfvalue.Object) hmsgrant.Rights { return hmsgrant.RightsOf(statementOf(o)) }

func newGrantResource() resource.Resource {
	return &accessResource[hmsgrant.Client]{
		noun: "grant",
		schema: schema.Schema{
			MarkdownDescription: "Privileges of one principal on a database, table or view, under SQL-standard authorization. It is additive: " +
				"other principals' grants, other privileges of this one, and a grant option that someone else gave are left alone. " +
				"To own every grant on an object, use `metastore_object_grants`.",
			Attributes: merged(securedAttributes(), statementAttributes(" Changing it replaces the grant."), map[string]schema.Attribute{
				"id": importIDAttribute("`principal_type/principal/database.table`, with any columns after it in parentheses"),
			}),
		},
		client:  grantClient,
		naming:  []string{"principal", "principal_type", "database", "table", "columns"},
		id:      grantID,
		parseID: parseGrantID,
		same: func(a, b tfvalue.Object) bool {
			return grantID(a) == grantID(b) && a.Flag("with_grant_option") == b.Flag("with_grant_option") &&
				slices.Equal(hmsgrant.Privileges(a.Strings("privileges")...), hmsgrant.Privileges(b.Strings("privileges")...))
		},
		check: func(config tfvalue.Object) finding.List {
			return statementOf(config).Check(nil, !config["table"].IsNull())
		},
		replaced: changedAmong("principal", "principal_type"),
		preview:  previewGrant,
		read:     readGrant,
		write: func(ctx context.Context, client *hmsgrant.Client, c accessChange) error {
			var prior hmsgrant.Rights
			if c.state != nil && !c.adopted {
				prior = grantRights(c.state)
			}
			if securedOf(c.state) == securedOf(c.plan) {
				return client.Adjust(ctx, securedOf(c.plan), prior, grantRights(c.plan))
			}
			if err := client.Adjust(ctx, securedOf(c.plan), nil, grantRights(c.plan)); err != nil {
				return err
			}
			return client.Adjust(ctx, securedOf(c.state), prior, nil)
		},
		remove: func(ctx context.Context, client *hmsgrant.Client, state tfvalue.Object) error {
			return client.Adjust(ctx, securedOf(state), grantRights(state), nil)
		},
	}
}

func grantID(o tfvalue.Object) string {
	id := hmsgrant.PrincipalID(principalOf(o)) + "/" + securedOf(o).String()
	if columns := access.FoldedSet(o.Strings("columns")); len(columns) > 0 {
		id += "(" + strings.Join(columns, ",") + ")"
	}
	return id
}

func parseGrantID(id string) (tfvalue.Values, error) {
	rest, columns := id, []string{}
	if open := strings.LastIndex(id, "("); open >= 0 && strings.HasSuffix(id, ")") {
		rest, columns = id[:open], access.FoldedSet(strings.Split(id[open+1:len(id)-1], ","))
	}
	last := max(strings.LastIndex(rest, "/"), 0)
	principal, principalErr := hmsgrant.ParsePrincipalID(rest[:last])
	object, objectErr := parseSecured(strings.TrimSpace(strings.TrimPrefix(rest[last:], "/")))
	if principalErr != nil || objectErr != nil {
		return nil, fmt.Errorf("%q is not of the form principal_type/principal/database.table, such as role/analyst/shop.orders", id)
	}
	return merged(principalValues(principal), securedValues(object), tfvalue.Values{"columns": columns}), nil
}

// readGrant narrows the declared statement to what is held. On import it takes all that the principal holds there.
func readGrant(ctx context.Context, client *hmsgrant.Client, state tfvalue.Object) (tfvalue.Values, error) {
	declared := statementOf(state)
	held, err := client.HeldAt(ctx, securedOf(state), declared.Columns)
	if err != nil {
		return nil, err
	}
	if state["privileges"].IsNull() {
		declared.GrantOption = true
		for right := range held {
			if right.Principal == declared.Principal {
				declared.Privileges = append(declared.Privileges, right.Privilege)
			}
		}
	}
	found, some := declared.Within(held)
	if !some {
		return nil, fmt.Errorf("a grant to %s on %s was %w", declared.Principal, securedOf(state), driver.ErrNotFound)
	}
	return statementValues(found), nil
}

func previewGrant(ctx context.Context, client *hmsgrant.Client, c accessChange) {
	if c.adopted && c.plan.KnownAt("privileges") && c.plan.KnownAt("columns") && principalOf(c.state) == principalOf(c.plan) {
		dropped := grantRights(c.state)
		if securedOf(c.state) == securedOf(c.plan) {
			dropped = dropped.Beyond(grantRights(c.plan))
		}
		c.warnOfLettingGo(securedOf(c.state).String(), dropped.Lines())
	}
	if client != nil && c.namesNewObject() {
		_, err := client.HeldAt(ctx, securedOf(c.plan), nil)
		c.warnIfMissing(err)
	}
}

func (c accessChange) namesNewObject() bool {
	return c.plan.KnownAt("database") && c.plan.KnownAt("table") && securedOf(c.state) != securedOf(c.plan)
}

func (c accessChange) warnIfMissing(err error) {
	if errors.Is(err, driver.ErrNotFound) {
		c.diags.AddWarning(securedOf(c.plan).String()+" does not exist yet", "Granting on it works only if this run creates it first.")
	}
}
