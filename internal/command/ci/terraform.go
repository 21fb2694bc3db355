package ci

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/hashicorp/terraform-exec/tfexec"

	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/project/planfile"
	"terraform-provider-metastore/internal/project/repository"
	"terraform-provider-metastore/internal/report"
)

// stateLockWait is how long a run waits for another to let go of a state. It is also how long an interrupted apply may
// take to finish its writes and save the state.
const stateLockWait = 5 * time.Minute

// plan is the end of one folder's plan.
type plan struct {
	*repository.Folder
	// Plan is nil if there are failures.
	*planfile.Plan
	failures   []report.Finding
	hasChanges bool
	// output is what the plan printed.
	output runLog
	// isContext marks the plan of a folder that the job does not work on.
	isContext bool

	terraform *tfexec.Terraform
	// file is the saved plan, and finished is when it was written.
	file     string
	finished time.Time
}

func (p *plan) resources() []*planfile.Resource {
	if p.Plan == nil {
		return nil
	}
	return p.Resources
}

func (j *job) plan(ctx context.Context, folder *repository.Folder, toApply bool) *plan {
	p, started := &plan{Folder: folder}, time.Now()
	output, err := j.savePlan(ctx, p, toApply)
	p.output, p.finished = output, time.Now()
	// A plan that fails is saved too, and says which values are sensitive.
	shown, showErr := p.show(ctx)
	if err == nil {
		err = showErr
	}
	if err != nil || !toApply {
		// What stays here goes with the whole folder of plans.
		_ = os.Remove(p.file)
	}
	if err != nil {
		p.failures = p.findingsOf(finding.CodePlanFailed, output, err, shown)
		j.log(folder, "the plan failed")
		return p
	}
	p.Plan = shown
	p.InFolder(p.Name())
	j.log(folder, "planned in %.1f s", time.Since(started).Seconds())
	return p
}

func (j *job) savePlan(ctx context.Context, p *plan, toApply bool) (output runLog, err error) {
	if other, isShared := j.sharedStates[p.Folder]; isShared {
		return nil, fmt.Errorf("It has the same state as %s, so each would drop what the other declares. Give its backend a key of its own", other)
	}
	dir, err := os.MkdirTemp(j.plansDir, "")
	if err == nil {
		p.file, err = filepath.Abs(filepath.Join(dir, "plan"))
	}
	if err == nil {
		p.terraform, err = tfexec.NewTerraform(p.Path, j.Program)
	}
	if err != nil {
		return nil, err
	}
	// Windows has no interrupts to wait after.
	_ = p.terraform.SetWaitDelay(stateLockWait)
	if err := p.WriteBackend(); err != nil {
		return nil, err
	}
	attempt := func() (runLog, error) {
		var text bytes.Buffer
		p.hasChanges, err = p.terraform.PlanJSON(ctx, &text, tfexec.Out(p.file), tfexec.Lock(toApply), tfexec.LockTimeout(stateLockWait.String()))
		return readLog(text.Bytes()), printable(ctx, err)
	}
	// init takes half as long as a small plan, and a folder that has had one seldom needs another. The plan says if it does.
	if _, err := os.Stat(filepath.Join(p.Path, ".terraform")); err == nil {
		if output, err := attempt(); err == nil || !output.asksForInit(err) {
			return output, err
		}
	}
	if err := j.initialise(ctx, p); err != nil {
		return nil, err
	}
	return attempt()
}

func (j *job) initialise(ctx context.Context, p *plan) error {
	// Two inits at once can leave half a provider in a shared cache.
	if os.Getenv("TF_PLUGIN_CACHE_DIR") != "" {
		j.installing.Lock()
		defer j.installing.Unlock()
	}
	p.terraform.SetStdout(io.Discard)
	return printable(ctx, p.terraform.Init(ctx))
}

// show keeps the plan's JSON in memory, since that has secrets in clear.
func (p *plan) show(ctx context.Context) (*planfile.Plan, error) {
	if _, err := os.Stat(p.file); err != nil {
		return nil, errors.New("no plan was saved")
	}
	var text bytes.Buffer
	p.terraform.SetStdout(&text)
	defer p.terraform.SetStdout(io.Discard)
	if _, err := p.terraform.ShowPlanFile(ctx, p.file); err != nil {
		return nil, printable(ctx, err)
	}
	return planfile.Read(&text)
}

// apply returns Terraform's count of what it did, or the errors. Warnings come with either.
func (j *job) apply(ctx context.Context, p *plan) (outcome string, findings []report.Finding, err error) {
	defer os.Remove(p.file)
	j.log(p.Folder, "applying")
	var text bytes.Buffer
	err = printable(ctx, p.terraform.ApplyJSON(ctx, &text, tfexec.DirOrPlan(p.file), tfexec.LockTimeout(stateLockWait.String())))
	output := readLog(text.Bytes()).withoutWarningsOf(p.output)
	if err != nil {
		j.log(p.Folder, "the apply failed")
	} else {
		j.log(p.Folder, "%s", output.summary())
	}
	return output.summary(), p.findingsOf(finding.CodeApplyFailed, output, err, p.Plan), err
}

// printable replaces the error of an interrupted run. If the interrupt comes just as Terraform starts, terraform-exec returns
// an error whose Error method panics, and a panic would leave the plans behind.
func printable(ctx context.Context, err error) error {
	if err != nil && ctx.Err() != nil {
		return ctx.Err()
	}
	return err
}
