package provider

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	dataschema "github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"terraform-provider-metastore/internal/access"
	"terraform-provider-metastore/internal/access/ranger"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/provider/diagnose"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

func rangerClient(clients accessClients) (*ranger.Client, error) { return clients.ranger() }

func newRangerPolicyResource() resource.Resource { return rangerPolicy() }

func newRangerPolicyDataSource() datasource.DataSource {
	return rangerPolicy().dataSource("Reads a policy of a Hive service in Apache Ranger. A missing policy is an error.")
}

func newRangerPoliciesDataSource() datasource.DataSource {
	return accessNamesDataSource("ranger_policies", "Lists the policies of a Ranger service that match a pattern, of those that the user may administer.",
		map[string]dataschema.Attribute{
			"service": inputString("The name of the service."),
			"zone":    optionalInput("The security zone to list. If omitted, the policies outside all zones are listed."),
		},
		rangerClient, func(ctx context.Context, client *ranger.Client, config tfvalue.Object) ([]string, error) {
			policies, err := client.Policies(ctx, config.Text("service"), config.Text("zone"))
			return convertAll(policies, func(p ranger.Policy) string { return p.Name }), err
		})
}

func rangerPolicy() *accessResource[ranger.Client] {
	return &accessResource[ranger.Client]{
		noun:   "ranger_policy",
		schema: rangerPolicySchema(),
		client: rangerClient,
		naming: []string{"service", "zone", "name"},
		id:     func(o tfvalue.Object) string { return rangerPolicyOf(o).Address() },
		parseID: func(id string) (tfvalue.Values, error) {
			p, err := ranger.ParseAddress(id)
			return tfvalue.Values{"service": p.Service, "zone": p.Zone, "name": p.Name}, err
		},
		same: func(a, b tfvalue.Object) bool {
			x, y := rangerPolicyOf(a), rangerPolicyOf(b)
			return x.Address() == y.Address() && len(x.Diff(y)) == 0
		},
		unmanaged: []string{"description", "labels"},
		check:     checkRangerPolicy,
		replaced:  rangerPolicyReplaced,
		preview: func(_ context.Context, _ *ranger.Client, c accessChange) {
			if old := rangerPolicyOf(c.state); c.state != nil && old.Restricts() && len(rangerPolicyReplaced(c.state, c.plan)) > 0 {
				c.diags.AddWarning("Ranger policy "+old.Address()+" lapses while it is replaced", "Its deny rules, masks or row filters are not in "+
					"force between the destroy and the create. To avoid that, set create_before_destroy, and give the new policy another name.")
			}
		},
		read:  readRangerPolicy,
		write: writeRangerPolicy,
		remove: func(ctx context.Context, client *ranger.Client, state tfvalue.Object) error {
			return client.DeletePolicy(ctx, state.Int("policy_id"), state.Text("guid"))
		},
	}
}

func checkRangerPolicy(config tfvalue.Object) finding.List {
	blocks := config.Objects("resource")
	if len(blocks) == 0 {
		return nil
	}
	problems := rangerPolicyOf(config).Check()
	for i, block := range blocks {
		for _, name := range access.Without(access.FoldedSet(block.Strings("excludes")), rangerResourceOf(block).Excluded()) {
			problems.Refuse(finding.Path{"resource", i}, "excludes has %q. It takes the names of attributes that this block sets, such as \"columns\".", name)
		}
	}
	return problems
}

func rangerPolicyReplaced(state, plan tfvalue.Object) []string {
	changed := changedAmong("service", "zone")(state, plan)
	for _, block := range []string{"mask", "row_filter"} {
		if plan[block].IsKnown() && (len(state.Objects(block)) == 0) != (len(plan.Objects(block)) == 0) {
			changed = append(changed, block)
		}
	}
	return changed
}

func readRangerPolicy(ctx context.Context, client *ranger.Client, state tfvalue.Object) (tfvalue.Values, error) {
	p := rangerPolicyOf(state)
	var err error
	if p.ID == 0 {
		p, err = client.PolicyByName(ctx, p.Service, p.Zone, p.Name)
	} else {
		p, err = client.Policy(ctx, p.ID, p.GUID)
	}
	if err == nil {
		err = p.CheckManageable()
	}
	return rangerPolicyValues(p), err
}

func writeRangerPolicy(ctx context.Context, client *ranger.Client, c accessChange) error {
	if c.state == nil {
		created, err := client.CreatePolicy(ctx, rangerPolicyOf(c.plan))
		c.plan.Set("policy_id", created.ID)
		c.plan.Set("guid", created.GUID)
		return err
	}
	_, err := client.UpdatePolicy(ctx, rangerPolicyOf(c.state), rangerPolicyOf(c.plan), c.left("description", "labels")...)
	if overwrite, ok := errors.AsType[*ranger.OverwriteError](err); ok {
		c.diags.AddWarning("An edit to Ranger policy "+rangerPolicyOf(c.plan).Address()+" was overwritten", diagnose.Sentence(overwrite))
		return nil
	}
	return err
}
