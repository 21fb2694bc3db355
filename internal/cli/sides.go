package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"terraform-provider-metastore/internal/backend"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/command/compare"
	"terraform-provider-metastore/internal/config/accessconfig"
	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/storage/filestore"
)

const aboutSides = `The second side has every connection flag again, with "to-" in front. If those name no server, it is the first
side's. A server of its own reads METASTORE_TO_X in the place of each variable METASTORE_X.`

// twoSides is what diff and copy share: two servers, and which of their objects are meant.
type twoSides struct {
	from, to side
	hdfs     accessconfig.HDFS
	pair     compare.Pair
	// otherCatalog is set by open if the sides are two catalogs of one metastore.
	otherCatalog bool
}

var selectableKinds = []compare.Kind{compare.Table, compare.Iceberg, compare.Delta, compare.View, compare.Function}

func (s *twoSides) bind(flags *pflag.FlagSet) {
	p := &s.pair
	flags.Func("database", databaseUsage, appendTo(&p.Databases))
	flags.StringVar(&p.ToDatabase, "to-database", "", "`name` of the database on the second side, if it has another")
	flags.Func("name", "`pattern` of the tables, views and functions; repeat it or use commas for several", appendTo(&p.Names))
	flags.Func("kind", "only these `kinds` of object: table, iceberg (its tables and views), delta, view, function", s.addKinds)
	flags.Func("rewrite-location", "`OLD=NEW`: a location that starts with OLD starts with NEW on the second side; repeat it for several",
		p.Relocation.Add)
	flags.BoolVar(&p.IgnoreOwners, "ignore-owners", false, "count another owner as no difference")
	flags.BoolVar(&p.IgnoreConstraints, "ignore-constraints", false, "leave out constraints, which take one to six calls for each table")
	bindHDFSFlags(flags, &s.hdfs)
	s.from.bind(flags, "")
	s.to.bind(flags, "to-")
}

func (s *twoSides) addKinds(text string) error {
	for _, kind := range strings.Fields(strings.ToLower(strings.ReplaceAll(text, ",", " "))) {
		if !slices.Contains(selectableKinds, compare.Kind(kind)) {
			return errors.New("use table, iceberg, delta, view or function")
		}
		s.pair.Kinds = append(s.pair.Kinds, compare.Kind(kind))
	}
	return nil
}

func (s *twoSides) check() error {
	p := &s.pair
	p.ToDatabase = strings.TrimSpace(p.ToDatabase)
	if p.ToDatabase != "" {
		if len(p.Databases) != 1 || strings.ContainsAny(p.Databases[0], "*|") {
			return usageError("--to-database needs one --database, which is no pattern")
		}
		if err := meta.CheckDatabaseName(p.ToDatabase); err != nil {
			return usageError("--to-database: " + err.Error())
		}
	}
	if !s.to.given() && (p.ToDatabase == "" || strings.EqualFold(p.ToDatabase, p.Databases[0])) {
		return usageError("both sides are the same. Name another server, as with --to-uris, or another database with --to-database")
	}
	return nil
}

// open fills in both sides of the pair, and returns the function that closes them. It makes no call.
func (s *twoSides) open(ctx context.Context, fromConfig, toConfig catalog.Config) (closeBoth func(), err error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	from, err := s.from.settings.Resolve()
	if err != nil {
		return nil, err
	}
	to, err := s.to.settings.ResolveSecond(s.from.settings)
	if err != nil {
		return nil, fmt.Errorf("the second side: %w", err)
	}
	s.otherCatalog = slices.Equal(from.URIs, to.URIs) && !strings.EqualFold(cmp.Or(from.Catalog, "hive"), cmp.Or(to.Catalog, "hive"))
	if s.pair.From, err = s.openSide(ctx, from, fromConfig); err != nil {
		return nil, err
	}
	if s.pair.To, err = s.openSide(ctx, to, toConfig); err != nil {
		s.pair.From.Client.Close()
		return nil, fmt.Errorf("the second side: %w", err)
	}
	// Both sides' tables are on the same file systems, which take the first side's Kerberos login.
	s.pair.To.Files = s.pair.From.Files
	return func() {
		s.pair.From.Client.Close()
		s.pair.To.Client.Close()
	}, nil
}

func (s *twoSides) openSide(ctx context.Context, settings connection.Settings, config catalog.Config) (compare.Side, error) {
	config.Files = backend.OpenerOf(ctx).Storage(filestore.WithHDFS(s.hdfs, settings))
	client, err := backend.OpenerOf(ctx).Open(settings, config)
	return compare.Side{Client: client, Files: config.Files}, err
}
