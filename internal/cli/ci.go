package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/spf13/pflag"

	"terraform-provider-metastore/internal/backend"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/command/ci"
	"terraform-provider-metastore/internal/command/review"
	"terraform-provider-metastore/internal/config/accessconfig"
	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/config/storageconfig"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/report"
	"terraform-provider-metastore/internal/storage/filestore"
	"terraform-provider-metastore/internal/transport/webhdfs"
)

var ciCommand = command{
	use:     "ci",
	summary: "Review, apply, or pull drift, over all the folders of a repository",
	about:   `A folder counts if it has a provider "metastore" block, and no other folder calls it as a module.`,
	subcommands: []command{{
		use:     "review [FOLDER...]",
		summary: "Plan the folders, and judge all their plans in one report",
		about: "It writes nothing to a server, and locks no state.\n" +
			"Exit status: 0 clean, 2 errors found or a plan failed, 1 the command failed.",
		examples: []string{"ci review", "# Only the folders that a branch has changed", "ci review --base origin/main --summary review.md"},
		judges:   true,
		define:   defineCIReview,
	}, {
		use:     "apply [FOLDER...]",
		summary: "Apply the folders, in the order that their views need",
		about: "It first reviews the plans together, without the house rules, and leaves out each folder with an error. It needs a\n" +
			"state backend that outlives the checkout.\n" +
			"Exit status: 0 all is applied, 1 some folder is not.",
		examples: []string{"ci apply", "# Only the folders that changed since the last commit that was applied", "ci apply --base HEAD~1"},
		judges:   true,
		define:   defineCIApply,
	}, {
		use:     "drift [FOLDER...]",
		summary: "Write what changed on the servers into the files, and report what nothing declares",
		about: "It writes nothing to a server, and locks no state.\n" +
			"Exit status: 0 no drift, 2 drift was pulled or reported, 1 some folder could not be checked.",
		examples: []string{"ci drift", "ci drift --doctor --summary drift.md"},
		judges:   true,
		define:   defineCIDrift,
	}},
}

// defaultParallelFolders keeps a runner with 2 GB of memory out of trouble.
const defaultParallelFolders = 4

// ciRun has the flags that the three jobs share.
type ciRun struct {
	side
	flags   *pflag.FlagSet
	options ci.Options
	hdfs    accessconfig.HDFS
	summary string
	write   func(io.Writer, *report.Report) error
}

func newCIRun(flags *pflag.FlagSet) *ciRun {
	r := &ciRun{flags: flags, write: formatFlag(flags)}
	flags.StringVar(&r.options.Dir, "dir", ".", "`folder` of the repository")
	flags.StringVar(&r.options.Base, "base", "", "work only on the folders that changed since this `commit` or branch")
	flags.StringVar(&r.options.Program, "terraform", "", "`path` or name of Terraform or OpenTofu (default: terraform, or else tofu)")
	flags.IntVar(&r.options.Parallel, "parallel", defaultParallelFolders, "`number` of folders to work on at once")
	flags.StringVar(&r.summary, "summary", "", "`path` of a file that gets the report as Markdown too, as GitHub's job summary always does")
	r.bind(flags, "")
	bindStorageFlags(flags, &r.hdfs)
	return r
}

func defineCIReview(flags *pflag.FlagSet) action {
	r := newCIRun(flags)
	r.options.Rules = rulesFlag(flags)
	flags.BoolVar(&r.options.All, "all", false, "judge every object of the planned folders by the rules, and not only what changes")
	return func(ctx context.Context, stdout, stderr io.Writer) error {
		_, err := r.run(ctx, ci.Review, readsOnly, stdout, stderr)
		return err
	}
}

func defineCIApply(flags *pflag.FlagSet) action {
	r := newCIRun(flags)
	return func(ctx context.Context, stdout, stderr io.Writer) error {
		if connection.IsReadOnlyProcess() {
			return errors.New("nothing was applied, since " + connection.ReadOnlyVariable + " is set")
		}
		result, err := r.run(ctx, ci.Apply, mayWrite, stdout, stderr)
		if result.IsIncomplete {
			return errors.New("not every folder was applied, as the report says")
		}
		return err
	}
}

func defineCIDrift(flags *pflag.FlagSet) action {
	r := newCIRun(flags)
	r.options.Rules = rulesFlag(flags)
	flags.BoolVar(&r.options.Doctor, "doctor", false, "add the findings of doctor, which compares the declared databases with their storage")
	flags.BoolVar(&r.options.Dropped, "dropped", false, "remove the declarations of objects that were dropped on the server")
	return func(ctx context.Context, stdout, stderr io.Writer) error {
		result, err := r.run(ctx, ci.Drift, readsOnly, stdout, stderr)
		if result.IsIncomplete {
			return errors.New("not every folder was checked, as the report says")
		} else if err == nil && result.HasPulled {
			return errFound
		}
		return err
	}
}

// Whether a job's providers may write to their servers.
const readsOnly, mayWrite = false, true

// run returns errFound for a report with errors.
func (r *ciRun) run(
	ctx context.Context, job func(context.Context, ci.Options) (ci.Result, error), writes bool, stdout, stderr io.Writer,
) (result ci.Result, err error) {
	if r.options.Parallel < 1 {
		return result, usageError("--parallel must be at least 1")
	}
	if r.options.Program, err = findTerraform(r.options.Program); err != nil {
		return result, err
	}
	if err := r.setEnvironment(writes); err != nil {
		return result, err
	}
	r.options.Paths, r.options.TrustsEnvironment = r.flags.Args(), r.given()
	r.options.Log = func(line string) { fmt.Fprintln(stderr, line) }
	r.options.Open = func(block attrs.Object, settings connection.Settings, config catalog.Config) (reconcile.Env, review.Access, error) {
		return r.open(ctx, block, settings, config)
	}
	if result, err = job(ctx, r.options); err != nil {
		return result, err
	}
	err = r.write(stdout, result.Report)
	return result, cmp.Or(r.writeSummaries(result.Report), err)
}

// open reaches the storage and the access control as the provider has. A runner's environment alone may name other ones.
func (r *ciRun) open(
	ctx context.Context, block attrs.Object, settings connection.Settings, config catalog.Config,
) (env reconcile.Env, access review.Access, err error) {
	var systems accessSystems
	var hdfs accessconfig.HDFS
	systems.ranger, systems.sentry, hdfs = accessconfig.OfBlock(block)
	if block["hdfs"] == nil || len(r.hdfs.URLs) > 0 {
		hdfs = r.hdfs
	}
	storage := filestore.Settings{HDFS: func() (*webhdfs.Client, error) { return hdfs.Client(settings) }}
	storage.S3, storage.GCS, storage.Azure = storageconfig.OfBlock(block)
	// The job itself commits nothing, and the provider has held each plan to the delta_commits of its own block.
	config.Files = backend.OpenerOf(ctx).Storage(filestore.New(storage).AssumeConditionalDeltaCommits())
	env.Readers, env.Files = config.Readers, config.Files
	env.Client, err = backend.OpenerOf(ctx).Open(settings, config)
	return env, systems.around(settings, env.Client, hdfs), err
}

func findTerraform(given string) (string, error) {
	path, err := exec.LookPath(cmp.Or(given, "terraform"))
	if err != nil && given == "" {
		path, err = exec.LookPath("tofu")
	}
	if err != nil {
		return "", fmt.Errorf("%s was not found. Install it, or name it with --terraform", cmp.Or(given, "terraform or tofu"))
	}
	return filepath.Abs(path)
}

// setEnvironment changes this process's own, which is the only one that terraform-exec passes on with TF_VAR_ variables in it.
func (r *ciRun) setEnvironment(writes bool) error {
	here, err := os.Getwd()
	variables := r.settings.InFolder(here).Environment()
	if !writes {
		variables[connection.ReadOnlyVariable] = "true"
	}
	for name, value := range variables {
		err = errors.Join(err, os.Setenv(name, value))
	}
	// Folders that shared one data folder would share one backend.
	return errors.Join(err, os.Unsetenv("TF_DATA_DIR"))
}

func (r *ciRun) writeSummaries(found *report.Report) error {
	var markdown bytes.Buffer
	err := found.Write(&markdown, "markdown", false)
	for path, mode := range map[string]int{r.summary: os.O_TRUNC, os.Getenv("GITHUB_STEP_SUMMARY"): os.O_APPEND} {
		if path == "" {
			continue
		}
		file, openErr := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|mode, 0o666) //nolint:gosec // The user names the file, and the umask decides.
		if openErr != nil {
			return openErr
		}
		_, writeErr := file.Write(markdown.Bytes())
		err = errors.Join(err, writeErr, file.Close())
	}
	return err
}
