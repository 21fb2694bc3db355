package cli

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/pflag"

	"terraform-provider-metastore/internal/access/hdfsacl"
	"terraform-provider-metastore/internal/access/ranger"
	"terraform-provider-metastore/internal/access/sentry"
	"terraform-provider-metastore/internal/access/sentrytoranger"
	"terraform-provider-metastore/internal/command/export"
	"terraform-provider-metastore/internal/config/accessconfig"
	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/storage/filestore"
	"terraform-provider-metastore/internal/storage/hdfscache"
)

// accessExport holds the flags that add grants and policies to an export.
type accessExport struct {
	grants, pathACLs, roles, sentryRoles bool
	databaseGrants, cache, withServices  bool
	insertAsUpdate                       bool
	rangerServices                       []string
	migrationService, sentryServer       string

	ranger accessconfig.Ranger
	sentry accessconfig.Sentry
	hdfs   accessconfig.HDFS
}

func (a *accessExport) bindFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&a.grants, "grants", false, "add the metastore's grants on each database and table, at one call for each column")
	flags.BoolVar(&a.databaseGrants, "database-grants", false,
		"add the privileges that a principal has on all of a database's tables, for new tables too")
	flags.BoolVar(&a.cache, "cache", false,
		"add the cache directives of each database's tables, and write pools and other directives to access-cache")
	flags.BoolVar(&a.pathACLs, "path-acls", false, "add the HDFS permissions of each database's and table's directory")
	flags.BoolVar(&a.roles, "roles", false, "write the metastore's roles and their members to access-roles")
	flags.Func("ranger", "write the policies of a Ranger `service`, and their roles, to access-ranger; repeatable", func(service string) error {
		a.rangerServices = append(a.rangerServices, service)
		return nil
	})
	flags.BoolVar(&a.withServices, "ranger-services", false, "add the services that --ranger names, without their secrets")
	flags.BoolVar(&a.sentryRoles, "sentry", false, "write Sentry's roles to access-sentry")
	flags.StringVar(&a.migrationService, "sentry-to-ranger", "", "write Sentry's roles as new policies of a Hive `service` in Ranger, to access-sentry-to-ranger")
	flags.StringVar(&a.sentryServer, "sentry-server", sentry.DefaultServer, "`name` of the server in Sentry whose privileges --sentry-to-ranger converts")

	flags.BoolVar(&a.insertAsUpdate, "sentry-insert-as-update", false,
		"convert Sentry's insert to Ranger's update, which also allows UPDATE and DELETE; without this it is left out")

	bindRangerFlags(flags, &a.ranger)
	bindSentryFlags(flags, &a.sentry)
	bindHDFSFlags(flags, &a.hdfs)
	flags.Func("hdfs-rpc-addresses", "RPC `addresses` of the NameNodes, separated by commas (or "+accessconfig.HDFSRPCVariable+")",
		appendTo(&a.hdfs.RPCAddresses))
	flags.StringVar(&a.hdfs.RPCPrincipal, "hdfs-rpc-principal", "", "`principal` of the NameNodes for RPC (or METASTORE_HDFS_RPC_PRINCIPAL)")
}

// given lists the flags that ask for access rules, as export.CheckKeepsRules takes them.
func (a *accessExport) given() (flags []string) {
	for flag, isGiven := range map[string]bool{
		"--grants": a.grants, "--database-grants": a.databaseGrants, "--path-acls": a.pathACLs, "--cache": a.cache, "--ranger-services": a.withServices,
	} {
		if isGiven {
			flags = append(flags, flag)
		}
	}
	for _, service := range append([]string{a.migrationService}, a.rangerServices...) {
		if service != "" {
			flags = append(flags, "--ranger "+service)
		}
	}
	return flags
}

// needsNoDatabase reports whether the flags ask for site-wide folders, and for nothing that goes into a database's.
func (a *accessExport) needsNoDatabase() bool {
	return !a.grants && !a.databaseGrants && !a.pathACLs &&
		(a.roles || a.cache || a.sentryRoles || len(a.rangerServices) > 0 || a.migrationService != "")
}

// extend turns the flags into changes to the options. It gets resolved settings.
func (a *accessExport) extend(settings connection.Settings, options *export.Options) error {
	options.Files = filestore.WithHDFS(a.hdfs, settings)
	options.Provider = append(options.Provider, export.HDFSSettings(a.hdfs))
	if a.grants {
		options.Extensions = append(options.Extensions, export.Grants)
	}
	if a.databaseGrants && a.grants {
		return usageError("use --grants or --database-grants: the first would revoke what the second grants on a new table")
	}
	if a.databaseGrants {
		options.Extensions = append(options.Extensions, export.DatabaseGrants)
	}
	if a.cache {
		client, err := hdfscache.Open(a.hdfs, settings)
		if err != nil {
			return withFlagAdvice(err)
		}
		options.Extensions = append(options.Extensions, export.CachedTables(client))
	}
	if a.pathACLs {
		client, err := a.hdfs.Client(settings)
		if err != nil {
			return withFlagAdvice(err)
		}
		options.Extensions = append(options.Extensions, export.PathACLs(&hdfsacl.Client{Client: client}))
	}
	return nil
}

// siteExport is a folder of access rules that belong to no one database.
type siteExport struct {
	folder string
	wanted bool
	read   func(context.Context, io.Writer) (*export.Folder, error)
}

// exportSites writes nothing unless every folder is free and every system answers.
func (r *exportRun) exportSites(ctx context.Context, stdout, stderr io.Writer) error {
	sites := slices.DeleteFunc([]siteExport{
		{"access-roles", r.access.roles, r.readRoles},
		{"access-ranger", len(r.access.rangerServices) > 0, r.readRanger},
		{"access-cache", r.access.cache, r.readCache},
		{"access-sentry", r.access.sentryRoles, r.readSentry},
		{"access-sentry-to-ranger", r.access.migrationService != "", r.readMigration},
	}, func(site siteExport) bool { return !site.wanted })
	folders := make([]*export.Folder, len(sites))
	for i, site := range sites {
		err := r.checkFolder(filepath.Join(r.out, site.folder))
		if err != nil {
			return err
		}
		if folders[i], err = site.read(ctx, stderr); err != nil {
			return fmt.Errorf("%s was not exported: %w", site.folder, withFlagAdvice(err))
		}
	}
	for i, site := range sites {
		if err := r.write(folders[i], filepath.Join(r.out, site.folder), stdout, stderr); err != nil {
			return err
		}
	}
	return nil
}

func (r *exportRun) providerWith(block export.Attribute) []export.Attribute {
	return append(slices.Clone(r.options.Provider), block)
}

func (r *exportRun) readRoles(ctx context.Context, _ io.Writer) (*export.Folder, error) {
	client, err := r.open(ctx)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	return export.Roles(ctx, client, r.options.Provider)
}

func (r *exportRun) readRanger(ctx context.Context, _ io.Writer) (*export.Folder, error) {
	client, err := ranger.Open(r.access.ranger, r.settings)
	if err != nil {
		return nil, err
	}
	return export.Ranger(ctx, client, r.access.rangerServices, r.access.withServices,
		r.providerWith(export.RangerSettings(r.access.ranger)))
}

func (r *exportRun) readCache(ctx context.Context, _ io.Writer) (*export.Folder, error) {
	nameNodes, err := hdfscache.Open(r.access.hdfs, r.settings)
	if err != nil {
		return nil, err
	}
	client, err := r.open(ctx)
	if err != nil {
		return nil, err
	}
	defer client.Close()
	return export.Cache(ctx, nameNodes, client, r.options.Provider)
}

func (r *exportRun) sentrySite(ctx context.Context) ([]sentry.Role, error) {
	client, err := sentry.Open(r.access.sentry, r.settings)
	if err != nil {
		return nil, err
	}
	return client.Site(ctx)
}

func (r *exportRun) readSentry(ctx context.Context, _ io.Writer) (*export.Folder, error) {
	roles, err := r.sentrySite(ctx)
	if err != nil {
		return nil, err
	}
	return export.Sentry(roles, r.providerWith(export.SentrySettings(r.access.sentry)))
}

func (r *exportRun) readMigration(ctx context.Context, stderr io.Writer) (*export.Folder, error) {
	roles, err := r.sentrySite(ctx)
	if err != nil {
		return nil, err
	}
	converted, err := sentrytoranger.SentryToRanger(roles, sentrytoranger.Options{
		Server: r.access.sentryServer, Service: r.access.migrationService, InsertAsUpdate: r.access.insertAsUpdate,
	})
	if err != nil {
		return nil, err
	}
	fmt.Fprintf(stderr, "Ranger cannot say all that Sentry does: read %s before you apply\n", export.DifferencesFile)
	return export.Migration(converted, r.providerWith(export.RangerSettings(r.access.ranger)))
}
