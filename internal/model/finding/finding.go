// Package finding is how the layers below the front ends say that something is wrong, or risky, and what would help.
// They say it as data. A resource, a table set and a command each put it into their own words.
package finding

import (
	"fmt"
	"slices"
	"strings"
)

// Level says whether a finding stops a change.
type Level int

// The levels. The zero value stops the change.
const (
	Error Level = iota
	Warning
)

// Path leads to a declared value. Attribute names and map keys are strings, and list positions are ints.
type Path []any

// To returns the path of a value inside this one.
func (p Path) To(steps ...any) Path { return slices.Concat(p, steps) }

// Attribute is the top-level attribute that holds the value, or empty for the whole object.
func (p Path) Attribute() string {
	if len(p) == 0 {
		return ""
	}
	name, _ := p[0].(string)
	return name
}

// Finding is one fact about a declaration or a change. It is an error too, so a call can fail with one.
type Finding struct {
	// Code names the kind of finding, such as "column_dropped". Users type and search for codes, so they never change.
	// A plain mistake in a declaration has none.
	Code  string
	Level Level
	// Object is the full name of the database, table or view. It is empty where the caller knows it.
	Object string
	// Subject is the column or key concerned, if there is one.
	Subject string
	// Path leads to the declared value that the finding depends on.
	Path Path
	// Message says what is wrong or what readers would see. It leaves out what Remedy says.
	Message string
	Remedy  Remedy
	// Provisional is set where other changes of the same run may remove the cause, as they may empty a database.
	Provisional bool
	// Cause lets errors.Is and errors.As see through the finding. It may be nil.
	Cause error
}

func (f Finding) Error() string {
	if f.Code == "" {
		return f.Message
	}
	return f.Message + " [" + f.Code + "]"
}

// Entry is how a user names the finding to allow it: "code:subject", or the code alone.
func (f Finding) Entry() string { return strings.TrimSuffix(f.Code+":"+f.Subject, ":") }

func (f Finding) Unwrap() error { return f.Cause }

// Errorf is fmt.Errorf for an error that has a remedy.
func Errorf(remedy Remedy, format string, args ...any) Finding {
	cause := fmt.Errorf(format, args...)
	return Finding{Message: cause.Error(), Remedy: remedy, Cause: cause}
}

// Sentinel is errors.New for an error that has a remedy. A Finding itself cannot be the target of errors.Is.
func Sentinel(remedy Remedy, message string) error {
	return fmt.Errorf("%w", Finding{Message: message, Remedy: remedy})
}

// At returns the finding with the path of the value to blame.
func (f Finding) At(path ...any) Finding {
	f.Path = path
	return f
}
