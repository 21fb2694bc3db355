package settings

import (
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"terraform-provider-metastore/internal/filestore"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/provider/attribute"
)

func storageBlocks() map[string]schema.Block {
	text := func(description string, validators ...validator.String) schema.Attribute {
		return schema.StringAttribute{Optional: true, Validators: validators, MarkdownDescription: description}
	}
	secret := func(description string) schema.Attribute {
		return schema.StringAttribute{Optional: true, Sensitive: true, MarkdownDescription: description}
	}
	return map[string]schema.Block{"s3": schema.SingleNestedBlock{
		MarkdownDescription: "S3 or a compatible server, for the metadata files of Iceberg tables. Without keys or a profile, credentials " +
			"come from where the AWS CLI finds them.",
		Attributes: map[string]schema.Attribute{
			"region":   text("The bucket's region. Also `AWS_REGION`. With an `endpoint` it defaults to `us-east-1`."),
			"profile":  text("A profile in the AWS configuration files. Also `AWS_PROFILE`."),
			"endpoint": text("The address of a server other than Amazon's, such as `https://minio:9000`. Also `AWS_ENDPOINT_URL_S3`.", attribute.Checked(filestore.CheckEndpoint)),
			"path_style": schema.BoolAttribute{
				Optional: true, MarkdownDescription: "Put the bucket in the path rather than the host name. Defaults to `true` with an `endpoint`.",
			},
			"access_key":    secret("An access key's id. Also `AWS_ACCESS_KEY_ID`."),
			"secret_key":    secret("The secret of `access_key`. Also `AWS_SECRET_ACCESS_KEY`."),
			"session_token": secret("The token of a temporary key. Also `AWS_SESSION_TOKEN`."),
		},
	}}
}

func newFiles(config attrs.Object) *filestore.Files {
	block := config.Nested("s3")
	return filestore.New(filestore.S3{
		Region: block.Text("region"), Profile: block.Text("profile"), Endpoint: block.Text("endpoint"), PathStyle: block.Bool("path_style"),
		AccessKey: block.Text("access_key"), SecretKey: block.Text("secret_key"), SessionToken: block.Text("session_token"),
	})
}
