package fieldtree

import (
	"slices"
	"strings"

	"terraform-provider-metastore/internal/model/attrs"
)

// Path leads from the top of a schema to a field, by names in any letter case.
type Path []string

// ParsePath reads a path such as "address.zip".
func ParsePath(text string) (Path, error) { return ParseAll(text, ReadPath) }

// CheckPath refuses a text that ParsePath cannot read.
func CheckPath(text string) error {
	_, err := ParsePath(text)
	return err
}

// PathOf takes a text that is no path for the name of a column, so that a name with a space needs no quotes.
func PathOf(text string) Path {
	if path, err := ParsePath(text); err == nil {
		return path
	}
	return Path{text}
}

// Child is the path of a field of this one.
func (p Path) Child(name string) Path { return append(slices.Clip(p), name) }

func (p Path) String() string { return strings.Join(attrs.Convert(p, QuoteName), ".") }

// Key is the same for every spelling of a path.
func (p Path) Key() string { return strings.ToLower(p.String()) }

// Placed is a field with its place in a schema.
type Placed[D any] struct {
	*Column[D]
	Path Path
	// Parent is nil for a top-level column.
	Parent *Placed[D]

	// positions has the index of each step of the path.
	positions []int
}

// Flatten lists every field, each before those nested in it.
func Flatten[D any](list []Column[D]) []*Placed[D] {
	var all []*Placed[D]
	var add func(list []Column[D], parent *Placed[D])
	add = func(list []Column[D], parent *Placed[D]) {
		var above Placed[D]
		if parent != nil {
			above = *parent
		}
		for i := range list {
			field := &Placed[D]{&list[i], above.Path.Child(list[i].Name), parent, append(slices.Clip(above.positions), i)}
			all = append(all, field)
			add(field.Fields, field)
		}
	}
	add(list, nil)
	return all
}

// In returns the field of the same path among other columns, or nil. It is quick where that has the same place too.
func (p *Placed[D]) In(list []Column[D]) *Column[D] {
	var found *Column[D]
	for step, name := range p.Path {
		named := func(c Column[D]) bool { return strings.EqualFold(c.Name, name) }
		i := p.positions[step]
		if i >= len(list) || !named(list[i]) {
			if i = slices.IndexFunc(list, named); i < 0 {
				return nil
			}
		}
		found, list = &list[i], list[i].Fields
	}
	return found
}

// InCollection reports a field somewhere inside an array or a map.
func (p *Placed[D]) InCollection() bool {
	return p.Parent != nil && (p.Parent.Type != Struct || p.Parent.InCollection())
}

// InMapKey reports a map's key, or a field inside one.
func (p *Placed[D]) InMapKey() bool {
	return p.Parent != nil && (p.Parent.Type == Map && p.Name == "key" || p.Parent.InMapKey())
}

// Index finds the fields of one schema.
type Index[D any] struct {
	All  []*Placed[D]
	ByID map[int]*Placed[D]
	// ByPath has the Key of each path.
	ByPath map[string]*Placed[D]

	columns []Column[D]
}

// IndexOf points into the list.
func IndexOf[D any](list []Column[D]) Index[D] {
	index := Index[D]{All: Flatten(list), ByID: map[int]*Placed[D]{}, ByPath: map[string]*Placed[D]{}, columns: list}
	for _, field := range index.All {
		index.ByID[field.ID], index.ByPath[field.Path.Key()] = field, field
	}
	return index
}
