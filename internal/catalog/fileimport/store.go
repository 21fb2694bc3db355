package fileimport

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"terraform-provider-metastore/internal/catalog/walk"
	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/parallel"
)

func (s *Survey) create(ctx context.Context, location string, content []byte) error {
	s.stored.Store(location, true)
	if err := s.files.Create(ctx, location, content); err != nil {
		return fmt.Errorf("writing the Iceberg table's metadata: %w", err)
	}
	return nil
}

func (s *Survey) storeManifest(ctx context.Context, b *batch) error {
	if b.content == nil {
		return nil
	}
	err := s.create(ctx, b.manifest.File, b.content)
	s.held.Add(-int64(len(b.content)))
	b.content = nil
	return err
}

// Store writes the metadata of a table with the survey's files. It deletes what only an earlier call needed.
func (s *Survey) Store(ctx context.Context) (*iceberg.Metadata, error) {
	var manifests []*iceberg.Manifest
	isNeeded := map[string]bool{}
	for _, b := range s.batches {
		if b.manifest != nil {
			manifests, isNeeded[b.manifest.File] = append(manifests, b.manifest), true
		}
	}
	s.deleteAllBut(ctx, isNeeded)
	metadata, files, err := s.snapshot.Commit(manifests, s.plan.Mapping)
	if err == nil {
		err = parallel.Each(ctx, walk.InFlight, s.batches, s.storeManifest)
	}
	for location, content := range files {
		if err == nil {
			err = s.create(ctx, location, content)
		}
	}
	return metadata, err
}

// Discard deletes all that the survey has written. No table may point at it.
func (s *Survey) Discard(ctx context.Context) { s.deleteAllBut(ctx, nil) }

func (s *Survey) deleteAllBut(ctx context.Context, isNeeded map[string]bool) {
	s.stored.Range(func(location, _ any) bool {
		if location := location.(string); !isNeeded[location] {
			// A failure leaves an orphan in a folder that no reader enters.
			_ = s.files.Delete(context.WithoutCancel(ctx), location)
			s.stored.Delete(location)
		}
		return true
	})
}

// forgetLostManifests lets go of each batch whose stored manifest is gone. A job that overwrites the table empties its folder.
func (s *Survey) forgetLostManifests(ctx context.Context) error {
	isLost := map[*batch]bool{}
	for _, b := range s.batches {
		if b.manifest == nil || b.content != nil {
			continue
		}
		_, err := s.files.ReadAt(ctx, b.manifest.File, 0, 1)
		if isLost[b] = errors.Is(err, fs.ErrNotExist); err != nil && !isLost[b] {
			return err
		}
	}
	s.batches = slices.DeleteFunc(s.batches, func(b *batch) bool { return isLost[b] })
	return nil
}
