package provider

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"terraform-provider-metastore/internal/access/hmsgrant"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/provider/diagnose"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

func blockRights(blocks []tfvalue.Object) hmsgrant.Rights {
	return hmsgrant.RightsOf(convertAll(blocks, statementOf)...)
}

func objectRights(o tfvalue.Object) hmsgrant.Rights { return blockRights(o.Objects("grant")) }

func newObjectGrantsResource() resource.Resource {
	return &accessResource[hmsgrant.Client]{
		noun: "object_grants",
		schema: schema.Schema{
			MarkdownDescription: "Every grant on one database, or on one table or view and its columns, under SQL-standard authorization. " +
				"It is authoritative: a grant that it does not list is revoked, from the first apply on, and the plan warns of each. " +
				"Destroying it revokes the listed grants. Do not use `metastore_grant` on the same object.",
			Attributes: merged(securedAttributes(), map[string]schema.Attribute{"id": importIDAttribute("`database.table`, or `database`")}),
			Blocks: map[string]schema.Block{
				"grant": repeatedBlock("Privileges of one principal. The order of the blocks means nothing, and with none, nobody has a grant.", statementAttributes("")),
			},
		},
		client: grantClient,
		naming: []string{"database", "table"},
		id:     func(o tfvalue.Object) string { return securedOf(o).String() },
		parseID: func(id string) (tfvalue.Values, error) {
			object, err := parseSecured(id)
			return securedValues(object), err
		},
		same: func(a, b tfvalue.Object) bool {
			return securedOf(a) == securedOf(b) && maps.Equal(objectRights(a), objectRights(b))
		},
		check: func(config tfvalue.Object) (problems finding.List) {
			for i, block := range config.Objects("grant") {
				problems = append(problems, statementOf(block).Check(finding.Path{"grant", i}, !config["table"].IsNull())...)
			}
			return problems
		},
		preview: previewObjectGrants,
		read: func(ctx context.Context, client *hmsgrant.Client, state tfvalue.Object) (tfvalue.Values, error) {
			rows, err := client.Rows(ctx, securedOf(state))
			held := hmsgrant.Held(rows)
			// Blocks that still hold keep their place and spelling, so that drift shows as the blocks after them.
			kept := slices.DeleteFunc(state.Objects("grant"), func(block tfvalue.Object) bool { return len(grantRights(block).Beyond(held)) > 0 })
			others := convertAll(held.Beyond(blockRights(kept)).Statements(), statementValues)
			return tfvalue.Values{"grant": append(convertAll(kept, blockValues), others...)}, err
		},
		write: func(ctx context.Context, client *hmsgrant.Client, c accessChange) error {
			if securedOf(c.state) == securedOf(c.plan) {
				return client.Replace(ctx, securedOf(c.plan), objectRights(c.state), objectRights(c.plan))
			}
			if err := client.Replace(ctx, securedOf(c.plan), nil, objectRights(c.plan)); err != nil {
				return err
			}
			return client.Adjust(ctx, securedOf(c.state), objectRights(c.state), nil)
		},
		remove: func(ctx context.Context, client *hmsgrant.Client, state tfvalue.Object) error {
			return client.Adjust(ctx, securedOf(state), objectRights(state), nil)
		},
	}
}

// previewObjectGrants lists the revocations, which a first plan has no diff for, and which a list's diff can obscure.
func previewObjectGrants(ctx context.Context, client *hmsgrant.Client, c accessChange) {
	const unlisted = "The apply revokes every grant on the object that this resource does not list. "
	held, object := objectRights(c.state), securedOf(c.plan).String()
	switch {
	case !c.plan.KnownAt("database") || !c.plan.KnownAt("table") || client == nil:
		c.diags.AddWarning("Revocations cannot be listed yet", unlisted+"Which those are is known only during the apply.")
		return
	case c.namesNewObject():
		rows, err := client.Rows(ctx, securedOf(c.plan))
		if c.warnIfMissing(err); !errors.Is(err, driver.ErrNotFound) && diagnose.Error(c.diags, "Cannot list the grants on "+object, err) {
			return
		}
		held = hmsgrant.Held(rows)
	}
	introduction := unlisted + "These go, or lose their grant option:"
	if !c.plan.KnownAt("grant") {
		introduction = unlisted + "Some of its values are not known yet, so any of these may go:"
	}
	c.warnOfLines("Grants on "+object+" will be revoked", introduction, held.Beyond(objectRights(c.plan)).Lines())
}
