package provider

import (
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-metastore/internal/connection"
	"terraform-provider-metastore/internal/tfvalue"
)

func connectionAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"uris": schema.ListAttribute{
			Optional: true, ElementType: types.StringType,
			MarkdownDescription: "The metastore's servers, such as `thrift://hms-1:9083`, tried in order. Defaults to `HIVE_METASTORE_URIS`, comma-separated.",
			Validators:          []validator.List{listvalidator.SizeAtLeast(1), listvalidator.ValueStringsAre(checked(connection.CheckURI))},
		},
		"user": schema.StringAttribute{
			Optional:            true,
			MarkdownDescription: "The user to act as, who also owns new objects. Defaults to `METASTORE_USER`, then `HADOOP_USER_NAME`, then the system's user.",
		},
		"timeout": schema.StringAttribute{
			Optional: true, Validators: []validator.String{checked(checkPositiveDuration)},
			MarkdownDescription: "The limit on each call, such as `30s`. Defaults to `METASTORE_TIMEOUT`, then `60s`.",
		},
	}
}

func connectionBlocks() map[string]schema.Block { return nil }

func connectionSettings(config tfvalue.Object) connection.Settings {
	return connection.Settings{URIs: config.Strings("uris"), User: config.Text("user"), Timeout: duration(config.Text("timeout"))}
}
