package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/model/meta"
)

const hoursFolder = "s3a://vendor/hours"

// hours declares a table with the integer key hr, and some of its partitions.
func hours(entries string) string {
	return `
resource "metastore_table" "hours" {
  database       = "shop"
  name           = "hours"
  location       = "` + hoursFolder + `"
  columns        = [{ name = "id", type = "bigint" }]
  partition_keys = [{ name = "hr", type = "int" }]
}
resource "metastore_partitions" "hours" {
  database   = "shop"
  table      = metastore_table.hours.name
  partitions = {` + entries + `}
}`
}

// hourFolders has each partition's name on the server, and its folder.
func (p *project) hourFolders() map[string]string {
	folders := map[string]string{}
	for _, name := range p.PartitionNames("hours") {
		folders[name] = strings.TrimPrefix(p.Partition("hours", name).Location, hoursFolder+"/")
	}
	return folders
}

// An engine that overwrites hr=1 would leave the rows of a partition hr=01 beside the new ones.
func TestANewPartitionIsSpeltAsEnginesWriteIt(t *testing.T) {
	scenario(t, func(p *project) {
		p.declare(hours(`"hr=01" = null, "hr=02" = "` + hoursFolder + `/hr=02/", "hr=03" = "s3a://archive/03"`)).applies()
		p.equal("the partitions", p.hourFolders(), map[string]string{"hr=1": "hr=01", "hr=2": "hr=02", "hr=3": "s3a://archive/03"})
		p.plansNothing()
	})
}

func TestARevertKeepsTheSpellingAndTheFolderOfAPartition(t *testing.T) {
	for _, c := range []struct{ declared, value, folder string }{{"hr=03", "3", "hr=03"}, {"hr=3", "03", "hr=03"}, {"hr=03", "3", "hr=3"}} {
		subScenario(t, fmt.Sprint(c), func(p *project) {
			p.declare(hours("")).applies()
			p.Must(p.Outside.AddPartitions(p.t.Context(), p.Table("hours"), []*meta.Partition{{Values: []string{c.value}, Location: hoursFolder + "/" + c.folder}}))
			entry, want := `"`+c.declared+`" = null`, map[string]string{"hr=" + c.value: c.folder}
			p.declare(hours(entry)).applies()
			p.plansNothing()
			p.declare(hours("")).applies()
			p.equal("the partitions after the drop", len(p.hourFolders()), 0)
			p.declare(hours(entry)).applies()
			p.equal("the partitions", p.hourFolders(), want)
			p.plansNothing()
		})
	}
}
