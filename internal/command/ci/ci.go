// Package ci has the three jobs of a repository: the review of a pull request, the apply after a merge, and the nightly
// search for drift. Each runs Terraform or OpenTofu in many folders, and writes one report.
package ci

import (
	"context"
	"errors"
	"os"
	"sync"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/command/review"
	"terraform-provider-metastore/internal/command/rules"
	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/project/repository"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/report"
)

// Options qualify a job.
type Options struct {
	// Dir is searched for folders. Paths, if there are any, limit the job to the folders at or below them.
	Dir   string
	Paths []string
	// Base, if set, limits the job to the folders that changed since that commit.
	Base string
	// Program is the absolute path of Terraform or OpenTofu, and Parallel is how many of them run at once.
	Program  string
	Parallel int
	// Open connects to a catalog, and to the storage and the access control that a provider block names beside it.
	Open func(block attrs.Object, settings connection.Settings, config catalog.Config) (reconcile.Env, review.Access, error)
	// TrustsEnvironment lets the environment name the server of a provider block whose own address cannot be told.
	TrustsEnvironment bool
	// Log is told of each step, from one goroutine at a time.
	Log func(line string)

	// Rules gives a folder's house rules, and All has them judge what is unchanged too. Apply uses neither.
	Rules func(folder string) (*rules.Set, error)
	All   bool
	// Dropped is for Drift, as pull.Options has it. Doctor adds doctor's findings on the declared databases to its report.
	Dropped, Doctor bool
}

// Result is the end of a job that has something to report.
type Result struct {
	Report *report.Report
	// IsIncomplete is set if the job could not do its work in some folder.
	IsIncomplete bool
	// HasPulled is set if the job changed files.
	HasPulled bool
}

type job struct {
	Options
	repository *repository.Repository
	// folders are those that the job works on.
	folders []*repository.Folder
	// sharedStates has the folders that must not be planned.
	sharedStates map[*repository.Folder]string
	// plansDir holds the saved plans. Only this user can read it.
	plansDir string
	result   Result

	logging, installing sync.Mutex
	// systems has the access control of each open server.
	systems map[string]review.Access
}

// run finds the folders, does the work, and deletes the plans whatever happens.
func run(ctx context.Context, name string, options Options, changes changesFunc, work func(*job, context.Context) error) (_ Result, err error) {
	j := &job{Options: options, result: Result{Report: &report.Report{Command: "ci " + name}}}
	if workspace := os.Getenv("TF_WORKSPACE"); workspace != "" && workspace != "default" {
		return Result{}, errors.New("TF_WORKSPACE is set, but ci cannot pass it on, and would use another state. Unset it, and give each state a folder")
	}
	if err := j.selectFolders(ctx, changes); err != nil {
		return Result{}, err
	}
	if j.plansDir, err = os.MkdirTemp("", "metastore-plans-"); err != nil {
		return Result{}, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(j.plansDir)) }()
	if err := work(j, ctx); err != nil {
		return Result{}, err
	}
	j.result.Report.SortFindings()
	return j.result, nil
}
