// Package storageconfig has the settings of the object stores. Those of HDFS are in accessconfig, since its ACLs share them.
package storageconfig

import (
	"errors"
	"strings"

	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/transport/httpclient"
)

// S3 says how to reach S3. What it leaves out comes from the AWS SDK's own environment variables and files.
type S3 struct {
	Region   string
	Profile  string
	Endpoint string
	// PathStyle defaults to whether an endpoint is set, here or in the environment.
	PathStyle *bool

	AccessKey, SecretKey, SessionToken string
	// Role is assumed with the credentials above.
	Role connection.AWSRole

	// DeltaCommits is ConditionalCommits if no writer of Delta tables can overwrite a commit. It defaults to DeltaCommitsVariable.
	DeltaCommits string
}

// The one value of S3.DeltaCommits, and its environment variable.
const (
	ConditionalCommits   = "conditional"
	DeltaCommitsVariable = "METASTORE_S3_DELTA_COMMITS"
)

// GCS says how to reach Google Cloud Storage. Without a token or a key, Application Default Credentials log in.
type GCS struct {
	Endpoint    string
	AccessToken string
	// Credentials is the JSON of a key, or the path of its file.
	Credentials string
}

// Azure says how to reach Azure Storage. Without a key or a signature, DefaultAzureCredential logs in.
type Azure struct {
	// Account is the one account that the other settings are for. If it is empty, they are for every account.
	Account string
	// Endpoint is the URL of the account's Blob service.
	Endpoint            string
	AccessKey, SASToken string
	ConnectionString    string
}

// OfBlock reads the values of a provider block, as connection.OfBlock does.
func OfBlock(values attrs.Object) (S3, GCS, Azure) {
	b := connection.Block(values)
	s, g, a := b.Nested("s3"), b.Nested("gcs"), b.Nested("azure")
	s3 := S3{
		Region: s.Text("region"), Profile: s.Text("profile"), Endpoint: s.Text("endpoint"), PathStyle: s.Flag("path_style"),
		AccessKey: s.Text("access_key"), SecretKey: s.Text("secret_key"), SessionToken: s.Text("session_token"),
		Role: s.Nested("assume_role").Role(), DeltaCommits: s.Text("delta_commits"),
	}
	azure := Azure{
		Account: a.Text("account"), Endpoint: a.Text("endpoint"),
		AccessKey: a.Text("access_key"), SASToken: a.Text("sas_token"), ConnectionString: a.Text("connection_string"),
	}
	return s3, GCS{Endpoint: g.Text("endpoint"), AccessToken: g.Text("access_token"), Credentials: g.Text("credentials")}, azure
}

// CheckEndpoint refuses what is not the address of a server.
func CheckEndpoint(text string) error {
	if address, ok := httpclient.ParseURL(text); !ok || address.RawQuery != "" || text != strings.TrimSpace(text) {
		return errors.New(`the endpoint must be an address such as "https://storage.internal:9000", without credentials`)
	}
	return nil
}
