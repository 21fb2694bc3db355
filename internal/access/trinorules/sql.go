package trinorules

import (
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/mask"
)

func quoteText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func quoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

// enclosed ends the line first, in case the SQL ends with a comment.
func enclosed(sql string) string {
	if strings.Contains(sql, "--") {
		sql += "\n"
	}
	return "(" + sql + ")"
}

// isAmong is true for whoever runs the query, if they are one of the principals. It is never null.
func isAmong(who mask.Principals) string {
	if slices.Contains(who.Groups, mask.Everyone) {
		return "true"
	}
	var tests []string
	if len(who.Users) > 0 {
		tests = append(tests, "current_user IN ("+strings.Join(attrs.Convert(who.Users, quoteText), ", ")+")")
	}
	for _, group := range who.Groups {
		tests = append(tests, "contains(current_groups(), "+quoteText(group)+")")
	}
	if tests == nil {
		return "false"
	}
	return "(" + strings.Join(tests, " OR ") + ")"
}

// maskSQL shows the value to whoever is an exception of every policy.
func maskSQL(column string, policies []*mask.Policy, masked string) string {
	exempt := slices.Compact(attrs.Convert(policies, func(p *mask.Policy) string { return isAmong(p.Except) }))
	if slices.Contains(exempt, "false") {
		return masked
	}
	return "CASE WHEN " + strings.Join(exempt, " AND ") + " THEN " + quoteName(column) + " ELSE " + masked + " END"
}

// maskedValue has the column's type, or none. Its partial masks hide all of a value that is too short to have a rest.
func maskedValue(c mask.Column) string {
	name, columnType := quoteName(c.Column), "varchar"
	if len(c.Type.Params) > 0 {
		columnType = c.Type.String()
	}
	text := name
	if c.Type.Name == "char" {
		text = "rtrim(CAST(" + name + " AS varchar))"
	}
	var value string
	switch blank := "regexp_replace(" + text + ", '(?s).', 'x')"; c.Mask.Kind {
	case mask.Year:
		return "date_trunc('year', " + name + ")"
	case mask.Redact:
		value = "regexp_replace(regexp_replace(regexp_replace(" + text + `, '[\p{L}\p{M}&&[^\p{Lu}]]', 'x'), '\p{Lu}', 'X'), '\p{N}', '0')`
	case mask.Hash:
		value = "lower(to_hex(sha256(to_utf8(" + text + "))))"
	case mask.ShowLast4:
		value = "if(length(" + text + ") > 4, substr(" + blank + ", 5) || substr(" + text + ", -4), " + blank + ")"
	case mask.ShowFirst4:
		value = "if(length(" + text + ") > 4, substr(" + text + ", 1, 4) || substr(" + blank + ", 5), " + blank + ")"
	case mask.Custom:
		// An error could quote the value.
		return "try(CAST(" + enclosed(strings.ReplaceAll(c.Mask.Expression, mask.ColumnToken, name)) + " AS " + columnType + "))"
	default:
		return "NULL"
	}
	return "CAST(" + value + " AS " + columnType + ")"
}

func filterSQL(filters []RowFilter) string {
	return strings.Join(attrs.Convert(filters, func(f RowFilter) string {
		var passes []string
		if named := isAmong(f.Who); named != "true" {
			passes = append(passes, "NOT "+named)
		}
		if !f.Except.IsEmpty() {
			passes = append(passes, isAmong(f.Except))
		}
		return "(" + strings.Join(append(passes, enclosed(f.SQL)), " OR ") + ")"
	}), " AND ")
}

// needingColumns adds a condition to a filter, which may be empty. The condition is always true, and fails to compile once a
// column that must exist is gone. Trino would ignore the mask of a renamed column, and show its values under the new name.
func needingColumns(filter string, columns []columnRule) string {
	var mentions []string
	for _, c := range columns {
		if c.mustExist {
			mentions = append(mentions, quoteName(c.Name)+" IS NULL")
		}
	}
	if mentions == nil {
		return filter
	}
	return strings.TrimPrefix(filter+" AND (true OR "+strings.Join(mentions, " OR ")+")", " AND ")
}
