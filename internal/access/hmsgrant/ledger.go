package hmsgrant

import (
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/meta"
)

// ledger works out which rows take one object from those that it has to a target. It makes no calls.
type ledger struct {
	object  meta.Name
	grantor meta.Principal
	rows    []meta.Grant
	target  Rights
}

// named returns the right that a row names, which for a stored ALL is not among those that it gives.
func named(row meta.Grant) Right {
	return Right{row.Principal, row.Column, strings.ToUpper(row.Privilege)}
}

func (l *ledger) byName() map[Right][]meta.Grant {
	rows := map[Right][]meta.Grant{}
	for _, row := range l.rows {
		rows[named(row)] = append(rows[named(row)], row)
	}
	return rows
}

// exceeds reports whether a row gives something that the target does not.
func exceeds(row meta.Grant, target Rights) bool {
	return len(Held([]meta.Grant{row}).Beyond(target)) > 0
}

func (l *ledger) newRows(rights Rights) []meta.Grant {
	var rows []meta.Grant
	for _, right := range rights.Sorted() {
		rows = append(rows, meta.Grant{
			Principal: right.Principal, Object: l.object, Column: right.Column, Privilege: right.Privilege,
			GrantOption: rights[right], Grantor: l.grantor, Authorizer: sqlAuthorizer,
		})
	}
	return rows
}

// lacking returns what the target has beyond the rows that will stay.
func (l *ledger) lacking() Rights {
	return l.target.Beyond(Held(slices.DeleteFunc(slices.Clone(l.rows), func(row meta.Grant) bool { return exceeds(row, l.target) })))
}

// firstGrants returns the missing rows that no stored row of the same name is in the way of.
func (l *ledger) firstGrants() []meta.Grant {
	stored := l.byName()
	return slices.DeleteFunc(l.newRows(l.lacking()), func(row meta.Grant) bool {
		return slices.ContainsFunc(stored[named(row)], isSQL)
	})
}

// loneOptions returns the rows that only have to lose their grant option, and that a revoke cannot mistake for another.
func (l *ledger) loneOptions() []meta.Grant {
	stored := l.byName()
	return slices.DeleteFunc(slices.Clone(l.rows), func(row meta.Grant) bool {
		plain := row
		plain.GrantOption = false
		return len(stored[named(row)]) > 1 || !exceeds(row, l.target) || exceeds(plain, l.target)
	})
}

// obstacles returns one row for each name that gives too much, or that lacks a wanted grant option.
func (l *ledger) obstacles() []meta.Grant {
	lacking, taken := l.lacking(), map[Right]bool{}
	return slices.DeleteFunc(slices.Clone(l.rows), func(row meta.Grant) bool {
		inTheWay := isSQL(row) && lacking[named(row)] || exceeds(row, l.target)
		if !inTheWay || taken[named(row)] {
			return true
		}
		taken[named(row)] = true
		return false
	})
}

// lastGrants returns the rows that are still missing once nothing is in their way.
func (l *ledger) lastGrants() []meta.Grant { return l.newRows(l.target.Beyond(Held(l.rows))) }
