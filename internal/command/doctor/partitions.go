package doctor

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strings"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/walk"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile/dependents"
	"terraform-provider-metastore/internal/report"
	"terraform-provider-metastore/internal/syntax/hivetype"
)

func (t *tableExam) examinePartitions(ctx context.Context) error {
	var folders []dataFolder
	var differing, doubled []string
	readers := map[string]string{}
	var firstDifference string
	survey, err := t.Env.Client.SurveyPartitions(ctx, t.table, catalog.SurveyOptions{Thorough: true, Visit: func(name string, p *meta.Partition) {
		difference := t.columnDifference(p)
		if difference != "" {
			differing, firstDifference = append(differing, name), cmp.Or(firstDifference, name+" "+difference)
		}
		if p.Location == "" {
			return
		}
		folder := dataFolder{location: p.Location}
		if difference != "" || p.Details.Storage != t.table.Storage || !maps.Equal(p.Details.SerdeProperties, t.table.SerdeProperties) {
			folder.own = p.Details
		}
		if first, isRead := readers[meta.CleanLocation(p.Location)]; isRead {
			doubled = append(doubled, name+" with "+first)
			return
		}
		readers[meta.CleanLocation(p.Location)], folders = name, append(folders, folder)
		if _, isInside := meta.WayInside(t.table.Location, p.Location); !isInside {
			t.elsewhere = append(t.elsewhere, p.Location)
		}
	}})
	if err != nil {
		return err
	}
	t.isSurveyed, t.uncheckedCause = true, survey.UncheckedCause
	if survey.FolderMissing && survey.InMissingFolder == 0 && len(folders) > 0 {
		t.tellOfMissingFolder(finding.Warning) // Its rows are all elsewhere.
	} else if survey.FolderMissing {
		t.tellOfMissingFolder(finding.Error)
	}
	t.tellOfSurvey(survey)
	if len(doubled) > 0 {
		t.tell(finding.Error, finding.CodeFolderShared, "Some of its partitions share a folder, whose rows queries see twice: "+catalog.SomeNames(doubled),
			"Drop one of each pair in a way that keeps its files, or waive this if it is meant.")
	}
	if len(differing) > 0 {
		t.tell(finding.Warning, finding.CodePartitionColumnsDiffer,
			fmt.Sprintf("It has %s with other columns than its own, which Hive and Trino may misread: %s. For example, %s",
				report.Count(len(differing), "partition"), catalog.SomeNames(differing), firstDifference),
			"If their files have the table's columns, run ALTER TABLE … PARTITION … REPLACE COLUMNS in Hive, or drop them and run sync-partitions.")
	}
	if survey.FolderMissing && len(t.elsewhere) == 0 {
		return nil
	}
	for _, folder := range survey.New {
		folders = append(folders, dataFolder{location: walk.Join(t.table.Location, folder.Folder)})
	}
	return t.examineFiles(ctx, folders)
}

func (t *tableExam) tellOfSurvey(survey *catalog.PartitionSurvey) {
	sync := fmt.Sprintf("sync-partitions --database %s --name %s", shellWord(t.table.Database), shellWord(t.table.Name))
	if len(survey.New) > 0 {
		t.tell(finding.Error, finding.CodePartitionsUnregistered,
			fmt.Sprintf("Storage has %s that the catalog lacks, and that no query reads: %s", report.Count(len(survey.New), "partition folder"),
				catalog.SomeNames(attrs.Convert(survey.New, func(p walk.Partition) string { return p.Folder }))), "Run "+sync+".")
	}
	if len(survey.Missing) > 0 {
		t.tell(finding.Error, finding.CodePartitionsMissing,
			fmt.Sprintf("It has %s without a folder: %s", report.Count(len(survey.Missing), "partition"),
				catalog.SomeNames(attrs.Convert(survey.Missing, func(p catalog.PlacedPartition) string { return p.Name }))),
			"Bring the folders back, or run "+sync+" --drop-missing.")
	}
	if len(survey.Skipped) > 0 {
		first := survey.Skipped[0]
		message, advice := walk.Join(t.table.Location, first.Folder)+" "+first.Why, first.Advice()
		if more := len(survey.Skipped) - 1; more > 0 {
			message += fmt.Sprintf(". That is the first of %d folders that cannot be partitions", more+1)
			advice += " To see all, run " + sync + " --dry-run."
		}
		t.tell(finding.Warning, finding.CodeFolderSkipped, message, advice)
	}
}

// columnDifference is empty if the partition has the table's columns, or if no engine reads the partition's own.
func (t *tableExam) columnDifference(p *meta.Partition) string {
	own := t.table.Columns
	if t.table.IsDatasource() || len(p.Columns) == 0 || len(own) == 0 || dependents.TableOf(t.table).Columns == nil {
		return ""
	}
	for i, column := range own {
		switch {
		case i == len(p.Columns):
			return "lacks the column " + column.Name
		case !strings.EqualFold(column.Name, p.Columns[i].Name):
			return fmt.Sprintf("has the column %s where the table has %s", p.Columns[i].Name, column.Name)
		case column.Type != p.Columns[i].Type && !sameStoredType(column.Type, p.Columns[i].Type):
			return fmt.Sprintf("has %s as %s, and the table as %s", column.Name, p.Columns[i].Type, column.Type)
		}
	}
	if len(p.Columns) > len(own) {
		return "has the column " + p.Columns[len(own)].Name + ", which the table lacks"
	}
	return ""
}

// sameStoredType leaves out what only Spark's schema says of a table's column, which no partition has.
func sameStoredType(table, partition string) bool {
	stored := func(text string) string { return hivetype.Of(text).WithoutNTZ().Hive().String() }
	return strings.EqualFold(stored(table), stored(partition))
}

// shellWord quotes a name that has more than letters, digits and "_", as one in Glue may.
func shellWord(name string) string {
	if !strings.ContainsFunc(name, isNoWordPart) {
		return name
	}
	return "'" + strings.ReplaceAll(name, "'", `'\''`) + "'"
}
