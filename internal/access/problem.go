package access

import (
	"fmt"
	"slices"
)

// Path leads to a value in the provider's schema, by the names of attributes and blocks and the positions of blocks.
type Path []any

// To returns the path of a value inside this one.
func (p Path) To(steps ...any) Path { return slices.Concat(p, steps) }

// Problem is something that a system cannot express or would not enforce, found without asking the server.
type Problem struct {
	// Path holds all the values that the problem depends on.
	Path Path
	// Warning is set if the server accepts the value, and it may be what the user wants.
	Warning bool
	Message string
}

// Problems collects them.
type Problems []Problem

// Refuse adds an error.
func (p *Problems) Refuse(at Path, format string, args ...any) {
	*p = append(*p, Problem{Path: at, Message: fmt.Sprintf(format, args...)})
}

// Warn adds a warning.
func (p *Problems) Warn(at Path, format string, args ...any) {
	*p = append(*p, Problem{Path: at, Warning: true, Message: fmt.Sprintf(format, args...)})
}
