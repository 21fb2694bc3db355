package fileimport

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog/datafile"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/walk"
	"terraform-provider-metastore/internal/model/contents"
	"terraform-provider-metastore/internal/model/conversion"
	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/parallel"
)

// outcome is what has become of one file. A file without rows is neither admitted nor refused.
type outcome struct {
	admitted *conversion.Admitted
	reason   error
	isGone   bool
}

func (s *Survey) readBatch(ctx context.Context, files []listed, step func()) (_ *batch, err error) {
	outcomes, err := parallel.Try(ctx, walk.InFlight/parallelManifests, files, func(ctx context.Context, file listed) (outcome, error) {
		defer step()
		return s.read(ctx, file)
	})
	if err != nil {
		return nil, err
	}
	b := &batch{}
	var admitted []iceberg.DataFile
	for i, o := range outcomes {
		if o.isGone {
			continue
		}
		b.keys = append(b.keys, files[i].key)
		if b.count(files[i], o); o.admitted != nil {
			admitted = append(admitted, o.admitted.DataFile)
		}
	}
	if !s.writes || len(admitted) == 0 || len(b.refused) > 0 {
		return b, nil
	}
	if b.manifest, b.content, err = s.snapshot.Manifest(admitted); err != nil {
		return nil, err
	}
	if s.held.Add(int64(len(b.content))) > mostHeld {
		err = s.storeManifest(ctx, b)
	}
	return b, err
}

func (s *Survey) read(ctx context.Context, file listed) (outcome, error) {
	if file.size == 0 {
		return outcome{}, nil
	}
	if strings.Contains(file.name, "/") {
		return outcome{reason: errors.New("it is in a sub-folder, which Hive reads, and Spark and Trino pass over. Move it up, or out of the table")}, nil
	}
	stored := driver.File{Location: file.location(), Name: file.name, Size: file.size}
	described, err := datafile.Describe(ctx, s.files, stored)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		// A job has replaced it since the listing. The next listing shows with what.
		return outcome{isGone: true}, nil
	case errors.Is(err, datafile.ErrDamaged), errors.Is(err, datafile.ErrEncrypted), errors.Is(err, datafile.ErrTooLarge):
		return outcome{reason: errors.New(strings.TrimLeft(strings.ReplaceAll(err.Error(), stored.Location, ""), ": "))}, nil
	case err != nil:
		return outcome{}, err
	case described.Rows == 0 && slices.Contains([]contents.Format{contents.Parquet, contents.ORC, contents.Avro}, described.Format):
		return outcome{}, nil
	}
	admitted, reason := s.plan.Admit(file.folder, described)
	if reason == nil && admitted.Undated != "" && described.Format == contents.Avro {
		admitted.Undated = ""
		reason, err = checkAvroDates(ctx, s.files, stored, admitted.Since)
	}
	if reason != nil || err != nil {
		return outcome{reason: reason}, err
	}
	return outcome{admitted: &admitted}, nil
}
