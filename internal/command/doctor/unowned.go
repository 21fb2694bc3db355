package doctor

import (
	"context"
	"errors"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/walk"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// sparkPlaceholder ends the name of the empty folder that Spark has the metastore make for a table whose files are elsewhere.
const sparkPlaceholder = "-__PLACEHOLDER__"

// ownerSearch looks through the folders of databases.
type ownerSearch struct {
	*doctor
	// databaseFolders has those of the whole catalog, by path. One may be inside another, as all are in that of default.
	databaseFolders map[string][]string
	listed          map[string]bool
}

// findUnowned takes all databases of the catalog, and searches the selected ones.
func (d *doctor) findUnowned(ctx context.Context, databases []*meta.Database) error {
	selected, err := d.Env.Client.MatchDatabases(ctx, d.Databases)
	if err != nil {
		return err
	}
	search := ownerSearch{doctor: d, databaseFolders: map[string][]string{}, listed: map[string]bool{}}
	for _, database := range databases {
		for _, folder := range foldersOf(database) {
			d.owners.noteAbove(folder)
			note(&search.databaseFolders, meta.FolderPath(folder), folder)
		}
	}
	d.owners.claim(d.Env.Client.UndoLocation())
	for _, database := range databases {
		if !slices.Contains(selected, database.Name) {
			continue
		}
		if err := search.inDatabase(ctx, database); ctx.Err() != nil {
			return context.Cause(ctx)
		} else if err != nil {
			d.unchecked = append(d.unchecked, unchecked{meta.NewName(database.Name, ""), err})
		}
	}
	return nil
}

func foldersOf(database *meta.Database) []string {
	return slices.DeleteFunc([]string{database.Location, database.ManagedLocation}, func(folder string) bool { return folder == "" })
}

func (s ownerSearch) inDatabase(ctx context.Context, database *meta.Database) error {
	var unowned []string
	for _, folder := range foldersOf(database) {
		isTaken := func(path string) bool { return isAmong(s.owners.used, path, folder) }
		if s.listed[meta.CleanLocation(folder)] || isTaken(meta.FolderPath(folder)) || slices.ContainsFunc(slices.Collect(meta.ParentPaths(folder)), isTaken) {
			continue
		}
		s.listed[meta.CleanLocation(folder)] = true
		if err := walk.CheckVisible(s.Env.Files, database.Location, folder); err != nil {
			return err
		}
		found, err := s.inFolder(ctx, folder)
		if len(found) > 0 && len(s.unsurveyed) > 0 {
			s.claimUnsurveyed(ctx)
			found, err = s.inFolder(ctx, folder)
		}
		if err != nil {
			return err
		}
		unowned = append(unowned, found...)
	}
	slices.Sort(unowned)
	for _, location := range unowned {
		_, name, _ := walk.SplitLocation(location)
		message, advice := "No table owns the folder "+location, "Declare a table for it, as infer prints one, or delete it if no job or partition uses it."
		if len(s.owners.hidden) > 0 {
			message += ", unless it is in what the server would not show (" + catalog.SomeNames(s.owners.hidden) + ")"
		}
		// Without its record, the folder is only described less well.
		if records, _ := s.Env.Client.TableRecords(ctx, meta.NewName(database.Name, name)); len(records) > 0 {
			message += ", and the table of that name has an undo record"
			advice = "To bring the table back, run restore " + meta.NewName(database.Name, name).String() + ". " + advice
		}
		f := newFinding(finding.Warning, finding.CodeFolderUnowned, meta.NewName(database.Name, ""), message, advice)
		f.Subject = name
		s.report.Findings = append(s.report.Findings, f)
	}
	return nil
}

// claimUnsurveyed is put off until some folder seems to have no owner, since it reads every partition.
func (d *doctor) claimUnsurveyed(ctx context.Context) {
	for _, name := range d.unsurveyed {
		placed, err := d.Env.Client.PartitionLocations(ctx, name)
		if err != nil && !errors.Is(err, driver.ErrNotFound) && !errors.Is(err, driver.ErrUnsupported) {
			d.owners.hidden = append(d.owners.hidden, name.String())
		}
		for _, partition := range placed {
			if _, isInside := meta.WayInside(d.owners.folders[name].Location, partition.Location); !isInside {
				d.owners.claim(partition.Location)
			}
		}
	}
	d.unsurveyed = nil
}

// inFolder enters the sub-folders that have something in use further down.
func (s ownerSearch) inFolder(ctx context.Context, folder string) (unowned []string, _ error) {
	var mixed []string
	for file, err := range s.Env.Files.List(ctx, folder) {
		switch path := meta.FolderPath(file.Location); {
		case err != nil:
			return nil, err
		case !file.IsFolder || !walk.IsData(file) || strings.HasSuffix(file.Name, sparkPlaceholder):
		case isAmong(s.owners.used, path, folder) || isAmong(s.databaseFolders, path, folder):
		case isAmong(s.owners.above, path, folder):
			mixed = append(mixed, file.Location)
		default:
			unowned = append(unowned, file.Location)
		}
	}
	for _, inner := range mixed {
		found, err := s.inFolder(ctx, inner)
		if err != nil {
			return nil, err
		}
		unowned = append(unowned, found...)
	}
	return unowned, nil
}
