package settings

import (
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"

	"terraform-provider-metastore/internal/config/storageconfig"
	"terraform-provider-metastore/internal/model/filesystem"
	"terraform-provider-metastore/internal/provider/attribute"
	"terraform-provider-metastore/internal/storage/filestore"
)

func storageBlocks() map[string]schema.Block {
	endpoint := attribute.Checked(storageconfig.CheckEndpoint)
	return map[string]schema.Block{"s3": schema.SingleNestedBlock{
		MarkdownDescription: "S3 or a compatible server, for the files of tables and undo records. Without keys or a profile, credentials " +
			"come from where the AWS CLI finds them.",
		Attributes: map[string]schema.Attribute{
			"region":        optionalText("The region to ask first. A bucket in another is found from there. Also `AWS_REGION`. Defaults to `us-east-1`."),
			"profile":       optionalText("A profile in the AWS configuration files. Also `AWS_PROFILE`."),
			"endpoint":      optionalText("The address of a server other than Amazon's, such as `https://minio:9000`. Also `AWS_ENDPOINT_URL_S3`.", endpoint),
			"path_style":    optionalSwitch("Put the bucket in the path rather than the host name. Defaults to `true` with an `endpoint`."),
			"access_key":    optionalSecret("An access key's id. Also `AWS_ACCESS_KEY_ID`."),
			"secret_key":    optionalSecret("The secret of `access_key`. Also `AWS_SECRET_ACCESS_KEY`."),
			"session_token": optionalSecret("The token of a temporary key. Also `AWS_SESSION_TOKEN`."),
			"delta_commits": optionalText("Set to `conditional` to say that every writer of your Delta tables on S3 commits with conditional "+
				"writes, or that none runs during an apply. Without it, an existing Delta table there is read but not changed, since "+
				"Spark's default writer can overwrite another's commit. Also `METASTORE_S3_DELTA_COMMITS`.",
				stringvalidator.OneOfCaseInsensitive(storageconfig.ConditionalCommits)),
		},
		Blocks: map[string]schema.Block{"assume_role": roleBlock()},
	}, "gcs": schema.SingleNestedBlock{
		MarkdownDescription: "Google Cloud Storage, for the files of tables and undo records. Without a token or a key, Application " +
			"Default Credentials log in.",
		Attributes: map[string]schema.Attribute{
			"credentials":  optionalSecret("A key or a workload identity configuration, as JSON or as a path. Also `GOOGLE_CREDENTIALS`."),
			"access_token": optionalSecret("An OAuth2 token, which is not renewed. Also `GOOGLE_OAUTH_ACCESS_TOKEN`."),
			"endpoint":     optionalText("The address of a server other than `https://storage.googleapis.com`. Also `METASTORE_GCS_ENDPOINT`.", endpoint),
		},
	}, "azure": schema.SingleNestedBlock{
		MarkdownDescription: "Azure Storage, for the files of tables and undo records. Without a key or a signature, " +
			"`DefaultAzureCredential` logs in.",
		Attributes: map[string]schema.Attribute{
			"account":           optionalText("The one storage account that this block is for. Defaults to `AZURE_STORAGE_ACCOUNT`, then to all."),
			"access_key":        optionalSecret("The account's key. Also `AZURE_STORAGE_KEY`."),
			"sas_token":         optionalSecret("A shared access signature. Also `AZURE_STORAGE_SAS_TOKEN`."),
			"connection_string": optionalSecret("A connection string with a key or a signature. Also `AZURE_STORAGE_CONNECTION_STRING`."),
			"endpoint": optionalText("The URL of the account's Blob service, if a location's host does not lead to it. Also `METASTORE_AZURE_ENDPOINT`.",
				endpoint),
		},
	}}
}

func newFiles(data *Data) *filestore.Files {
	settings := filestore.Settings{HDFS: data.Access.HDFS, Unusable: map[filesystem.Kind]error{
		filesystem.S3: checkKnown(data.Config, "s3"), filesystem.GCS: checkKnown(data.Config, "gcs"), filesystem.Azure: checkKnown(data.Config, "azure"),
	}}
	settings.S3, settings.GCS, settings.Azure = storageconfig.OfBlock(data.Config)
	return filestore.New(settings)
}
