package fieldtree

import (
	"cmp"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/columns"
)

// Tracked cuts the actual columns down to what the recorded ones track: a comment or a default stays only where they have
// one. What has not changed keeps its recorded spelling.
func (s Syntax[D]) Tracked(recorded, actual []ColumnSpec) []ColumnSpec {
	declared := s.Columns(recorded)
	now, origins := trackComments(declared, s.Columns(actual))
	tracked := s.Specs(now)
	for i, at := range origins {
		if at < 0 {
			tracked[i].Default = nil
			continue
		}
		tracked[i].Default = recorded[at].Default
		if text := s.DefaultText(now[i]); recorded[at].Default != nil && text != s.DefaultText(declared[at]) {
			tracked[i].Default = new(cmp.Or(text, NoDefault))
		}
		if SameType(declared[at], now[i]) {
			tracked[i].Type = recorded[at].Type
		}
	}
	return tracked
}

// trackComments keeps a comment, at any depth, only where the recorded columns have one, and gives names their recorded
// spelling. origins has, for each column, the position of its recorded one, or -1.
func trackComments[D any](recorded, actual []Column[D]) (tracked []Column[D], origins []int) {
	renamed := Clone(recorded)
	followRenames(renamed, actual)
	positions := make(map[string]int, len(renamed))
	for i, c := range renamed {
		positions[strings.ToLower(c.Name)] = i
	}
	tracked, origins = Clone(actual), make([]int, len(actual))
	for i := range tracked {
		var was []Column[D]
		origins[i] = -1
		if at, isKnown := positions[strings.ToLower(tracked[i].Name)]; isKnown {
			origins[i], was, tracked[i].Name = at, renamed[at:at+1], renamed[at].Name
		}
		for _, field := range Flatten(tracked[i : i+1]) {
			if old := field.In(was); old == nil || old.Comment == nil {
				field.Comment = nil
			} else {
				field.Name, field.Comment = old.Name, new(field.CommentText())
			}
		}
	}
	return tracked, origins
}

// followRenames gives each recorded field, at any depth, the name that it seems to have now. A statement and a state know no
// field ids. A field that has lost its comment with its name is taken for a new one.
func followRenames[D any](recorded, actual []Column[D]) {
	describe := func(c Column[D]) columns.Described {
		return columns.Described{Name: c.Name, Type: c.Type, Comment: c.CommentText()}
	}
	for i, was := range columns.GuessRenames(attrs.Convert(recorded, describe), attrs.Convert(actual, describe)) {
		if was < 0 {
			continue
		}
		if !strings.EqualFold(recorded[was].Name, actual[i].Name) && (recorded[was].Comment == nil || actual[i].Comment != nil) {
			recorded[was].Name = actual[i].Name
		}
		followRenames(recorded[was].Fields, actual[i].Fields)
	}
}
