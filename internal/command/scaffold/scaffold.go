// Package scaffold writes the files of a new repository that are not about any one database: its settings, rules, hook,
// README and jobs.
package scaffold

import (
	"bytes"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"text/template"

	"terraform-provider-metastore/internal/command/rules"
	"terraform-provider-metastore/internal/config/release"
	"terraform-provider-metastore/internal/project/repository"
	"terraform-provider-metastore/internal/project/source"
)

// The services that jobs are written for.
const (
	GitHub = "github"
	GitLab = "gitlab"
)

// Options say what the files hold.
type Options struct {
	Service string
	// Terraform is "terraform" or "tofu".
	Terraform string
	// Ignored has the databases, tables and views that exist and are not declared. They are the only text from outside the
	// program in any of the files, and go only into the settings.
	Ignored []string
}

// File is a path from the top of the repository, with its content.
type File struct {
	Path string
	Text []byte
}

//go:embed templates
var templates embed.FS

const gitignore = ".gitignore"

// Files lists the repository's own files. The settings come last, so a repository that has them has had all the others.
func Files(options Options) ([]File, error) {
	type target struct{ path, template string }
	targets := []target{{"README.md", "README.md"}, {gitignore, "gitignore"}, {".pre-commit-config.yaml", "pre-commit.yml"}, {rules.FileName, "rules.hcl"}}
	if options.Service == GitLab {
		targets = append(targets, target{".gitlab-ci.yml", "gitlab.yml"})
	} else {
		for _, job := range []string{"review", "apply", "drift"} {
			targets = append(targets, target{".github/workflows/metastore-" + job + ".yml", "github-" + job + ".yml"})
		}
	}
	targets = append(targets, target{repository.SettingsFile, "settings.hcl"})
	// GitHub's expressions have the usual delimiters.
	all, err := template.New("").Delims("[[", "]]").Funcs(template.FuncMap{
		"program": func() string { return release.Program },
		"quote":   source.Render,
	}).ParseFS(templates, "templates/*")
	if err != nil {
		return nil, err
	}
	var files []File
	for _, t := range targets {
		var text bytes.Buffer
		if err := all.ExecuteTemplate(&text, t.template+".tmpl", options); err != nil {
			return nil, err
		}
		files = append(files, File{t.path, text.Bytes()})
	}
	return files, nil
}

// Create writes the file into the repository, and reports false if something of its name is there.
//
//nolint:gosec // The user's umask decides, as for any source file.
func (f File) Create(dir string) (bool, error) {
	path := filepath.Join(dir, f.Path)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return false, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	_, err = file.Write(f.Text)
	if err = errors.Join(err, file.Close()); err != nil {
		// A later run would keep half a file.
		return false, errors.Join(err, os.Remove(path))
	}
	return true, nil
}

// MissingPatterns lists what the repository's own .gitignore lacks. It is nil for any other file.
func (f File) MissingPatterns(dir string) []string {
	if f.Path != gitignore {
		return nil
	}
	// A file that cannot be read ignores nothing.
	own, _ := os.ReadFile(filepath.Join(dir, f.Path)) //nolint:gosec // The user's own file.
	var missing []string
	for line := range strings.Lines(string(f.Text)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' && !slices.Contains(strings.Fields(string(own)), line) {
			missing = append(missing, line)
		}
	}
	return missing
}
