// Package fileimport reads the footer of every file of a Hive table, and writes the manifests that make those files an
// Iceberg table. It knows only storage: the catalog client reads the partitions, and switches the table.
package fileimport

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/conversion"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/parallel"
)

const (
	filesPerManifest = 2000
	// parallelManifests lets one manifest be encoded while the footers of the next are read.
	parallelManifests = 2
	// mostHeld is how many bytes of manifests wait in memory. Up to that size, a table that is refused leaves no trace.
	mostHeld = 64 << 20
	// longestAvroSchema bounds the file that avro.schema.url names.
	longestAvroSchema = 8 << 20
)

// Survey is what is known of one table's files. It is for one goroutine.
type Survey struct {
	// Progress may be nil.
	Progress func(done, total int)
	// Readers are the engines that the files are judged for.
	Readers []evolve.Reader

	files    driver.Files
	plan     *conversion.Plan
	snapshot *iceberg.Import
	// writes is false for a survey that only judges.
	writes bool

	folders []*conversion.Folder
	batches []*batch
	held    atomic.Int64
	// stored has the location of each file that may have been written.
	stored sync.Map
}

// batch is the files of one manifest.
type batch struct {
	// keys has those of the empty files too.
	keys []uint64
	tally
	// manifest is nil if no file has rows, and content once it is stored.
	manifest *iceberg.Manifest
	content  []byte
}

// New returns a survey that knows no file yet. Only one that writes can Store.
func New(ctx context.Context, files driver.Files, plan *conversion.Plan, writes bool) (*Survey, error) {
	snapshot, err := iceberg.NewImport(plan.Table.Metadata)
	if err != nil {
		return nil, conversion.Refusal("No manifest can be written for its partition keys: %v.", err)
	}
	s := &Survey{files: files, plan: plan, snapshot: snapshot, writes: writes}
	switch text, location := plan.AvroSchema(); {
	case text != "":
		return s, plan.UseAvroSchema([]byte(text))
	case location != "":
		content, err := files.ReadAt(ctx, location, 0, longestAvroSchema)
		if err != nil {
			return nil, conversion.Refusal("Engines read it by the Avro schema in %s, which cannot be read here: %v.", location, err)
		}
		return s, plan.UseAvroSchema(content)
	}
	return s, nil
}

// Update lists the folders, and reads the footers of the files that are new or have changed since the last call. The report
// covers all files. After an error, or a report with one, the survey is only good for Discard.
func (s *Survey) Update(ctx context.Context, folders []*conversion.Folder) (evolve.Report, error) {
	found, err := list(ctx, s.files, folders, MaxFiles)
	if err != nil {
		return evolve.Report{}, err
	}
	if err := checkAreFolders(ctx, s.files, folders, found); err != nil {
		return evolve.Report{}, err
	}
	if err := s.forgetLostManifests(ctx); err != nil {
		return evolve.Report{}, err
	}
	s.folders = folders
	unread := s.keepUnchanged(found)
	var done atomic.Int64
	added, err := parallel.Try(ctx, parallelManifests, slices.Collect(slices.Chunk(unread, filesPerManifest)), func(ctx context.Context, files []listed) (*batch, error) {
		return s.readBatch(ctx, files, func() {
			if s.Progress != nil {
				s.Progress(int(done.Add(1)), len(unread))
			}
		})
	})
	if err != nil {
		return evolve.Report{}, err
	}
	s.batches = append(s.batches, added...)
	var all tally
	for _, b := range s.batches {
		all.add(b.tally)
	}
	report := all.report(len(folders), len(s.plan.Hive.PartitionKeys) > 0, s.Readers)
	if name, isAmbiguous := s.plan.Mapping.Ambiguous(); isAmbiguous {
		report.Findings.Add(conversion.Refusal("Its files use the name %s for different columns, and Iceberg can map it to only one.", name))
	}
	report.Findings.Add(checkSharedFolders(found))
	return report, nil
}

// keepUnchanged lets go of each batch that has a file which is gone or changed, and returns the files that no batch has.
func (s *Survey) keepUnchanged(found []listed) []listed {
	if len(s.batches) == 0 {
		return found
	}
	isUnread := make(map[uint64]bool, len(found))
	for _, file := range found {
		isUnread[file.key] = true
	}
	s.batches = slices.DeleteFunc(s.batches, func(b *batch) bool {
		return slices.ContainsFunc(b.keys, func(key uint64) bool { return !isUnread[key] })
	})
	for _, b := range s.batches {
		for _, key := range b.keys {
			isUnread[key] = false
		}
	}
	var unread []listed
	for _, file := range found {
		if isUnread[file.key] {
			unread = append(unread, file)
		}
	}
	return unread
}

// Fingerprint stands for the folders and files that the survey has.
func (s *Survey) Fingerprint() string {
	var sum uint64
	for _, b := range s.batches {
		for _, key := range b.keys {
			sum += key
		}
	}
	return fingerprint(s.folders, sum)
}
