package settings

import (
	"sync"

	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"terraform-provider-metastore/internal/access/hmsgrant"
	"terraform-provider-metastore/internal/access/ranger"
	"terraform-provider-metastore/internal/access/rangermask"
	"terraform-provider-metastore/internal/access/sentry"
	"terraform-provider-metastore/internal/config/accessconfig"
	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/provider/attribute"
	"terraform-provider-metastore/internal/storage/hdfscache"
	"terraform-provider-metastore/internal/transport/hadooprpc"
	"terraform-provider-metastore/internal/transport/webhdfs"
)

// accessClients are the clients of the policy systems, which open on first use.
type accessClients struct {
	Grants func() (*hmsgrant.Client, error)
	Ranger func() (*ranger.Client, error)
	Sentry func() (*sentry.Client, error)
	HDFS   func() (*webhdfs.Client, error)
	Cache  func() (*hdfscache.Client, error)
	Masks  *rangermask.Keeper
}

func newAccessClients(data *Data) accessClients {
	rangerAdmin, sentryService, nameNodes := accessconfig.OfBlock(data.Config)
	return accessClients{
		Grants: openAfter(data.Catalog, hmsgrant.New),
		Ranger: openWith(data.loginFor("ranger"), ranger.Open, rangerAdmin),
		Sentry: openWith(data.loginFor("sentry"), sentry.Open, sentryService),
		HDFS:   openAfter(data.loginFor("hdfs"), nameNodes.Client),
		Cache:  openWith(data.loginFor("hdfs"), hdfscache.Open, nameNodes),
	}
}

func openWith[Own, Base, Client any](base func() (Base, error), open func(Own, Base) (*Client, error), own Own) func() (*Client, error) {
	return openAfter(base, func(from Base) (*Client, error) { return open(own, from) })
}

func openAfter[Base, Client any](base func() (Base, error), open func(Base) (*Client, error)) func() (*Client, error) {
	return sync.OnceValues(func() (*Client, error) {
		from, err := base()
		if err != nil {
			return nil, err
		}
		return open(from)
	})
}

func accessBlocks() map[string]schema.Block {
	text := func(description, variable string, validators ...validator.String) schema.StringAttribute {
		return schema.StringAttribute{Optional: true, Validators: validators, MarkdownDescription: description + " Also `" + variable + "`."}
	}
	addresses := func(description, variable string, check attribute.Checked) schema.Attribute {
		return schema.ListAttribute{
			Optional: true, ElementType: types.StringType, Validators: []validator.List{listvalidator.ValueStringsAre(check)},
			MarkdownDescription: description + " Also `" + variable + "`, comma-separated.",
		}
	}
	kerberos := func(prefix, service, unless string) map[string]schema.Attribute {
		return map[string]schema.Attribute{
			"kerberos": optionalSwitch("Log in with the credentials of the `kerberos` block. Defaults to `true` if `service_principal` is set, " +
				"or if the metastore uses Kerberos" + unless + ". Also `" + prefix + "_KERBEROS`."),
			"service_principal": text("The server's Kerberos principal. Defaults to `"+service+"/_HOST`.", prefix+"_SERVICE_PRINCIPAL"),
		}
	}
	const caFile = "A PEM file with the certificate authorities to trust for HTTPS, instead of the system's."
	password := text("The password of `username`.", "METASTORE_RANGER_PASSWORD")
	password.Sensitive = true

	return map[string]schema.Block{
		"ranger": schema.SingleNestedBlock{
			MarkdownDescription: "Apache Ranger Admin, for the `metastore_ranger_*` resources and for mask policies. A provider block that writes tagged " +
				"columns, or views on them, needs it to store their masks first.",
			Attributes: attrs.Merged(kerberos("METASTORE_RANGER", "HTTP", " and there is no `username`"), map[string]schema.Attribute{
				"url":      text("The address of the web interface, such as `https://ranger:6182`.", accessconfig.RangerURLVariable, attribute.Checked(checkRangerURL)),
				"username": text("The user to log in as.", "METASTORE_RANGER_USERNAME"),
				"password": password,
				"ca_file":  text(caFile, "METASTORE_RANGER_CA_FILE"),
				"create_principals": optionalSwitch("Have Ranger create the users, groups and roles that a policy or role names and that it lacks. " +
					"Defaults to `false`, which catches a misspelt name."),
			}),
		},
		"sentry": schema.SingleNestedBlock{
			MarkdownDescription: "Apache Sentry, for `metastore_sentry_role`.",
			Attributes: attrs.Merged(kerberos("METASTORE_SENTRY", "sentry", ""), map[string]schema.Attribute{
				"uris": addresses("The servers, such as `thrift://sentry:8038`, tried in order.", accessconfig.SentryURIsVariable, connection.CheckURI),
				"user": text("The user whose groups Sentry checks against `sentry.service.admin.group`. Defaults to the provider's `user`.", "METASTORE_SENTRY_USER"),
			}),
		},
		"hdfs": schema.SingleNestedBlock{
			MarkdownDescription: "WebHDFS, for the files of tables and undo records, and for `metastore_path_acl`.",
			Attributes: attrs.Merged(kerberos("METASTORE_HDFS", "HTTP", ""), map[string]schema.Attribute{
				"urls": addresses("The web addresses of one file system's NameNodes, such as `http://nn1:9870`.", accessconfig.HDFSURLsVariable, checkNameNodeURL),
				"rpc_addresses": addresses("The RPC addresses of the same NameNodes, such as `nn1:8020`, for cache pools and directives.",
					accessconfig.HDFSRPCVariable, attribute.ParsedBy(hadooprpc.ParseAddress)),
				"rpc_principal": text("The NameNodes' Kerberos principal for RPC, such as `nn/_HOST`. Defaults to the service that they name, "+
					"on `_HOST`.", "METASTORE_HDFS_RPC_PRINCIPAL"),
				"nameservice": text("The name of this file system in `hdfs://` locations, if that is not the host of a NameNode. "+
					"A location with any other name is refused.", "METASTORE_HDFS_NAMESERVICE"),
				"user":    text("The user to act as without Kerberos. Defaults to the provider's `user`.", "METASTORE_HDFS_USER"),
				"ca_file": text(caFile, "METASTORE_HDFS_CA_FILE"),
			}),
		},
	}
}

func checkRangerURL(url string) error {
	_, err := ranger.New(accessconfig.Ranger{URL: url})
	return err
}

func checkNameNodeURL(url string) error {
	_, err := webhdfs.New(webhdfs.Config{URLs: []string{url}})
	return err
}
