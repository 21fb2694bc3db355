package fileimport

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/walk"
	"terraform-provider-metastore/internal/model/conversion"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// stagingFolders start the names of the folders in which Hadoop's, Spark's and Hive's jobs keep their files until they commit.
var stagingFolders = []string{"_temporary", ".spark-staging", ".hive-staging"}

// Surroundings judges what is directly in a table's folder, and is no part of the table.
func Surroundings(ctx context.Context, files driver.Files, hive *meta.Table, folders []*conversion.Folder) (found finding.List, _ error) {
	inside, isUsed := strings.TrimSuffix(meta.CleanLocation(hive.Location), "/")+"/", map[string]bool{}
	for _, folder := range folders {
		if way, isInside := strings.CutPrefix(meta.CleanLocation(folder.Location)+"/", inside); isInside {
			first, _, _ := strings.Cut(way, "/")
			isUsed[first] = true
		}
	}
	var staging, unused []string
	for file, err := range files.List(driver.WithPatience(ctx), hive.Location) {
		switch {
		case err != nil:
			return nil, err
		case file.IsFolder && file.Name == "_spark_metadata":
			found.Add(conversion.Refusal("Spark reads only the files that its streaming job has logged in %s, and others may repeat their rows. "+
				"Copy its rows into a new Iceberg table, as with CREATE TABLE ... AS SELECT.", file.Location))
		case file.IsFolder && slices.ContainsFunc(stagingFolders, func(start string) bool { return strings.HasPrefix(file.Name, start) }):
			staging = append(staging, file.Location)
		case walk.IsData(file) && !isUsed[file.Name] && !isUsed[""]:
			unused = append(unused, file.Location)
		}
	}
	warn := func(locations []string, format string) {
		if len(locations) > 0 {
			message := fmt.Sprintf(format, sample{location: slices.Min(locations), count: len(locations)})
			found = append(found, finding.Finding{Code: finding.CodeNotKept, Level: finding.Warning, Message: message})
		}
	}
	warn(staging, "%s is from a job that has failed or is still running. Let it end first: what it commits after the conversion is not in the table.")
	warn(unused, "%s is in no partition, so it is no part of the table, and Iceberg's remove_orphan_files would delete it. To keep it, run sync-partitions first.")
	return found, nil
}
