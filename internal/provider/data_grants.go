package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"

	"terraform-provider-metastore/internal/access/hmsgrant"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

func grantRowsOutput(description string) schema.Attribute {
	return outputObjects(description, merged(accessOutputs(principalAttributes(""), nil), map[string]schema.Attribute{
		"database":          outputString("The database."),
		"table":             outputString("The table or view, or null for a grant on the database."),
		"column":            outputString("The column, or null for a grant on the whole object."),
		"privilege":         outputString("The privilege as it is stored. Hive writes upper case, and Trino lower case."),
		"with_grant_option": outputBool("Whether the principal may grant it to others."),
		"grantor":           outputString("Who granted it."),
	}))
}

func grantRowValues(rows []meta.Grant) []tfvalue.Values {
	slices.SortFunc(rows, func(a, b meta.Grant) int { return cmp.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return convertAll(rows, func(row meta.Grant) tfvalue.Values {
		return merged(principalValues(row.Principal), securedValues(row.Object), tfvalue.Values{
			"column": tfvalue.NonEmpty(row.Column), "privilege": row.Privilege, "with_grant_option": row.GrantOption, "grantor": row.Grantor.Name,
		})
	})
}

func newRoleDataSource() datasource.DataSource {
	return accessDataSource("role", "Reads a role of SQL-standard authorization, with its members and privileges. A missing role is an error.",
		map[string]schema.Attribute{
			"name":    inputString("The role's name.", checked(hmsgrant.CheckName)),
			"members": outputObjects("The direct members.", accessOutputs(roleMemberAttributes(), nil)),
			"grants":  grantRowsOutput("The privileges granted to the role itself."),
		},
		grantClient, func(ctx context.Context, client *hmsgrant.Client, config tfvalue.Object) (tfvalue.Values, error) {
			if err := client.CheckRole(ctx, roleNameOf(config)); err != nil {
				return nil, err
			}
			members, membersErr := client.Members(ctx, roleNameOf(config))
			rows, rowsErr := client.RowsOf(ctx, hmsgrant.NewPrincipal("role", config.Text("name")))
			return tfvalue.Values{"members": convertAll(members, roleMemberValues), "grants": grantRowValues(rows)}, errors.Join(membersErr, rowsErr)
		})
}

func newRolesDataSource() datasource.DataSource {
	return accessNamesDataSource("roles", "Lists the roles of SQL-standard authorization that match a pattern, `admin` and `public` among them.", nil,
		grantClient, func(ctx context.Context, client *hmsgrant.Client, _ tfvalue.Object) ([]string, error) {
			names, err := client.Roles(ctx)
			return convertAll(names, hmsgrant.RoleText), err
		})
}

func newGrantsDataSource() datasource.DataSource {
	with := func(other string) path.Expression { return path.MatchRoot(other) }
	return accessDataSource("grants", "Lists stored grants of SQL-standard authorization: those on one object, those of one principal, or all.",
		map[string]schema.Attribute{
			"database": optionalInput("List only the grants on this database, or on its `table`. A missing object is an error.", checked(meta.CheckDatabaseName)),
			"table":    optionalInput("List only the grants on this table or view and its columns.", checked(meta.CheckObjectName), stringvalidator.AlsoRequires(with("database"))),
			"principal": optionalInput("List only the grants made directly to this principal.", checked(hmsgrant.CheckName),
				stringvalidator.AlsoRequires(with("principal_type"))),
			"principal_type": optionalInput("`user`, `role` or `group`.", checked(hmsgrant.CheckType), stringvalidator.AlsoRequires(with("principal"))),
			"grants":         grantRowsOutput("The grants, one for each privilege and grantor."),
		},
		grantClient, func(ctx context.Context, client *hmsgrant.Client, config tfvalue.Object) (tfvalue.Values, error) {
			principal := principalOf(config)
			if config.Text("database") == "" {
				rows, err := client.RowsOf(ctx, principal)
				return tfvalue.Values{"grants": grantRowValues(rows)}, err
			}
			rows, err := client.Rows(ctx, securedOf(config))
			rows = slices.DeleteFunc(rows, func(row meta.Grant) bool { return principal.Name != "" && row.Principal != principal })
			return tfvalue.Values{"grants": grantRowValues(rows)}, err
		})
}
