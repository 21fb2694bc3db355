package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

const (
	connectorSecrets        = "secret_properties_wo"
	connectorSecretsVersion = "secret_properties_wo_version"
)

type connectorKind struct{}

var (
	_ objectKind[meta.DataConnector] = connectorKind{}
	_ planGuard[meta.DataConnector]  = connectorKind{}
)

func newDataConnectorResource() resource.Resource {
	return &objectResource[meta.DataConnector]{kind: connectorKind{}}
}

func newDataConnectorDataSource() datasource.DataSource {
	source := objectDataSource[meta.DataConnector](connectorKind{}, nil, nil).(*dataSource) // Every data source is one.
	delete(source.attributes, connectorSecrets)
	delete(source.attributes, connectorSecretsVersion)
	source.attributes["properties"] = outputMap("All parameters but those whose key ends in `password`, `secret` or `token`.")
	return source
}

func newDataConnectorsDataSource() datasource.DataSource {
	return namesDataSource("data_connectors", false, func(client *catalog.Client, ctx context.Context, _ string) ([]string, error) {
		return client.DataConnectorNames(ctx)
	})
}

func (connectorKind) noun() string { return "data_connector" }

func (connectorKind) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A data connector, on Hive 4: an outside database that Hive's remote databases read, or one of Impala's data " +
			"sources. Connectors belong to no catalog. Destroying one does not check whether a database or table uses it.",
		Attributes: map[string]schema.Attribute{
			"id": schema.StringAttribute{Computed: true, MarkdownDescription: "The name, in lower case."},
			"name": requiredString("The connector's name, in any letter case. Changing it replaces the connector, which needs `force_destroy`.",
				checked(meta.CheckDatabaseName)),
			"type": requiredString("The kind of source, such as `mysql`, `postgres` or `impalaDataSource`. Changing it replaces the connector, "+
				"which needs `force_destroy`.", notEmpty),
			"url":     requiredString("The source's JDBC URL, or for Impala the location of its jar.", notEmpty),
			"comment": optionalString("A description, which Impala requires. The metastore cannot clear it, so if omitted it is left as the server has it."),
			"owner":   ownerAttribute(),
			"owner_type": optionalString("Whether the owner is a `user`, `role` or `group`. If omitted, it is `user` for a new connector.",
				stringvalidator.OneOfCaseInsensitive(meta.PrincipalTypes...)),
			"properties": optionalMap("Parameters, by key. Only the declared keys are managed: one that is removed here is deleted, " +
				"and all others are left alone. A key that ends in `password`, `secret` or `token` belongs in `secret_properties_wo`."),
			connectorSecrets: schema.MapAttribute{
				Optional: true, Sensitive: true, WriteOnly: true, ElementType: types.StringType,
				Validators: []validator.Map{mapvalidator.AlsoRequires(path.MatchRoot(connectorSecretsVersion))},
				MarkdownDescription: "Parameters such as `hive.sql.dbcp.password` that never reach a plan or state. They are written at " +
					"creation and when `secret_properties_wo_version` changes, and a key that is removed here stays on the server. The " +
					"metastore shows them to anyone who may read the connector. Needs Terraform or OpenTofu 1.11.",
			},
			connectorSecretsVersion: schema.Int64Attribute{
				Optional: true, Validators: []validator.Int64{int64validator.AtLeast(1)},
				MarkdownDescription: "Raise it to write `secret_properties_wo` again.",
			},
			"force_destroy": setting(false, "Allow replacing the connector when its name or type changes. It must be applied before that change."),
		},
	}
}

func (connectorKind) serverChosen() map[string][]string {
	return map[string][]string{"owner": nil, "owner_type": nil}
}

func connectorSpec(values tfvalue.Object) meta.DataConnectorSpec {
	return meta.DataConnectorSpec{
		Name: values.Text("name"), Type: values.Text("type"), URL: values.String("url"), Comment: values.String("comment"),
		Owner: values.String("owner"), OwnerType: values.String("owner_type"), Properties: values.Map("properties"), Secrets: values.Map(connectorSecrets),
	}
}

// fields leaves out the secrets, which state cannot compare.
func (connectorKind) fields(values tfvalue.Object) meta.Fields[meta.DataConnector] {
	spec := connectorSpec(values)
	spec.Secrets = nil
	return spec.Fields()
}

func (connectorKind) problems(config tfvalue.Object) finding.List {
	return connectorSpec(config).Problems()
}

func (connectorKind) values(d *meta.DataConnector) tfvalue.Values {
	return tfvalue.Values{
		"name": d.Name, "type": d.Type, "url": d.URL, "comment": d.Comment, "properties": filled(d.Spec().Properties),
		"owner": tfvalue.NonEmpty(d.Owner), "owner_type": tfvalue.NonEmpty(d.OwnerType),
	}
}

func (connectorKind) actual(d *meta.DataConnector) meta.Fields[meta.DataConnector] {
	return d.Spec().Fields()
}

func (connectorKind) created(d *meta.DataConnector) int64 { return d.CreateTime }

func (connectorKind) exists(ctx context.Context, client *catalog.Client, name meta.Name) (bool, error) {
	return driver.Exists(client.DataConnector(ctx, name.Database))
}

func (connectorKind) read(ctx context.Context, client *catalog.Client, name meta.Name, _ tfvalue.Object) (*meta.DataConnector, error) {
	return client.DataConnector(ctx, name.Database)
}

func (connectorKind) create(ctx context.Context, client *catalog.Client, config tfvalue.Object) (*meta.DataConnector, error) {
	return client.CreateDataConnector(ctx, connectorSpec(config))
}

func (connectorKind) update(ctx context.Context, client *catalog.Client, change plannedChange[meta.DataConnector]) (*meta.DataConnector, error) {
	if change.config.Int(connectorSecretsVersion) != change.state.Int(connectorSecretsVersion) {
		change.edit.Changes = append(change.edit.Changes, connectorSpec(change.config).SecretFields()...)
	}
	return client.UpdateDataConnector(ctx, nameOf(change.state).Database, change.edit)
}

func (connectorKind) drop(ctx context.Context, client *catalog.Client, state tfvalue.Object, memory meta.PrivateState) error {
	return client.DropDataConnector(ctx, nameOf(state).Database, memory)
}

func (connectorKind) guard(ctx context.Context, client *catalog.Client, change plannedChange[meta.DataConnector], diags *diag.Diagnostics) path.Paths {
	if change.state == nil && client != nil {
		addGuard(diags, "Cannot create data connector "+nameOf(change.config).Database, client.CheckHasDataConnectors(ctx))
	}
	return replaceIfAllowed(change, diags, "data connector", "name", "type")
}
