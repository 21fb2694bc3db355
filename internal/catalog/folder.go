package catalog

import (
	"context"
	"errors"
	"strings"
	"sync"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
)

// mostNeighbours is how many tables are named for one folder.
const mostNeighbours = 5

// folders knows which tables use which folders: on the server, and in the plans of this run.
type folders struct {
	stored *cache[*FolderIndex]
	// lake has the names of all databases, under the empty name.
	lake *cache[[]string]

	mutex   sync.Mutex
	planned FolderIndex
	claims  map[meta.Name]folderClaim
	// vacated has the old names of the tables that are being renamed.
	vacated map[meta.Name]bool
}

// folderClaim is a folder as a plan leaves it.
type folderClaim struct {
	evolve.Folder
	isNew bool
	// isJudged is false for a table that only changes its name.
	isJudged bool
	allowed  evolve.Permission
}

// FolderChange is a plan for one table, as far as its folder is concerned. Its tables are logical ones.
type FolderChange struct {
	// Before is nil for a create. After has no location if the server is to choose one.
	Before, After *meta.Table
	Allowed       evolve.Permission
	// Dropped reports the tables that are certain to be dropped first. It may be nil.
	Dropped func(meta.Name) bool
}

// JudgeFolder finds the tables that would share a folder with a new, moved or newly purging one: those on the server, and
// those that earlier calls were about. It writes and locks nothing.
func (c *Client) JudgeFolder(ctx context.Context, change FolderChange) (finding.List, error) {
	claim, err := c.claimOf(ctx, change)
	isRename := change.Before != nil && change.Before.FullName() != claim.Table
	if err != nil || claim.Location == "" || !claim.isJudged && !isRename {
		return nil, err
	}
	found := c.folders.enter(claim, change.Before)
	if !claim.isJudged {
		return found, nil
	}
	concerns := func(other evolve.Folder) bool {
		_, concerned := evolve.JudgeFolder(claim.Folder, other, claim.isNew)
		return concerned && !c.folders.isPlanned(other.Table) && (change.Dropped == nil || !change.Dropped(other.Table))
	}
	neighbours, err := c.storedNeighbours(ctx, claim.Folder, claim.Deletes || claim.CleanUp != "", concerns)
	for _, other := range neighbours {
		verdict, _ := evolve.JudgeFolder(claim.Folder, other, claim.isNew)
		found = append(found, verdict)
	}
	return evolve.Report{Findings: found}.Allow(change.Allowed).Findings, err
}

func (c *Client) claimOf(ctx context.Context, change FolderChange) (folderClaim, error) {
	claim := folderClaim{Folder: evolve.FolderOf(change.After), isNew: change.Before == nil, isJudged: true, allowed: change.Allowed}
	if change.Before != nil {
		before := evolve.FolderOf(change.Before)
		claim.isJudged = engine.Relocated(change.Before, change.After) || claim.Deletes && !before.Deletes || claim.CleanUp != before.CleanUp
		if !claim.isJudged && change.Before.Type == meta.ManagedTable || change.Before.IsTranslated() && before.Table != claim.Table {
			claim.Location = "" // A rename may move it.
		}
		return claim, nil
	}
	// An Iceberg table without a location gets a folder that nobody has.
	kind := engine.KindOf(change.After)
	if claim.Location != "" || kind.KeepsOwnSchema() {
		return claim, nil
	}
	database, err := c.Database(ctx, change.After.Database)
	if found, err := driver.Exists(database, err); !found {
		return claim, err
	}
	parent := database.Location
	if kind == engine.ACID && database.ManagedLocation != "" {
		parent = database.ManagedLocation
	}
	if parent != "" {
		claim.Location, claim.Default = strings.TrimRight(parent, "/")+"/"+claim.Table.Object, true
	}
	return claim, nil
}

// enter records a claim, and judges it against the earlier ones.
func (f *folders) enter(claim folderClaim, before *meta.Table) (found finding.List) {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	if f.claims[claim.Table].Folder != claim.Folder {
		f.planned.Add(claim.Folder)
	}
	f.claims[claim.Table] = claim
	if before != nil && before.FullName() != claim.Table {
		f.vacated[before.FullName()] = true
	}
	for folder := range f.planned.Around(claim.Folder) {
		other := f.claims[folder.Table]
		if verdict, concerned := judgePair(claim, other); concerned && other.Folder == folder {
			found = append(found, verdict)
		}
		if len(found) == mostNeighbours {
			break
		}
	}
	return found
}

func (f *folders) isPlanned(name meta.Name) bool {
	f.mutex.Lock()
	defer f.mutex.Unlock()
	_, isClaimed := f.claims[name]
	return isClaimed || f.vacated[name]
}

// judgePair gives the stricter of the two tables' verdicts on each other. Terraform plans them in any order, so the
// permission of either one is enough.
func judgePair(claim, other folderClaim) (verdict finding.Finding, concerned bool) {
	if claim.isJudged {
		verdict, concerned = evolve.JudgeFolder(claim.Folder, other.Folder, claim.isNew)
	}
	reverse, isConcerned := evolve.JudgeFolder(other.Folder, claim.Folder, other.isNew)
	if other.isJudged && isConcerned && (!concerned || reverse.Level == finding.Error && verdict.Level != finding.Error) {
		verdict, concerned = reverse, true
		verdict.Message = "The same run plans the table " + other.Table.String() + ". " + verdict.Message
	}
	if verdict.Remedy.Action != finding.Allow {
		return verdict, concerned
	}
	mirrored := verdict
	verdict.Subject, mirrored.Subject = claim.NameOf(other.Folder), other.NameOf(claim.Folder)
	if claim.allowed != nil && claim.allowed(verdict) || other.allowed != nil && other.allowed(mirrored) {
		verdict.Level, verdict.Remedy = finding.Warning, finding.Allowed.Remedy()
	}
	return verdict, concerned
}

// storedNeighbours returns a few of the server's tables around a folder that concerns picks, as they are now.
func (c *Client) storedNeighbours(
	ctx context.Context, folder evolve.Folder, isWide bool, concerns func(evolve.Folder) bool,
) (neighbours []evolve.Folder, err error) {
	databases, err := c.databasesToSearch(ctx, folder, isWide)
	if err != nil {
		return nil, err
	}
	if len(databases) > 1 {
		c.loadFolders(ctx, databases)
	}
	for _, database := range databases {
		index, err := c.storedFolders(ctx, database)
		if err != nil {
			return neighbours, err
		}
		for other := range index.Around(folder) {
			if !concerns(other) {
				continue
			}
			stored, err := c.storedTable(ctx, other.Table)
			if errors.Is(err, driver.ErrNotFound) {
				continue
			} else if err != nil {
				return neighbours, err
			}
			if now := evolve.FolderOf(engine.Logical(stored)); concerns(now) {
				neighbours = append(neighbours, now)
			}
			if len(neighbours) == mostNeighbours {
				return neighbours, nil
			}
		}
	}
	return neighbours, nil
}

// tablesInside lists a few of the other tables, stored or planned, whose files are in a table's folder.
func (c *Client) tablesInside(ctx context.Context, folder evolve.Folder, leaving Leaving) ([]string, error) {
	if folder.Location == "" {
		return nil, nil
	}
	stored, err := c.storedNeighbours(ctx, folder, true, func(other evolve.Folder) bool {
		return folder.Holds(other) && !c.folders.isPlanned(other.Table) && (leaving == nil || !leaving.Table(other.Table))
	})
	var names []string
	for _, other := range stored {
		names = append(names, other.Table.String())
	}
	c.folders.mutex.Lock()
	defer c.folders.mutex.Unlock()
	for other := range c.folders.planned.Around(folder) {
		if folder.Holds(other) && c.folders.claims[other.Table].Folder == other {
			names = append(names, other.Table.String())
		}
	}
	return names, err
}

// checkDeletesOwnFiles refuses to delete a folder that holds another table's files.
func (c *Client) checkDeletesOwnFiles(ctx context.Context, table *meta.Table, leaving Leaving) error {
	others, err := c.tablesInside(ctx, evolve.FolderOf(table), leaving)
	if len(others) == 0 {
		return err
	}
	return finding.Finding{
		Code: finding.CodeFolderInUse, Path: finding.Path{"delete_data"}, Provisional: true, Remedy: finding.KeepFiles.Remedy(),
		Message: "the folder " + table.Location + " also holds the files of " + SomeNames(others) + ", which the drop would delete",
	}
}
