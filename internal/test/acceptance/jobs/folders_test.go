//go:build jobs

package jobs_test

import (
	"fmt"
	"testing"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/acctest"
)

// twoFolders has applied $db and $db_a, which has no tables. $db sorts first.
func twoFolders(t *testing.T) *shell {
	t.Parallel()
	s := newShell(t, acctest.NewTerminal(t))
	s.CreateDatabase(s.DB + "_a")
	s.initialise("")
	s.run(0, "$provider ci apply", "applied changes in 2", "!1 changed")
	s.wroteNothing()
	return s
}

func (s *shell) exists(database, table string) bool {
	_, err := s.Outside.Table(s.t.Context(), meta.NewName(s.Expand(database), table))
	return err == nil
}

func TestViewsAcrossFolders(t *testing.T) {
	s := twoFolders(t)
	s.write("$db_a/tables/rates.sql", "CREATE EXTERNAL TABLE rates (id int, rate double) STORED AS PARQUET")
	s.write("$db/views/all_rates.sql", "CREATE VIEW all_rates AS SELECT id, rate FROM $db_a.rates")
	s.run(0, "$provider ci review --base main", "2 to create", "0 errors")
	s.wroteNothing()
	s.run(0, "git add .; git commit -qm rates; $provider ci apply --base HEAD~1", "applied changes in 2")
	acctest.Equal(t, "the view's columns", len(s.Table("all_rates").Columns), 2)

	s.run(0, "git rm -q $db_a/tables/rates.sql")
	s.replace("$db_a/table_set.tf", "\n}", "\n  drop = [\"rates\"]\n}")
	s.run(2, "$provider ci review --base main", "Planned 1 of 2", "breaks the view $db.all_rates")
	s.run(1, "$provider ci apply --base main", "$db_a: It was not applied")
	acctest.Equal(t, "the table exists", s.exists("$db_a", "rates"), true)

	s.run(0, "git rm -q $db/views/all_rates.sql")
	s.replace("$db/table_set.tf", "\n}", "\n  drop = [\"all_rates\"]\n}")
	s.run(0, `$provider ci apply --base main 2>&1 | grep applying | tr -d '\n'`, `"$db": applying"$db_a": applying`)
	acctest.Equal(t, "the table exists", s.exists("$db_a", "rates"), false)
}

func TestFoldersThatNeedEachOther(t *testing.T) {
	s := twoFolders(t)
	for own, other := range map[string]string{"$db": "$db_a", "$db_a": "$db"} {
		s.write(own+"/tables/t.sql", "CREATE EXTERNAL TABLE t (id int) STORED AS PARQUET")
		s.write(own+"/views/v.sql", "CREATE VIEW v AS SELECT id FROM "+other+".t")
	}
	s.run(0, "$provider ci apply", "applied changes in 2")
	acctest.Equal(t, "both views exist", s.exists("$db", "v") && s.exists("$db_a", "v"), true)
}

// newFolder has a provider block with a mark of its own, and the resources.
func (s *shell) newFolder(name, resources string) {
	s.write(name+"/main.tf", acctest.Requirement+fmt.Sprintf("provider \"metastore\" {\n  uris = [%q]\n  managed_by = %q\n}\n", s.proxy.URI, name)+resources)
}

func TestTwoStatesClaimOneTable(t *testing.T) {
	s := twoFolders(t)
	s.newFolder("team", `resource "metastore_table_set" "mine" {
  database = "$db"
  adopt    = ["orders"]
  tables   = { orders = file("orders.sql") }
}`)
	s.write("team/orders.sql", s.Read(s.DB+"/tables/orders.sql"))
	s.run(2, "$provider ci review --base main", "Planned 1 of 3", "claimed_twice", `managed_by = "lake/$db"`, `managed_by = "team"`)
	s.run(1, "$provider ci apply --base main", "team: It was not applied")
	s.wroteNothing()
}

func TestAFailedFolderHidesNoOther(t *testing.T) {
	s := twoFolders(t)
	s.write("$db_a/tables/t.sql", "CREATE EXTERNAL TABLE t (id int) STORED AS PARQUET")
	s.replace("$db/tables/orders.sql", "`note` string", "`memo` INT")
	s.newFolder("broken", "resource {")
	s.run(2, "$provider ci review", "$db_a.t: create table", "broken: ", "$db/table_set.tf:", "allow_changes")
	s.run(1, "$provider ci apply", "applied changes in 1", "$db: its plan failed")
	acctest.Equal(t, "the table exists", s.exists("$db_a", "t"), true)
	s.run(1, "$provider ci drift", "broken: ", "![undeclared]")
}

func TestAStoppedJobLeavesNoPlan(t *testing.T) {
	s := twoFolders(t)
	for _, signal := range []string{"INT", "TERM", "HUP"} {
		// A plan has been saved by the time that it is shown.
		s.Write("stopping", "#!/bin/sh\n[ \"$1\" = show ] && kill -"+signal+" $PPID && exec sleep 60\nexec terraform \"$@\"\n")
		s.run(1, "chmod +x stopping; $provider ci review --terraform $PWD/stopping")
	}
	s.run(0, "($provider ci review 2>&1 || true) | true")
}

func TestAFolderComesAndGoes(t *testing.T) {
	s := twoFolders(t)
	s.newFolder("new", `resource "metastore_database" "new" { name = "$db_new" }`)
	s.run(0, "git add .; git commit -qm new; $provider ci apply --base HEAD~1", "Planned 1 of 3", "$db_new: create database")
	s.run(0, "git revert --no-edit HEAD; $provider ci apply --base HEAD~1", "folder_removed", "Planned 0 of 2")

	stray := s.Orders()
	for _, stray.Name = range []string{"stray", "tmp_1"} {
		s.CreateTable(stray)
	}
	s.replace("metastore-ci.hcl", `"*", `, "")
	s.CreateDatabase("_impala_builtins")
	s.run(2, "$provider ci drift --doctor", "$db_new: No folder declares this database", "$db.stray", "!$db.tmp_1: No", "!_impala_builtins")
	s.says(s.Read(s.DB+"/tables/stray.sql"), "CREATE EXTERNAL TABLE")
	s.run(0, "$provider init --uris "+s.proxy.URI+" --database '$db*' --out .; git status --short", "Kept $db_a,", "?? $db_new/", "!README")

	s.run(0, "git commit -qam more; git clone -q --depth 1 file://$PWD ../shallow; cd ../shallow; $provider ci review --base HEAD~1 || true", "Every folder was planned")
	s.run(1, "cd ../shallow; $provider ci apply --base HEAD~1", "git fetch --unshallow")
}

func TestExportedFolders(t *testing.T) {
	t.Parallel()
	s := newShell(t, acctest.NewTerminal(t))
	s.run(0, "HIVE_METASTORE_URIS="+s.proxy.URI+" $provider export --database $db --out .")
	flags := " --uris " + s.proxy.URI
	s.run(0, "GITHUB_STEP_SUMMARY=summary $provider ci review"+flags+"; cat summary", "2 to adopt", "### Metastore ci review")
	s.run(1, "$provider ci apply"+flags, "would be lost with this checkout", `backend "s3"`)
	stray := s.Orders()
	stray.Name = "stray"
	s.CreateTable(stray)
	s.run(2, "$provider ci drift"+flags, "$db.stray: No folder declares this table")
	s.write("$db/more.tf", `resource "metastore_database" "more" { name = "$db_more" }`)
	s.run(1, "cd $db; METASTORE_READ_ONLY=true HIVE_METASTORE_URIS="+s.proxy.URI+" terraform apply -auto-approve", "METASTORE_READ_ONLY")
	s.wroteNothing()
}
