package ci

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/parallel"
	"terraform-provider-metastore/internal/project/planfile"
	"terraform-provider-metastore/internal/project/repository"
	"terraform-provider-metastore/internal/report"
)

// changesFunc is one of the repository's ways to compare with a base.
type changesFunc func(ctx context.Context, r *repository.Repository, base string) (repository.Changes, error)

func (j *job) selectFolders(ctx context.Context, changesSince changesFunc) (err error) {
	if j.repository, err = repository.Open(j.Dir); err != nil {
		return err
	}
	j.folders, j.sharedStates = j.repository.Folders, j.repository.SharedStates()
	if len(j.Paths) > 0 {
		if j.folders, err = j.repository.Select(j.Paths); err != nil {
			return err
		}
	}
	if passed := j.repository.Unconfigured; len(passed) > 0 {
		j.note(`These folders were passed over, since they have no provider "metastore" block and no folder calls them: %s.`, strings.Join(passed, ", "))
	}
	var changes repository.Changes
	// GitHub and GitLab give a row of zeros for the commit before a first push.
	if strings.Trim(j.Base, "0") != "" {
		if changes, err = changesSince(ctx, j.repository, j.Base); errors.Is(err, errWholeRepository) {
			j.note("Every folder was planned, since %v.", err)
		} else if err != nil {
			return err
		} else {
			j.folders = slices.DeleteFunc(slices.Clone(j.folders), func(f *repository.Folder) bool { return !slices.Contains(changes.Folders, f) })
		}
	}
	for _, name := range changes.Removed {
		j.add(report.Finding{
			Finding: finding.Finding{
				Code: finding.CodeFolderRemoved, Level: finding.Warning, Object: name,
				Message: "The folder is gone. Nothing is dropped: its objects stay on the server, and its state stays in the backend",
			},
			Advice: "To drop them, remove their declarations in one change, and the folder in the next. If it was renamed, move its state too",
		})
	}
	if len(j.repository.Folders)+len(changes.Removed) == 0 {
		return fmt.Errorf(`no folder in %s has a provider "metastore" block. Run this at the top of the repository, or name that with --dir`, j.Dir)
	}
	return nil
}

// errWholeRepository lets a job that only reads go on with every folder.
var errWholeRepository = errors.New("it is not known what changed")

// changesToRead is for the jobs that write nothing to a server, for which too many folders only cost time.
func changesToRead(ctx context.Context, r *repository.Repository, base string) (repository.Changes, error) {
	changes, err := r.ChangesOfBranch(ctx, base)
	if errors.Is(err, repository.ErrShallow) {
		err = fmt.Errorf("%w: %w", errWholeRepository, err)
	}
	return changes, err
}

// planAll plans in parallel. A plan that is to be applied takes the state's lock, and keeps its file.
func (j *job) planAll(ctx context.Context, folders []*repository.Folder, toApply bool) []*plan {
	return parallel.Map(j.Parallel, folders, func(folder *repository.Folder) *plan { return j.plan(ctx, folder, toApply) })
}

// planNeighbours plans the folders outside the job that may declare objects in the same databases as the plans do.
func (j *job) planNeighbours(ctx context.Context, plans []*plan) (neighbours []*plan) {
	var databases []string
	for _, p := range plans {
		databases = append(databases, p.databases()...)
	}
	others := slices.DeleteFunc(slices.Clone(j.repository.Folders), func(f *repository.Folder) bool {
		return slices.Contains(j.folders, f) || !f.MayDeclare(databases...)
	})
	for _, p := range j.planAll(ctx, others, false) {
		if p.Plan == nil {
			j.note("The folder %s may declare the same objects as one that changed, and its plan failed: %s", p.Name(), p.failures[0].Message)
		} else {
			p.isContext, neighbours = true, append(neighbours, p)
		}
	}
	return neighbours
}

// databases lists those that the plan declares, or declares tables or views in.
func (p *plan) databases() (names []string) {
	for _, r := range p.resources() {
		if name := databaseOf(r); name != "" && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

func databaseOf(r *planfile.Resource) string {
	if !r.IsNamed() && r.Kind != "table_set" {
		return ""
	}
	return planfile.Name(r.Latest()).Database
}
