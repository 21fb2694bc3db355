package pull

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/project/source"
	"terraform-provider-metastore/internal/report"
)

var (
	errChanged = errors.New("the file has changed since the plan was made")
	errOutside = errors.New("the file is outside the configuration's folder")
)

// write makes the proposals' edits, file by file, and reports them. It returns how many files it refused.
func (p *puller) write(ctx context.Context, proposals []proposal) (refused int, err error) {
	root, err := os.OpenRoot(p.Folder)
	if err != nil {
		return 0, err
	}
	defer root.Close()
	var files []*source.File
	byFile := map[*source.File][]proposal{}
	for _, proposed := range proposals {
		if byFile[proposed.site.file] == nil {
			files = append(files, proposed.site.file)
		}
		byFile[proposed.site.file] = append(byFile[proposed.site.file], proposed)
	}
	section, written := report.Section{ID: "pulled", Title: "Pulled"}, 0
	for _, file := range files {
		err := context.Cause(ctx)
		if err == nil {
			err = p.writeFile(root, file, byFile[file])
		}
		for _, proposed := range byFile[file] {
			switch {
			case err == nil:
				section.Entries = append(section.Entries, proposed.entry())
			case errors.Is(err, errChanged):
				p.leave(proposed.subject, finding.CodePullFileChanged, proposed.place(), "Plan again, and pull that plan",
					"Nothing was written: %v", err)
			default:
				p.leave(proposed.subject, finding.CodePullNotEditable, proposed.place(), proposed.advice, "Nothing was written: %v", err)
			}
		}
		if err == nil {
			written++
		} else if !errors.Is(err, errOutside) {
			refused++
		}
	}
	p.report.Summary = "Changed " + report.Count(written, "file") + "."
	if p.DryRun {
		section.Title, p.report.Summary = "Would pull", "Would change "+report.Count(written, "file")+"."
	}
	if len(files)+len(p.report.Findings) == 0 {
		p.report.Summary = "There is no drift to pull."
	}
	p.report.Sections = []report.Section{section}
	return refused, nil
}

func (p *puller) writeFile(root *os.Root, file *source.File, proposals []proposal) error {
	isNew := proposals[0].newFile
	path, err := p.inFolder(file.Path)
	if err != nil {
		return err
	}
	mode := fs.FileMode(0o644)
	if isNew {
		if _, err := root.Lstat(path); err == nil {
			return errChanged
		}
	} else if mode, err = p.checkUnchanged(root, path, file, proposals); err != nil {
		return err
	}
	text, err := edited(file, proposals)
	switch {
	case err != nil || p.DryRun:
		return err
	case proposals[0].removesFile:
		return root.Remove(path)
	}
	if err := root.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	return replaceFile(root, path, text, mode)
}

// inFolder gives a file's real path from the folder, so that a symbolic link stays one.
func (p *puller) inFolder(path string) (string, error) {
	folder, folderErr := realPath(p.Folder)
	target, targetErr := realPath(path)
	if err := errors.Join(folderErr, targetErr); err != nil {
		return "", err
	}
	relative, err := filepath.Rel(folder, target)
	if err != nil || !filepath.IsLocal(relative) || slices.Contains(strings.Split(filepath.ToSlash(relative), "/"), ".terraform") {
		return "", errOutside
	}
	return relative, nil
}

// realPath also serves a new file, in a folder that may be new too.
func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	if _, err := os.Lstat(absolute); errors.Is(err, fs.ErrNotExist) {
		folder, err := realPath(filepath.Dir(absolute))
		return filepath.Join(folder, filepath.Base(absolute)), err
	}
	return filepath.EvalSymlinks(absolute)
}

// checkUnchanged goes by the text where the plan has it, and otherwise by the time of the last change.
func (p *puller) checkUnchanged(root *os.Root, path string, file *source.File, proposals []proposal) (fs.FileMode, error) {
	info, err := root.Stat(path)
	if err != nil {
		return 0, err
	}
	current, err := root.ReadFile(path)
	if err != nil {
		return 0, err
	}
	// A plan's time is cut to the second.
	newer := !p.plan.Made.IsZero() && !info.ModTime().Before(p.plan.Made.Add(time.Second)) ||
		!p.PlanSaved.IsZero() && info.ModTime().After(p.PlanSaved)
	isStale := func(proposed proposal) bool { return proposed.stale || newer && !proposed.verified }
	if string(current) != file.Text || slices.ContainsFunc(proposals, isStale) {
		return 0, errChanged
	}
	if info.Mode().Perm()&0o200 == 0 {
		return 0, errors.New("the file is read-only")
	}
	return info.Mode().Perm(), nil
}

func edited(file *source.File, proposals []proposal) (string, error) {
	edits := attrs.Convert(proposals, func(proposed proposal) edit { return proposed.edit })
	slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Or(a.Start-b.Start, a.End-b.End) })
	var out strings.Builder
	at, made := 0, map[edit]bool{}
	for _, e := range edits {
		if made[e] {
			continue
		}
		if e.Start < at {
			return "", errors.New("two changes of the file overlap")
		}
		out.WriteString(file.Text[at:e.Start] + e.text)
		at, made[e] = e.End, true
	}
	out.WriteString(file.Text[at:])
	if file.IsHCL {
		if _, diags := hclsyntax.ParseConfig([]byte(out.String()), file.Path, hcl.InitialPos); diags.HasErrors() {
			return "", fmt.Errorf("the change does not fit the file's layout (%s)", diags[0].Summary)
		}
	}
	return out.String(), nil
}

// replaceFile leaves the old file or the new one, whatever happens meanwhile.
func replaceFile(root *os.Root, path, text string, mode fs.FileMode) error {
	partial := filepath.Join(filepath.Dir(path), ".pull-"+rand.Text())
	file, err := root.OpenFile(partial, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Chmod(mode), file.Sync(), file.Close()); err == nil {
		err = root.Rename(partial, path)
	}
	if err != nil {
		return errors.Join(err, root.Remove(partial))
	}
	return nil
}

// entry shows the lines that go and come, as a diff does.
func (p proposal) entry() report.Entry {
	text := p.site.file.Text
	start, end := lineStart(text, p.edit.Start), lineEnd(text, p.edit.End)
	before, after := text[start:end], text[start:p.edit.Start]+p.edit.text+text[p.edit.End:end]
	entry := report.Entry{Object: p.name, Address: p.resource.Address, Place: p.site.file.Place(start + narrowed(before, after).Start)}
	switch {
	case p.newFile:
		entry.Action, entry.Place = "new file", report.Place{Path: p.site.file.Path}
	case p.removesFile:
		entry.Action, entry.Place = "file removed", report.Place{Path: p.site.file.Path}
	default:
		entry.Lines = slices.Concat(linesOnlyIn(before, after, "- "), linesOnlyIn(after, before, "+ "))
		if len(entry.Lines) == 0 {
			entry.Action = "reordered"
		}
	}
	return entry
}

func linesOnlyIn(text, other, mark string) []string {
	shared := map[string]int{}
	for line := range strings.Lines(other) {
		shared[line]++
	}
	var lines []string
	for line := range strings.Lines(text) {
		shared[line]--
		if shared[line] < 0 && strings.TrimSpace(line) != "" {
			lines = append(lines, mark+strings.TrimSpace(line))
		}
	}
	return lines
}
