package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"terraform-provider-metastore/internal/backend"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/project/planfile"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/storage/filestore"
)

const howToMakePlan = `Make a plan's JSON with these two commands, or with tofu in place of terraform:

  terraform plan -out=tfplan
  terraform show -json tfplan > plan.json`

// planInput has the flags of the commands that read a plan.
type planInput struct {
	lake
	folder, provider string
	offline          bool
}

func (p *planInput) bindFlags(flags *pflag.FlagSet) {
	flags.StringVar(&p.folder, "dir", ".", "`folder` of the configuration that the plan was made from")
	flags.BoolVar(&p.offline, "offline", false, "ask no server, even if the environment names one")
	flags.StringVar(&p.provider, "provider", "", "`alias` of the provider block whose server the connection flags name")
	p.lake.bindFlags(flags)
}

// readPlan takes "-" for standard input. It also tells when the file was written, if it is one.
func readPlan(path string) (plan *planfile.Plan, saved time.Time, err error) {
	file := os.Stdin
	if path != "-" {
		if file, err = os.Open(path); err != nil { //nolint:gosec // The user names the file.
			return nil, saved, fmt.Errorf("%w. %s", err, howToMakePlan)
		}
		defer file.Close()
	}
	if info, err := file.Stat(); err == nil && info.Mode().IsRegular() {
		saved = info.ModTime()
	} else if err == nil && info.IsDir() {
		return nil, saved, fmt.Errorf("%s is a folder. %s", path, howToMakePlan)
	}
	plan, err = planfile.Read(file)
	if _, isOther := errors.AsType[*planfile.NotAPlanError](err); isOther {
		return nil, saved, fmt.Errorf("%s is no plan: %w. %s", path, err, howToMakePlan)
	} else if err != nil {
		return nil, saved, fmt.Errorf("cannot read %s: %w", path, err)
	}
	return plan, saved, nil
}

// open connects to the server that the flags or the environment name, if they do, and tells which of the plan's servers
// that is. It never takes a server from the plan, since a pull request could aim this process's login anywhere.
func (p *planInput) open(ctx context.Context, plan *planfile.Plan) (env reconcile.Env, server string, err error) {
	wanted := "metastore"
	if p.provider != "" {
		wanted += "." + strings.TrimPrefix(p.provider, "metastore.")
	}
	isElsewhere := func(r *planfile.Resource) bool { return r.Server != plan.Resources[0].Server }
	if i := slices.IndexFunc(plan.Resources, func(r *planfile.Resource) bool { return r.Provider == wanted || r.Provider == p.provider }); i >= 0 {
		server, env.Readers = plan.Resources[i].Server, plan.Resources[i].Readers
	} else if p.provider != "" {
		return env, "", fmt.Errorf("no resource of the plan uses the provider %s. It has: %s", wanted, providersOf(plan))
	} else if len(plan.Resources) > 0 && !slices.ContainsFunc(plan.Resources, isElsewhere) {
		server, env.Readers = plan.Resources[0].Server, plan.Resources[0].Readers
	} else if len(plan.Resources) > 0 && p.given() && !p.offline {
		return env, "", fmt.Errorf("the plan has several servers. Say with --provider which one the flags name: %s", providersOf(plan))
	}
	if p.offline {
		return env, server, nil
	}
	settings, err := p.settings.Resolve()
	if err != nil || !settings.NamesServer() && !p.given() {
		return env, server, err
	}
	// These commands commit nothing, and the provider has held the plan to its own delta_commits.
	env.Files = backend.OpenerOf(ctx).Storage(filestore.WithHDFS(p.hdfs, settings).AssumeConditionalDeltaCommits())
	env.Client, err = backend.OpenerOf(ctx).Open(settings, catalog.Config{ReadOnly: true, Readers: env.Readers, Files: env.Files})
	return env, server, err
}

func providersOf(plan *planfile.Plan) string {
	names := attrs.Convert(plan.Resources, func(r *planfile.Resource) string { return r.Provider })
	slices.Sort(names)
	return strings.Join(slices.Compact(names), ", ")
}
