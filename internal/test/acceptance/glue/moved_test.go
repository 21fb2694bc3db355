package glue_test

import (
	"context"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	harness "github.com/hashicorp/terraform-plugin-testing/helper/resource"

	metastore "terraform-provider-metastore/internal/provider"
	. "terraform-provider-metastore/internal/test/acctest"
	"terraform-provider-metastore/internal/test/gluetest"
	"terraform-provider-metastore/internal/test/testenv"
)

// awsStandIn has the AWS provider's two types. They only keep, under the same names, the attributes that a move reads.
type awsStandIn struct{}

func (awsStandIn) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName = "aws"
}
func (awsStandIn) Schema(context.Context, provider.SchemaRequest, *provider.SchemaResponse) {}
func (awsStandIn) Configure(context.Context, provider.ConfigureRequest, *provider.ConfigureResponse) {
}
func (awsStandIn) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (awsStandIn) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		func() resource.Resource { return awsType{"aws_glue_catalog_database", []string{"catalog_id", "name"}} },
		func() resource.Resource {
			return awsType{"aws_glue_catalog_table", []string{"catalog_id", "database_name", "name"}}
		},
	}
}

type awsType struct {
	name       string
	attributes []string
}

func (a awsType) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = a.name
}

func (a awsType) Schema(_ context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema.Attributes = map[string]schema.Attribute{}
	for _, name := range a.attributes {
		resp.Schema.Attributes[name] = schema.StringAttribute{Required: true}
	}
}

func (awsType) Create(_ context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = req.Plan.Raw
}
func (awsType) Read(context.Context, resource.ReadRequest, *resource.ReadResponse)       {}
func (awsType) Update(context.Context, resource.UpdateRequest, *resource.UpdateResponse) {}
func (awsType) Delete(context.Context, resource.DeleteRequest, *resource.DeleteResponse) {}

const declaredInAWS = `
resource "aws_glue_catalog_database" "shop" {
  catalog_id = "123456789012"
  name       = "$db"
}
resource "aws_glue_catalog_table" "all" {
  for_each      = toset(["orders", "recent"])
  catalog_id    = "123456789012"
  database_name = "$db"
  name          = each.key
}`

const movedHere = `
moved {
  from = aws_glue_catalog_database.shop
  to   = metastore_database.shop
}
moved {
  from = aws_glue_catalog_table.all["orders"]
  to   = metastore_table.orders
}
moved {
  from = aws_glue_catalog_table.all["recent"]
  to   = metastore_view.recent
}
resource "metastore_database" "shop" {
  name    = "$db"
  comment = "The shop"
}
resource "metastore_table" "orders" {
  database       = metastore_database.shop.name
  name           = "orders"
  location       = "s3://lake/orders/"
  format         = "parquet"
  columns        = [{ name = "id", type = "bigint" }]
  partition_keys = [{ name = "dt", type = "string" }]
  properties     = { classification = "parquet" }
}
resource "metastore_view" "recent" {
  database   = metastore_database.shop.name
  name       = "recent"
  sql        = "SELECT id FROM orders"
  columns    = [{ name = "id", type = "bigint" }]
  depends_on = [metastore_table.orders]
}`

func TestMovingFromTheAWSProviderWritesNothing(t *testing.T) {
	t.Parallel()
	a := newAccount(t)
	const parquet, id = "org.apache.hadoop.hive.ql.io.parquet.", `"Columns": [{"Name": "id", "Type": "bigint"}]`
	gluetest.Moto(t, "CreateDatabase", `{"DatabaseInput": {"Name": %q, "Description": "The shop"}}`, a.db)
	gluetest.Moto(t, "CreateTable", `{"DatabaseName": %q, "TableInput": {"Name": "orders", "TableType": "EXTERNAL_TABLE", "Description": "Theirs",
		"Parameters": {"classification": "parquet", "undeclared": "stays"}, "PartitionKeys": [{"Name": "dt", "Type": "string"}],
		"StorageDescriptor": {%s, "Location": "s3://lake/orders/", "InputFormat": "%[3]sMapredParquetInputFormat",
		"OutputFormat": "%[3]sMapredParquetOutputFormat", "SerdeInfo": {"SerializationLibrary": "%[3]sserde.ParquetHiveSerDe"}}}}`, a.db, id, parquet)
	gluetest.Moto(t, "CreateTable", `{"DatabaseName": %q, "TableInput": {"Name": "recent", "TableType": "VIRTUAL_VIEW",
		"ViewOriginalText": "SELECT id FROM orders", "StorageDescriptor": {%s}}}`, a.db, id)

	testenv.UseCLI(t)
	harness.Test(t, harness.TestCase{
		ProtoV6ProviderFactories: map[string]func() (tfprotov6.ProviderServer, error){
			"metastore": providerserver.NewProtocol6WithError(metastore.New("test")()), "aws": providerserver.NewProtocol6WithError(awsStandIn{}),
		},
		Steps: []harness.TestStep{{
			Config: a.config(declaredInAWS),
		}, {
			Config:      strings.Replace(a.config(movedHere), "123456789012", "210987654321", 1),
			ExpectError: Says("is in the Glue catalog 123456789012"),
		}, {
			Config: a.config(movedHere),
			Check: Then(func() {
				a.has("the calls that are no reads", len(a.Calls(""))-len(a.Calls("Get")), 0)
			}),
		}, {
			Config: a.config(strings.Replace(movedHere, `= "parquet" }`, `= "parquet", tier = "gold" }`, 1)),
			Check: Then(func() {
				a.has("the parameters", a.table("orders")["Parameters"], map[string]any{"classification": "parquet", "undeclared": "stays", "tier": "gold"})
				a.has("the description", a.table("orders")["Description"], "Theirs")
			}),
		}},
	})
}
