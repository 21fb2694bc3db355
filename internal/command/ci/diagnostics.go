package ci

import (
	"bytes"
	"encoding/json"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"terraform-provider-metastore/internal/config/release"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/project/planfile"
	"terraform-provider-metastore/internal/report"
)

// runLog is what plan and apply print with -json.
type runLog []logLine

type logLine struct {
	Type       string
	Message    string `json:"@message"`
	Diagnostic *struct {
		tfjson.Diagnostic
		Address string
	}
}

// readLog passes over what is not JSON, such as a wrapper's own words.
func readLog(text []byte) (lines runLog) {
	for raw := range bytes.Lines(text) {
		var line logLine
		if json.Unmarshal(raw, &line) == nil && (line.Diagnostic != nil || line.Type == "change_summary") {
			lines = append(lines, line)
		}
	}
	return lines
}

// summary is like "Resources: 1 added, 0 changed, 0 destroyed".
func (l runLog) summary() (text string) {
	for _, line := range l {
		if line.Diagnostic == nil {
			text = strings.Trim(strings.TrimPrefix(line.Message, "Apply complete!"), " .")
		}
	}
	return text
}

// withoutWarningsOf leaves out what an apply repeats from its plan, which the review has reported in its own words.
func (l runLog) withoutWarningsOf(planned runLog) runLog {
	isPlanned := map[[2]string]bool{}
	for _, line := range planned {
		if d := line.Diagnostic; d != nil {
			isPlanned[[2]string{d.Address, d.Summary}] = true
		}
	}
	return slices.DeleteFunc(l, func(line logLine) bool {
		d := line.Diagnostic
		return d != nil && d.Severity != tfjson.DiagnosticSeverityError && isPlanned[[2]string{d.Address, d.Summary}]
	})
}

// asksForInit takes the error that the run ended with, which has what it printed outside the log.
func (l runLog) asksForInit(err error) bool {
	text := err.Error()
	for _, line := range l {
		if line.Diagnostic != nil {
			text += " " + line.Diagnostic.Summary + " " + line.Diagnostic.Detail
		}
	}
	text = squeezed(text)
	return strings.Contains(text, "terraform init") || strings.Contains(text, "tofu init") || strings.Contains(text, "Required plugins are not installed")
}

// findingsOf gives the errors of a run the code. It keeps the warnings of an apply, which no review could have seen.
// shown is nil if there is no plan to tell the sensitive values.
func (p *plan) findingsOf(code string, output runLog, err error, shown *planfile.Plan) []report.Finding {
	var r report.Report
	for _, line := range output {
		d := line.Diagnostic
		if d == nil || d.Severity != tfjson.DiagnosticSeverityError && code != finding.CodeApplyFailed {
			continue
		}
		f := report.Finding{Finding: finding.Finding{Code: code, Object: p.Name()}}
		if d.Severity != tfjson.DiagnosticSeverityError {
			f.Code, f.Level = finding.CodeApplyWarning, finding.Warning
		}
		// The last paragraph says what to do. As advice, it is not cut off with a long message.
		paragraphs := strings.Split(strings.TrimSpace(d.Detail), "\n\n")
		if len(paragraphs) > 1 {
			paragraphs, f.Advice = paragraphs[:len(paragraphs)-1], squeezed(paragraphs[len(paragraphs)-1])
		}
		f.Message = strings.TrimSuffix(d.Summary+": "+squeezed(strings.Join(paragraphs, " ")), ": ")
		if d.Address != "" {
			f.Address = p.Name() + ":" + d.Address
		}
		if d.Range != nil {
			f.Place = report.Place{Path: filepath.Join(p.Path, d.Range.Filename), Line: d.Range.Start.Line, Column: d.Range.Start.Column}
		}
		// An interrupted run repeats its last words.
		if !slices.ContainsFunc(r.Findings, func(other report.Finding) bool { return reflect.DeepEqual(other, f) }) {
			r.Findings = append(r.Findings, f)
		}
	}
	if err != nil && !slices.ContainsFunc(r.Findings, func(f report.Finding) bool { return f.Level == finding.Error }) {
		r.Findings = append(r.Findings, p.findingOfError(code, err))
	}
	if shown != nil {
		r.Redact(shown.Secrets, planfile.Withheld)
	}
	return r.Findings
}

// findingOfError is for a run that printed its error as plain text, as init does.
func (p *plan) findingOfError(code string, err error) report.Finding {
	text := squeezed(err.Error())
	if _, printed, found := strings.Cut(text, "Error: "); found {
		text = printed
	}
	f := report.Finding{Finding: finding.Finding{Code: code, Object: p.Name(), Message: text}}
	if strings.Contains(text, release.Address) {
		f.Advice = "If the provider is not installed on this machine, run: " + release.Program + " install"
	}
	return f
}

func squeezed(text string) string { return strings.Join(strings.Fields(text), " ") }
