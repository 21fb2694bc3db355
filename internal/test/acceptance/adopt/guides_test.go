package adopt_test

import (
	"testing"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/acctest"
)

func TestTheAdoptionGuide(t *testing.T) {
	t.Parallel()
	s := newShell(t, acctest.New(t).WithDatabase())
	s.CreateTable(s.Orders())
	s.copyExample("guides/adopting")
	s.says(s.run("sh adopt.sh; cd lake/$db; terraform plan -detailed-exitcode"), "2 to import, 0 to add, 0 to change, 0 to destroy")
	s.wroteNothing()
}

func TestTheDriftGuide(t *testing.T) {
	t.Parallel()
	s := newShell(t, acctest.New(t))
	s.copyExample("guides/drift")
	s.says(s.run("sh pull-request.sh; cat review.md"), "2 to add", "2 to create")
	s.wroteNothing()
	s.run("sh merge.sh")
	s.proxy.Reset(nil)

	stray := s.Orders()
	stray.Name = "tmp_1"
	s.CreateTable(stray)
	s.AlterTable("orders", func(t *meta.Table) { t.Properties["numRows"] = "3" })
	s.exits(0, "sh nightly.sh")

	stray.Name = "stray"
	s.CreateTable(stray)
	s.says(s.exits(1, "sh nightly.sh"), "Not in git: $db.stray")

	s.AlterTable("orders", func(t *meta.Table) { t.Properties["tier"] = "bronze" })
	s.says(s.exits(2, "sh nightly.sh"), `"bronze" -> "gold"`)
	s.says(s.Read("main.tf"), `tier = "bronze"`)
	s.says(s.Read("drift.md"), "Changed 1 file")
	s.wroteNothing()
}

func TestTheEnvironmentsGuide(t *testing.T) {
	t.Parallel()
	s := newShell(t, acctest.New(t))
	s.copyExample("guides/environments")
	s.run("for root in dev prod; do terraform -chdir=$root init; terraform -chdir=$root apply -auto-approve; done")
	acctest.Equal(t, "prod's location", s.Table("orders").Location, s.Expand("file:"+s.Dir+"/lake-prod/$db/orders"))
	view, err := s.Outside.Table(t.Context(), meta.NewName(s.DB+"_dev", "revenue"))
	s.Must(err)
	s.says(view.ViewOriginalText, "FROM $db_dev.orders")

	s.run(`sed -i.old 's/type = "bigint"/type = "int"/' modules/shop/main.tf; terraform -chdir=dev plan`)
	s.says(s.exits(1, "terraform -chdir=prod plan"), "allow_breaking_changes")
}
