package datafile

import (
	"context"
	"slices"

	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"

	"terraform-provider-metastore/internal/catalog/driver"
)

// The most values, and bytes of them, that Rows.Values keeps in memory.
const maxCells, maxCellBytes = 1 << 20, 64 << 20

// Rows reads single columns of a Parquet file, and fetches no others. It is made for columns that are null in nearly all
// rows, as in a Delta checkpoint: a run of nulls takes the same time however long it is. It is not safe for concurrent use.
type Rows struct {
	*reader
	footer parquetFooter
	root   parquetNode
	// decoders has one for each compression that was met.
	decoders map[format.CompressionCodec]func(chunk, block []byte) ([]byte, error)
}

// OpenRows reads the footer. Its errors, and those of the methods, are as Describe's.
func OpenRows(ctx context.Context, files driver.Files, file driver.File) (_ *Rows, err error) {
	r := &Rows{reader: &reader{ctx: ctx, files: files, file: file, limit: maxFooter, isThorough: true}}
	if r.tail, err = r.read(max(file.Size-endSize, 0), min(file.Size, endSize)); err != nil {
		return nil, err
	}
	if r.footer, _, err = r.parquetFooter(); err != nil {
		return nil, err
	}
	r.root, err = (&parquetSchema{reader: r.reader, footer: &r.footer, rest: r.footer.Schema}).tree()
	return r, err
}

// leaf is a column of primitive values, with its highest levels of definition and repetition.
type leaf struct {
	parquetNode
	maxDefinition, maxRepetition int
}

func leavesOf(node parquetNode, definition, repetition int) (leaves []leaf) {
	if node.RepetitionType.V != format.Required {
		definition++
	}
	if node.isRepeated() {
		repetition++
	}
	if node.isLeaf() {
		return []leaf{{node, definition, repetition}}
	}
	for _, child := range node.children {
		leaves = append(leaves, leavesOf(child, definition, repetition)...)
	}
	return leaves
}

func (r *Rows) column(name string) (parquetNode, bool) {
	if i := slices.IndexFunc(r.root.children, func(n parquetNode) bool { return n.Name == name }); i >= 0 {
		return r.root.children[i], true
	}
	return parquetNode{}, false
}

// Values returns those of a top-level column that are not null, as encoding/json would decode them, but with whole numbers as
// int64. A struct lacks its null fields. A column that the file lacks has none.
func (r *Rows) Values(name string) (values []any, _ error) {
	node, exists := r.column(name)
	if !exists {
		return nil, nil
	}
	leaves, cells, size := leavesOf(node, 0, 0), 0, 0
	for group := range r.footer.RowGroups {
		in := &assembly{cells: map[int][]cell{}}
		source := r.windowOn(group, leaves)
		for _, column := range leaves {
			err := r.scan(source, group, column, min(leastDefinition(node), column.maxDefinition), func(c cell) bool {
				text, _ := c.value.(string)
				cells, size = cells+1, size+len(text)
				in.cells[column.column] = append(in.cells[column.column], c)
				return cells <= maxCells && size <= maxCellBytes
			})
			if err != nil {
				return nil, err
			}
			if cells > maxCells || size > maxCellBytes {
				return nil, r.fault(ErrTooLarge, "its column %s has more than %d values or %d bytes", name, maxCells, maxCellBytes)
			}
		}
		for len(leaves) > 0 && len(in.cells[leaves[0].column]) > 0 {
			if value := in.field(node, 0, 0); value != nil {
				values = append(values, value)
			}
		}
		if in.isUneven || slices.ContainsFunc(leaves, func(l leaf) bool { return len(in.cells[l.column]) > 0 }) {
			return nil, r.fault(ErrDamaged, "the fields of its column %s do not have the same rows", name)
		}
	}
	return values, nil
}

// leastDefinition is the level from which a top-level column is not null.
func leastDefinition(node parquetNode) int {
	if node.RepetitionType.V == format.Required {
		return 0
	}
	return 1
}

// EachText yields the strings in one field of a top-level struct, until yield returns false. It fetches no more than it needs.
func (r *Rows) EachText(name, field string, yield func(string) bool) error {
	node, exists := r.column(name)
	if !exists {
		return nil
	}
	node.children = slices.DeleteFunc(slices.Clone(node.children), func(n parquetNode) bool { return n.Name != field })
	leaves := leavesOf(node, 0, 0)
	if len(leaves) != 1 || leaves[0].Type.V != format.ByteArray {
		return r.fault(ErrDamaged, "its column %s has no string %s", name, field)
	}
	for group, goesOn := 0, true; group < len(r.footer.RowGroups) && goesOn; group++ {
		err := r.scan(r.windowOn(group, leaves), group, leaves[0], leaves[0].maxDefinition, func(c cell) bool {
			text, _ := c.value.(string)
			goesOn = yield(text)
			return goesOn
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// cell is one entry of a leaf. It has a value only at the leaf's highest level of definition.
type cell struct {
	repetition, definition int
	value                  any
}

// assembly puts the cells of a column's leaves together again, as the paper on Dremel describes.
type assembly struct {
	// cells has those that are left, by the position of the leaf.
	cells    map[int][]cell
	isUneven bool
}

// peek is the next cell of a node's first leaf.
func (a *assembly) peek(node parquetNode) (next cell) {
	if cells := a.cells[node.column]; len(cells) > 0 {
		return cells[0]
	}
	return next
}

// take removes one cell from each leaf, and returns the value of the last.
func (a *assembly) take(node parquetNode) (value any) {
	for _, child := range node.children {
		value = a.take(child)
	}
	switch cells := a.cells[node.column]; {
	case !node.isLeaf():
	case len(cells) == 0:
		a.isUneven = true
	default:
		value, a.cells[node.column] = cells[0].value, cells[1:]
	}
	return value
}

// field reads a node inside a parent that has the levels.
func (a *assembly) field(node parquetNode, definition, repetition int) any {
	if node.RepetitionType.V != format.Required {
		if definition++; a.peek(node).definition < definition {
			a.take(node)
			return nil
		}
	}
	if !node.isRepeated() {
		return a.present(node, definition, repetition)
	}
	var items []any
	for more := true; more; {
		left := len(a.cells[node.column])
		items = append(items, a.present(node, definition, repetition+1))
		more = a.peek(node).repetition > repetition && len(a.cells[node.column]) < left
	}
	return items
}

func (a *assembly) present(node parquetNode, definition, repetition int) any {
	if node.isLeaf() {
		return a.take(node)
	}
	if len(node.children) == 1 && node.children[0].isRepeated() {
		inner := node.children[0]
		items, _ := a.field(inner, definition, repetition).([]any)
		return collection(node, inner, items)
	}
	fields := map[string]any{}
	for _, child := range node.children {
		if value := a.field(child, definition, repetition); value != nil {
			fields[child.Name] = value
		}
	}
	return fields
}

// collection makes a list or a map of the items of its repeated group.
func collection(outer, inner parquetNode, items []any) any {
	part := func(item any, i int) any {
		fields, _ := item.(map[string]any)
		return fields[inner.children[i].Name]
	}
	if len(inner.children) == 2 && (!outer.ConvertedType.Valid || outer.ConvertedType.V != deprecated.List) {
		entries := map[string]any{}
		for _, item := range items {
			key, _ := part(item, 0).(string)
			entries[key] = part(item, 1)
		}
		return entries
	}
	list := make([]any, len(items))
	for i, item := range items {
		if list[i] = item; len(inner.children) == 1 {
			list[i] = part(item, 0)
		}
	}
	return list
}
