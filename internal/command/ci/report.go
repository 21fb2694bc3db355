package ci

import (
	"fmt"
	"slices"

	"terraform-provider-metastore/internal/project/repository"
	"terraform-provider-metastore/internal/report"
)

func (j *job) add(findings ...report.Finding) {
	j.result.Report.Findings = append(j.result.Report.Findings, findings...)
}

// fail reports work that could not be done.
func (j *job) fail(findings ...report.Finding) {
	j.add(findings...)
	j.result.IsIncomplete = j.result.IsIncomplete || len(findings) > 0
}

func (j *job) note(format string, args ...any) {
	if note := fmt.Sprintf(format, args...); !slices.Contains(j.result.Report.Notes, note) {
		j.result.Report.Notes = append(j.result.Report.Notes, note)
	}
}

// include adds another command's report to the job's, section by section.
func (j *job) include(other *report.Report) {
	r := j.result.Report
	j.add(other.Findings...)
	for _, note := range other.Notes {
		j.note("%s", note)
	}
	for _, section := range other.Sections {
		if i := slices.IndexFunc(r.Sections, func(own report.Section) bool { return own.ID == section.ID }); i >= 0 {
			r.Sections[i].Entries = append(r.Sections[i].Entries, section.Entries...)
		} else {
			r.Sections = append(r.Sections, section)
		}
	}
}

// listFolder says in the report what became of a folder.
func (j *job) listFolder(name, outcome string) {
	j.include(&report.Report{Sections: []report.Section{{ID: "folders", Title: "Folders", Entries: []report.Entry{{Object: name, Action: outcome}}}}})
}

// scope is like "2 of 50 folders".
func (j *job) scope() string {
	all := report.Count(len(j.repository.Folders), "folder")
	if len(j.folders) == len(j.repository.Folders) {
		return all
	}
	return fmt.Sprintf("%d of %s", len(j.folders), all)
}

func (j *job) log(folder *repository.Folder, format string, args ...any) {
	j.logging.Lock()
	defer j.logging.Unlock()
	j.Log(fmt.Sprintf("%q: ", folder.Name()) + fmt.Sprintf(format, args...))
}
