package export_test

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/cli"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/project/repository"
)

func (s *shell) command(line string, phrases ...string) {
	s.t.Helper()
	var output bytes.Buffer
	if status := cli.Run(s.tf.Context, strings.Fields(line), &output, &output); status != 0 {
		s.t.Fatalf("%s: status %d:\n%s", line, status, &output)
	}
	s.says(output.String(), phrases...)
}

func (s *shell) init(flags string, phrases ...string) {
	s.t.Helper()
	s.command("init --uris "+s.Server.URI+" --out "+s.out+" "+flags, phrases...)
}

func TestInitOverwritesNothing(t *testing.T) {
	s := newShell(t)
	s.CreateTable(s.Orders())
	s.CreateDatabase("logs")
	s.tf.Write(".gitignore", "*.tfstate\r\n")
	s.init("--database shop --ci GitLab --managed-by dätä/prod", "Add these lines to it: *.tfstate.* ", "Wrote")
	s.says(s.tf.Read("shop/provider.tf"), `managed_by = "d%C3%A4t%C3%A4/prod/shop"`)
	s.says(s.tf.Read(repository.SettingsFile), `"logs",`, `!"shop",`)

	s.tf.Write("README.md", "mine")
	s.Must(os.Remove(filepath.Join(s.out, ".pre-commit-config.yaml")))
	s.Must(os.Rename(filepath.Join(s.out, "shop"), filepath.Join(s.out, "store")))
	before := s.files()
	s.init("--database logs,shop", "store, which declares shop")
	after := s.files()
	maps.DeleteFunc(after, func(name, _ string) bool { return strings.HasPrefix(name, "logs/") })
	if !maps.Equal(before, after) || !strings.Contains(s.tf.Read("logs/table_set.tf"), "/views") {
		t.Errorf("a second run made %v of %v", after, before)
	}
	s.imports("store")
	s.imports("logs")
	s.init("--database shop --ci gitlab", ".pre-commit-config.yaml", "!README")
}

func TestInitIgnoresTheTablesThatItSkips(t *testing.T) {
	s := newShell(t)
	table := s.Orders()
	table.Name = "a.b"
	s.CreateTable(table)
	s.init("--database shop", "not a legal name")
	written, err := repository.Open(s.out)
	s.Must(err)
	if !written.Folders[0].Settings.Ignores(table.FullName()) {
		t.Errorf("the nightly job would report %s:\n%s", table.FullName(), s.tf.Read(repository.SettingsFile))
	}
}

func TestTheHookPassesWhatInitWrote(t *testing.T) {
	for dialect, text := range map[string]string{
		meta.DialectSpark: "SELECT `id` FROM orders", meta.DialectHive: "SELECT `id` FROM shop.orders", meta.DialectTrino: `SELECT "id" FROM hive.shop."orders"`,
	} {
		s := newShell(t)
		s.CreateTable(s.Orders())
		s.createView(&meta.View{Dialect: dialect, SQL: text})
		s.init("--database shop")
		s.command("lint "+filepath.Join(s.out, "shop/views/v.sql")+" "+filepath.Join(s.out, "shop/tables/orders.sql"), "2 definitions", "view_described")
	}
}

func (s *shell) createView(view *meta.View) {
	view.Database, view.Name, view.Columns = s.DB, "v", []meta.Column{{Name: "id", Type: "bigint"}}
	table, err := engine.EncodeView(view, nil)
	s.Must(err)
	s.CreateTable(table)
}

func TestASparkViewKeepsOnlyTheSettingsThatCount(t *testing.T) {
	const setting = "view.sqlConfig.spark.sql."
	for text, phrases := range map[string][]string{
		"SELECT id FROM shop.orders":                           {"!ansi", "!timeZone", "!catalogAndNamespace"},
		"SELECT id + 1 AS id FROM shop.orders":                 {"ansi", "timeZone", "!catalogAndNamespace"},
		"SELECT CAST(udf(note) AS bigint) id FROM shop.orders": {"catalogAndNamespace"},
	} {
		for _, style := range []string{"sql", "hcl"} {
			s := newShell(t)
			s.CreateTable(s.Orders())
			s.createView(&meta.View{Dialect: meta.DialectSpark, SQL: text, Properties: map[string]string{
				setting + "ansi.enabled": "true", setting + "session.timeZone": "UTC", setting + "legacy.timeParserPolicy": "LEGACY",
				setting + "artifact.isolation.enabled": "false", setting + "parquet.compression.codec": "zstd",
				"view.catalogAndNamespace.numParts": "2", "view.catalogAndNamespace.part.0": "spark_catalog", "view.catalogAndNamespace.part.1": "default",
			}})
			s.export(0, "--database shop --style "+style)
			files := s.files()
			s.says(files["shop/views/v.sql"]+files["shop/views.tf"], append(phrases, "timeParserPolicy", "!artifact", "!codec")...)
			s.imports("shop")
		}
	}
}
