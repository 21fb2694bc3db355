package connection

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/transport/kerberos"
)

// OfBlock reads the values of a provider block. A value that is absent, null or unknown is not set.
func OfBlock(values attrs.Object) Settings {
	b := Block(values)
	tls, krb, auth, waggle := b.Nested("tls"), b.Nested("kerberos"), b.Nested("auth"), b.Nested("waggle_dance")
	return Settings{
		URIs: b.Texts("uris"), User: b.Text("user"), Catalog: b.Text("catalog"), HiveSite: b.Text("hive_site"),
		Timeout: b.duration("timeout"), Framed: b.Flag("framed"), Compact: b.Flag("compact"),
		AllowCleartextLogins: b.Flag("allow_cleartext_logins"), UndoLocation: b.Text("undo_location"),
		TLS: TLS{
			Enabled: tls.enabled(), ServerName: tls.Text("server_name"), InsecureSkipVerify: tls.Flag("insecure_skip_verify"),
			CAFile: tls.Text("ca_file"), CertFile: tls.Text("cert_file"), KeyFile: tls.Text("key_file"),
			CAPEM: tls.Text("ca_pem"), CertPEM: tls.Text("cert_pem"), KeyPEM: tls.Text("key_pem"),
		},
		Kerberos: Kerberos{
			Enabled: krb.enabled(), ServicePrincipal: krb.Text("service_principal"), MinQOP: krb.Text("min_qop"),
			Credentials: kerberos.Credentials{
				Principal: krb.Text("principal"), Keytab: krb.Text("keytab"), KeytabBase64: krb.Text("keytab_base64"),
				Password: krb.Text("password"), Cache: krb.Text("cache"), Config: krb.Text("config"),
			},
		},
		Auth:        Auth{Password: auth.Text("password"), Token: auth.Text("token"), TokenFile: auth.Text("token_file")},
		WaggleDance: WaggleDance{URL: waggle.Text("url"), CAFile: waggle.Text("ca_file")},
		Glue:        glueOf(b.Nested("glue")),
		IcebergREST: icebergRESTOf(b.Nested("iceberg_rest")),
	}
}

func glueOf(b Block) Glue {
	return Glue{
		Enabled: b.enabled(), Region: b.Text("region"), Profile: b.Text("profile"),
		CatalogID: b.Text("catalog_id"), Endpoint: b.Text("endpoint"), Warehouse: b.Text("warehouse"), Role: b.Nested("assume_role").Role(),
	}
}

// Role reads an assume_role block.
func (b Block) Role() AWSRole {
	return AWSRole{
		ARN: b.Text("role_arn"), ExternalID: b.Text("external_id"), SessionName: b.Text("session_name"),
		Duration: b.duration("duration"), STSEndpoint: b.Text("sts_endpoint"),
	}
}

func icebergRESTOf(b Block) IcebergREST {
	settings := IcebergREST{
		Chosen: b != nil, URI: b.Text("uri"), Warehouse: b.Text("warehouse"), Prefix: b.Text("prefix"),
		Token: b.Text("token"), TokenFile: b.Text("token_file"),
		ClientID: b.Text("client_id"), ClientSecret: b.Text("client_secret"), Scope: b.Text("scope"), TokenURL: b.Text("token_url"),
		SigV4: b.Flag("sigv4"), SigningRegion: b.Text("signing_region"), SigningName: b.Text("signing_name"), Profile: b.Text("profile"),
	}
	headers := b.Nested("headers")
	for _, name := range slices.Sorted(maps.Keys(headers)) {
		if isSet(headers[name]) {
			settings.Headers = append(settings.Headers, name+"="+headers.Text(name))
		}
	}
	return settings
}

// Block has values as Terraform gives them to the provider, or as a file spells them. A file lacks the attributes that it
// does not set, and may have a number for a text, or "true" for true.
type Block map[string]any

func isSet(value any) bool { return value != nil && value != attrs.Unknown }

func textOf(value any) string {
	if !isSet(value) {
		return ""
	}
	return fmt.Sprint(value)
}

// Text is empty for a value that is not set.
func (b Block) Text(name string) string { return textOf(b[name]) }

// Texts is nil for a list that is not set.
func (b Block) Texts(name string) []string {
	if list, isList := b[name].([]any); isList {
		return attrs.Convert(list, textOf)
	}
	return nil
}

// Flag is nil for a value that is not set.
func (b Block) Flag(name string) *bool {
	if !isSet(b[name]) {
		return nil
	}
	return new(b.Text(name) == "true")
}

// duration is 0 for a text that the provider's validation refuses.
func (b Block) duration(name string) time.Duration {
	parsed, _ := time.ParseDuration(b.Text(name))
	return parsed
}

// Nested is nil for an absent block.
func (b Block) Nested(name string) Block {
	inner, _ := b[name].(attrs.Object)
	return Block(inner)
}

// enabled is nil for an absent block, which leaves the choice to the environment and hive_site.
func (b Block) enabled() *bool {
	if enabled := b.Flag("enabled"); enabled != nil || b == nil {
		return enabled
	}
	return new(true)
}
