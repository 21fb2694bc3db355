package provider

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"terraform-provider-metastore/internal/access"
	"terraform-provider-metastore/internal/access/hdfs"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/provider/diagnose"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

var aclAttributes = []string{"acl", "default_acl"}

func newPathACLResource() resource.Resource { return pathACL() }

func newPathACLDataSource() datasource.DataSource {
	return pathACL().dataSource("Reads the owner, group, mode and ACLs of a path on HDFS. A missing path is an error.")
}

func pathACL() *accessResource[hdfs.Client] {
	const omitted = " If omitted, it is left as it is."
	const cleared = " It is the whole list, so `[]` removes all entries. Removing a declared list removes its entries; one that was never declared is left alone."
	return &accessResource[hdfs.Client]{
		noun: "path_acl",
		schema: schema.Schema{
			MarkdownDescription: "The owner, group, mode and ACLs of one directory on HDFS, such as a database's or a table's. Nothing is recursive. " +
				"Destroying it removes the declared ACL entries, and leaves the rest. It needs the provider's `hdfs` block.",
			Attributes: map[string]schema.Attribute{
				"id": importIDAttribute("the path"),
				"path": requiredString("An absolute path, or an `hdfs://` location such as a table's. It must exist. Changing it sets the new path and "+
					"then removes the entries from the old one.", checked(checkLocation)),
				"owner": optionalString("The owner. Only the superuser can change it."+omitted, notEmpty),
				"group": optionalString("The owning group."+omitted, notEmpty),
				"mode": optionalString("The octal mode, such as `750`, or `1770` with the sticky bit. The middle digit is the owning group's, "+
					"never the mask."+omitted, checked(checkMode)),
				"acl": unmanagedSet("The access ACL's named entries, such as `group:analysts:r-x`, and the mask if it takes something away." + cleared),
				"default_acl": unmanagedSet("The entries that new files and directories inherit, without the prefix `default:`. Those for the owner, " +
					"group and others (`user::rwx`, `group::r-x`, `other::---`) are copied from the mode unless they are listed." + cleared),
			},
		},
		client:    func(clients accessClients) (*hdfs.Client, error) { return clients.hdfs() },
		naming:    []string{"path"},
		id:        func(o tfvalue.Object) string { return locationOf(o).Path },
		parseID:   func(id string) (tfvalue.Values, error) { return tfvalue.Values{"path": id}, checkLocation(id) },
		same:      samePathACL,
		unmanaged: []string{"owner", "group", "mode", "acl", "default_acl"},
		check:     checkPathACL,
		preview:   previewPathACL,
		read:      readPathACL,
		write:     writePathACL,
		remove: func(ctx context.Context, client *hdfs.Client, state tfvalue.Object) error {
			return client.Withdraw(ctx, state.Text("path"), pathSpecOf(state))
		},
	}
}

func checkLocation(text string) error {
	_, err := hdfs.ParseLocation(text)
	return err
}

func checkMode(text string) error {
	_, err := hdfs.ParseMode(text)
	return err
}

func locationOf(o tfvalue.Object) hdfs.Location {
	location, _ := hdfs.ParseLocation(o.Text("path"))
	return location
}

// holdsACLEntries reports whether an attribute is an ACL that is not empty.
func holdsACLEntries(o tfvalue.Object, attribute string) bool {
	return slices.Contains(aclAttributes, attribute) && len(o.Strings(attribute)) > 0
}

// pathSpecOf reads values that validation has accepted, or that are unknown and so count as undeclared.
func pathSpecOf(o tfvalue.Object) hdfs.Spec {
	acl := func(attribute string) hdfs.ACL {
		entries := o.Strings(attribute)
		if entries == nil {
			return nil
		}
		parsed, _ := hdfs.ParseACL(entries)
		return parsed
	}
	spec := hdfs.Spec{Owner: o.Text("owner"), Group: o.Text("group"), Access: acl("acl"), Default: acl("default_acl")}
	if mode, err := hdfs.ParseMode(o.Text("mode")); err == nil {
		spec.Mode = &mode
	}
	return spec
}

func samePathACL(a, b tfvalue.Object) bool {
	x, y := locationOf(a), locationOf(b)
	return x.Path == y.Path && (x.Host == y.Host || x.Host == "" || y.Host == "") && pathSpecOf(a).Equal(pathSpecOf(b))
}

func checkPathACL(config tfvalue.Object) (problems finding.List) {
	for attribute, check := range map[string]func(hdfs.ACL) error{"acl": hdfs.CheckAccess, "default_acl": hdfs.CheckSize} {
		acl, err := hdfs.ParseACL(config.Strings(attribute))
		if err == nil {
			err = check(acl)
		}
		if err != nil {
			problems.Refuse(finding.Path{attribute}, "%s", diagnose.Sentence(err))
		}
		for _, entry := range acl.Masked() {
			problems.Warn(finding.Path{attribute}, "The mask takes away part of %q.", entry)
		}
	}
	return problems
}

// readPathACL keeps the text of what is met, because a mask or a default entry may be written out or left to be computed.
func readPathACL(ctx context.Context, client *hdfs.Client, state tfvalue.Object) (tfvalue.Values, error) {
	actual, err := client.Permissions(ctx, state.Text("path"))
	if err != nil {
		return nil, err
	}
	spec, unmet := actual.Spec(), pathSpecOf(state).Unmet(actual)
	values := tfvalue.Values{"owner": spec.Owner, "group": spec.Group, "mode": spec.Mode.String(), "acl": spec.Access.Entries(), "default_acl": spec.Default.Entries()}
	maps.DeleteFunc(values, func(attribute string, _ any) bool {
		return !state[attribute].IsNull() && !slices.Contains(unmet, attribute)
	})
	return values, nil
}

func writePathACL(ctx context.Context, client *hdfs.Client, c accessChange) error {
	prior, want := pathSpecOf(c.state), pathSpecOf(c.plan)
	if locationOf(c.state).Path != locationOf(c.plan).Path {
		if err := client.Apply(ctx, c.plan.Text("path"), hdfs.Spec{}, want); err != nil || c.state == nil || c.adopted {
			return err
		}
		return client.Withdraw(ctx, c.state.Text("path"), prior)
	}
	if want.Access == nil && !c.leaves("acl") {
		want.Access = hdfs.ACL{}
	}
	if want.Default == nil && !c.leaves("default_acl") {
		want.Default = hdfs.ACL{}
	}
	return client.Apply(ctx, c.plan.Text("path"), prior, want)
}

func previewPathACL(ctx context.Context, client *hdfs.Client, c accessChange) {
	if client == nil || !c.plan.KnownAt("path") {
		return
	}
	target, err := client.Path(c.plan.Text("path"))
	if err != nil {
		diagnose.Invalid(c.diags, path.Root("path"), err)
		return
	}
	moved := locationOf(c.state).Path != target
	for _, attribute := range aclAttributes {
		if c.adopted && (moved || c.leaves(attribute)) {
			c.warnOfLettingGo(locationOf(c.state).Path, c.state.Strings(attribute))
		}
	}
	if !moved {
		return
	}
	current, err := client.Permissions(ctx, target)
	if errors.Is(err, driver.ErrNotFound) {
		c.diags.AddWarning(target+" does not exist yet", "Setting its permissions works only if this run creates it first.")
	} else if !diagnose.Error(c.diags, "Cannot read the permissions of "+target, err) {
		c.warnOfLines("Permissions of "+target+" will be replaced", "The path has these now, and the apply changes or removes them:",
			access.Without(current.Lines(), pathSpecOf(c.plan).Applied(current).Lines()))
	}
}
