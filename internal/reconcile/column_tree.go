package reconcile

import (
	"slices"
	"strings"
)

// column is a column, or a part of one, in a form that is the same for every kind of table.
type column struct {
	// name is in lower case. own is the type without what is nested in it.
	name, own string
	children  []column
	// source is the kind's own value, from which it builds the column again.
	source any
}

// The ways in which a server's columns can differ from the declared ones.
const (
	columnAdded      = "added"
	columnRemoved    = "removed"
	columnChanged    = "changed"
	columnsReordered = "reordered"
)

// columnDrift is one such difference. The path of a reordering is that of the struct, or empty for the table.
type columnDrift struct{ change, path string }

func positionsOf(columns []column) map[string]int {
	positions := make(map[string]int, len(columns))
	for i, c := range columns {
		positions[c.name] = i
	}
	return positions
}

func childPath(parent, name string) string { return strings.TrimPrefix(parent+"."+name, ".") }

// compareColumns lists what a server has made of the declared columns.
func compareColumns(parent string, declared, server []column) (drift []columnDrift) {
	inDeclared, onServer := positionsOf(declared), positionsOf(server)
	var order []int
	for _, stored := range server {
		path := childPath(parent, stored.name)
		i, isDeclared := inDeclared[stored.name]
		if !isDeclared {
			drift = append(drift, columnDrift{columnAdded, path})
			continue
		}
		order = append(order, i)
		if declared[i].own != stored.own {
			drift = append(drift, columnDrift{columnChanged, path})
		} else {
			drift = append(drift, compareColumns(path, declared[i].children, stored.children)...)
		}
	}
	for _, c := range declared {
		if _, stored := onServer[c.name]; !stored {
			drift = append(drift, columnDrift{columnRemoved, childPath(parent, c.name)})
		}
	}
	if !slices.IsSorted(order) {
		drift = append(drift, columnDrift{columnsReordered, parent})
	}
	return drift
}

// keepDrift returns the declared columns with the kept differences left as the server has them.
func keepDrift(parent string, declared, server []column, kept map[columnDrift]bool) []column {
	onServer := positionsOf(server)
	var merged []column
	for _, c := range declared {
		path := childPath(parent, c.name)
		i, stored := onServer[c.name]
		switch {
		case !stored && kept[columnDrift{columnRemoved, path}]:
			continue
		case stored && kept[columnDrift{columnChanged, path}]:
			c = server[i]
		case stored && c.own == server[i].own:
			c.children = keepDrift(path, c.children, server[i].children, kept)
		}
		merged = append(merged, c)
	}
	if kept[columnDrift{columnsReordered, parent}] {
		restoreOrder(merged, onServer)
	}
	for i, stored := range server {
		if kept[columnDrift{columnAdded, childPath(parent, stored.name)}] {
			merged = slices.Insert(merged, placeAfter(server[:i], merged, onServer), stored)
		}
	}
	return merged
}

// restoreOrder puts the columns that the server has into its order, in the places that they take up.
func restoreOrder(columns []column, onServer map[string]int) {
	var places []int
	var stored []column
	for i, c := range columns {
		if _, found := onServer[c.name]; found {
			places, stored = append(places, i), append(stored, c)
		}
	}
	slices.SortFunc(stored, func(a, b column) int { return onServer[a.name] - onServer[b.name] })
	for i, place := range places {
		columns[place] = stored[i]
	}
}

// placeAfter finds the place of a column that follows the given ones on the server. It comes before the columns that
// are being appended, since files may be read by position, but after those that take the place of a renamed one.
func placeAfter(preceding, merged []column, onServer map[string]int) int {
	inMerged := positionsOf(merged)
	place, gone := 0, 0
	for _, c := range slices.Backward(preceding) {
		if i, stays := inMerged[c.name]; stays {
			place = i + 1
			break
		}
		gone++
	}
	for ; gone > 0 && place < len(merged); gone-- {
		if _, stored := onServer[merged[place].name]; stored {
			break
		}
		place++
	}
	return place
}
