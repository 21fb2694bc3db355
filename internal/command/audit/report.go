package audit

import (
	"slices"
	"strconv"
	"strings"

	"terraform-provider-metastore/internal/access/readers"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/report"
)

// Values is the answer as the data source and the command's JSON have it.
func (a Answer) Values() attrs.Values {
	return attrs.Values{
		"readers": attrs.Listed(attrs.Convert(a.Rows, func(r Row) attrs.Values {
			view, viewColumn := "", ""
			if len(r.Through) > 0 {
				view, viewColumn = r.At.Table.String(), r.At.Column
			}
			first, others := meta.Principal{Type: "everyone"}, r.Who
			if len(others) > 0 {
				first, others = others[0], others[1:]
			}
			return attrs.Values{
				"system": r.System, "principal_type": first.Type, "principal": attrs.NonEmpty(first.Name), "also_in": texts(others),
				"unless_in": texts(r.Unless), "masked_for": texts(r.MaskedFor), "rule": r.Rule, "roles": attrs.Listed(r.Roles), "column": r.Column,
				"view": attrs.NonEmpty(view), "view_column": attrs.NonEmpty(viewColumn), "through": texts(r.Through),
				"masked": r.Mask != "", "mask": attrs.NonEmpty(r.Mask), "row_filter": attrs.NonEmpty(r.RowFilter),
				"conditional": r.IsConditional, "assumed": r.IsAssumed,
			}
		})),
		"filtering_views": texts(a.Filters),
		"not_asked": attrs.Listed(attrs.Convert(a.Gaps, func(gap readers.Gap) attrs.Values {
			return attrs.Values{"system": gap.System, "reason": gap.Reason, "failed": gap.HasFailed}
		})),
	}
}

func texts[T interface{ String() string }](values []T) []string {
	return attrs.Listed(attrs.Convert(values, T.String))
}

// Report has a section for each system, with an entry for each reader. A system that failed is an error.
func (a Answer) Report() *report.Report {
	r := &report.Report{Command: "who-can-read"}
	sees := map[string]bool{}
	for _, rows := range groups(a.Rows, func(row Row) string { return row.System }) {
		section := report.Section{ID: rows[0].System, Title: strings.ToUpper(rows[0].System[:1]) + rows[0].System[1:]}
		for _, rows := range groups(rows, func(row Row) string { return row.Who.String() }) {
			entry := report.Entry{Object: rows[0].Who.String()}
			for _, alike := range groups(rows, func(row Row) string { return row.At.Table.String() + " " + row.How() }) {
				entry.Lines = append(entry.Lines, "reads "+a.what(alike)+" "+alike[0].How())
				sees[entry.Object] = sees[entry.Object] || alike[0].Mask == ""
			}
			section.Entries = append(section.Entries, entry)
		}
		r.Sections = append(r.Sections, section)
	}
	inClear := 0
	for _, isClear := range sees {
		if isClear {
			inClear++
		}
	}
	r.Summary = report.Count(len(sees), "principal") + " can read " + strings.TrimSuffix(a.Table.String()+"."+a.Column, ".") + ", " +
		strconv.Itoa(inClear) + " of them without a mask."
	if a.IsPartial() {
		r.Summary = "The answer is incomplete. As far as it goes, " + r.Summary
	}
	if len(a.Filters) > 0 {
		r.Notes = append(r.Notes, "These views show none of the values, and filter, join, group or sort by them: "+catalog.SomeNames(texts(a.Filters))+".")
	}
	for _, gap := range a.Gaps {
		if gap.HasFailed {
			r.Findings = append(r.Findings, report.Finding{Finding: finding.Finding{
				Code: finding.CodeNotAsked, Object: gap.System, Message: "It could not be asked, so readers may be missing: " + gap.Reason,
			}})
		} else {
			r.Notes = append(r.Notes, "Not asked: "+gap.System+", since "+gap.Reason+".")
		}
	}
	return r
}

// what names the columns of rows that differ in nothing else.
func (a Answer) what(rows []Row) string {
	columns := slices.Compact(slices.Sorted(slices.Values(attrs.Convert(rows, func(row Row) string { return row.At.Column }))))
	table := rows[0].At.Table.String()
	switch {
	case len(columns) == 1:
		return table + "." + columns[0]
	case len(rows[0].Through) == 0 && len(columns) == len(a.Columns):
		return "all of " + table
	}
	return table + " (" + strings.Join(columns, ", ") + ")"
}

// How says whether the reader gets the values, by which rule, and with which limits.
func (r Row) How() string {
	parts := []string{"in the clear"}
	if r.Mask != "" {
		parts[0] = "masked with " + r.Mask
	}
	if len(r.Through) > 0 {
		parts = append(parts, "through the view "+strings.Join(texts(r.Through), ", then "))
	}
	if r.IsAssumed {
		parts = append(parts, "which could not be analysed")
	}
	parts = append(parts, r.Reason())
	if r.RowFilter != "" {
		parts = append(parts, "only where "+r.RowFilter)
	}
	if len(r.Unless) > 0 {
		parts = append(parts, "but not for "+strings.Join(texts(r.Unless), " or "))
	}
	if len(r.MaskedFor) > 0 {
		parts = append(parts, "but masked for "+strings.Join(texts(r.MaskedFor), " or "))
	}
	if r.IsConditional {
		parts = append(parts, "or less under a condition or a schedule")
	}
	return strings.Join(parts, ", ")
}

// groups keeps the order in which each key first comes.
func groups(rows []Row, key func(Row) string) (grouped [][]Row) {
	positions := map[string]int{}
	for _, row := range rows {
		i, isSeen := positions[key(row)]
		if !isSeen {
			i, grouped = len(grouped), append(grouped, nil)
			positions[key(row)] = i
		}
		grouped[i] = append(grouped[i], row)
	}
	return grouped
}
