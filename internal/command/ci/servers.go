package ci

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/project/planfile"
	"terraform-provider-metastore/internal/project/source"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/report"
)

// servers has the catalogs that answer, by planfile.Resource.Server.
type servers map[string]reconcile.Env

func (s servers) close() {
	for _, env := range s {
		env.Client.Close()
	}
}

// addressSettings are those of a provider block that say which catalog it reaches.
var addressSettings = [][]any{
	{"uris"}, {"catalog"}, {"hive_site"}, {"glue"}, {"iceberg_rest", "uri"}, {"iceberg_rest", "warehouse"}, {"iceberg_rest", "prefix"},
}

// connect opens the catalog of each provider block, with the settings that the provider itself has just used. It gives
// resources on one catalog the same Server, however their blocks spell it. unnamed has the folders with a block whose
// catalog cannot be told.
func (j *job) connect(ctx context.Context, plans []*plan) (open servers, unnamed []*plan) {
	open, isTried := servers{}, map[string]bool{}
	for _, p := range plans {
		configuration, byProvider := source.Open(p.Path, p.Plan), map[string][]*planfile.Resource{}
		for _, r := range p.Resources {
			byProvider[r.Provider] = append(byProvider[r.Provider], r)
		}
		for _, resources := range byProvider {
			if !slices.ContainsFunc(resources, func(r *planfile.Resource) bool { return r.IsNamed() || r.Latest().Has("database") }) {
				continue
			}
			block := configuration.Provider(resources[0])
			settings, err := connection.OfBlock(block).InFolder(p.Path).Resolve()
			if err == nil && (!settings.NamesServer() || !namesItsCatalog(block) && !j.TrustsEnvironment) {
				unnamed = append(unnamed, p)
				continue
			}
			server := settings.Identity()
			for _, r := range resources {
				r.Server = server
			}
			if err == nil && !isTried[server] {
				isTried[server] = true
				err = j.open(ctx, open, inFolder(block, p.Path), settings, resources[0])
			}
			if err != nil {
				j.fail(report.Finding{
					Finding: finding.Finding{Code: finding.CodeServerNotRead, Object: p.Name(), Message: fmt.Sprintf("Its server could not be read: %v", err)},
					Advice:  "If the provider block takes its login from a file or a data source, set that login in the environment too",
				})
			}
		}
	}
	return open, slices.Compact(unnamed)
}

func (j *job) open(ctx context.Context, open servers, block attrs.Object, settings connection.Settings, r *planfile.Resource) error {
	env, access, err := j.Open(block, settings, catalog.Config{ReadOnly: true, Readers: r.Readers})
	if err != nil {
		return err
	}
	if _, err := env.Client.DatabaseNames(ctx); err != nil {
		env.Client.Close()
		return err
	}
	open[r.Server] = env
	attrs.SetEntry(&j.systems, r.Server, access)
	return nil
}

// inFolder makes the block's paths for storage and access control start at the folder, in which the provider runs.
func inFolder(block attrs.Object, folder string) attrs.Object {
	for name, setting := range map[string]string{"hdfs": "ca_file", "ranger": "ca_file", "gcs": "credentials"} {
		inner := connection.Block(block).Nested(name)
		// Google's credentials may be JSON in place of a path.
		if path := inner.Text(setting); path != "" && !filepath.IsAbs(path) && !strings.Contains(path, "{") {
			inner[setting] = filepath.Join(folder, path)
		}
	}
	return block
}

func namesItsCatalog(block attrs.Object) bool {
	return block != nil && !slices.ContainsFunc(addressSettings, func(path []any) bool {
		return block.Has(fmt.Sprint(path[0])) && !block.KnownAt(path...)
	})
}

// nameTheServer is the advice for a folder that connect returns as unnamed.
const nameTheServer = "Its provider block has an address that only Terraform can work out. Name that server with --uris or the other connection flags"
