package fileimport

import (
	"strings"
	"testing"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/conversion"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/finding"
)

func TestWhatAReaderGetsWrongMustBeAllowed(t *testing.T) {
	var folder, table tally
	admitted := &conversion.Admitted{INT96: "ts", ZeroKey: "hr"}
	admitted.Location = "s3a://lake/t/a"
	folder.count(listed{}, outcome{admitted: admitted})
	table.add(folder)
	table.add(folder)
	for engine, want := range map[string]string{
		"": "reader_misreads:trino reader_misreads:pyiceberg", "spark": "", "athena": "reader_misreads:trino", "pyiceberg": "reader_misreads:pyiceberg",
	} {
		var readers []evolve.Reader
		if reader, err := evolve.ParseReader(engine); err == nil {
			readers = append(readers, reader)
		}
		report := table.report(2, true, readers)
		if got := strings.Join(attrs.Convert(report.Findings.Of(finding.Error), finding.Finding.Entry), " "); got != want {
			t.Errorf("with the reader %q, the errors are %q", engine, got)
		}
		if found := report.Findings; len(found) != 2 || !strings.Contains(found[0].Message, "s3a://lake/t/a (and 1 more) has INT96 timestamps in column ts") {
			t.Error(found)
		}
		if err := report.Allow(evolve.AllowIf(true)).Err(); err != nil {
			t.Error(err)
		}
	}
}
