package meta

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Name is the lower-case name of an object in a database, or of the database itself when Object is empty.
type Name struct {
	Database string
	Object   string
}

// NewName folds case as the metastore does.
func NewName(database, object string) Name {
	return Name{Database: strings.ToLower(database), Object: strings.ToLower(object)}
}

// ParseName reads "database.object". The last dot separates the two, since a database may be nested in another.
func ParseName(text string) (Name, error) {
	dot := strings.LastIndex(text, ".")
	name := NewName(strings.TrimSpace(text[:max(dot, 0)]), strings.TrimSpace(text[dot+1:]))
	if name.Database == "" || name.Object == "" {
		return Name{}, fmt.Errorf("%q is not of the form database.name", text)
	}
	return name, errors.Join(CheckDatabaseName(name.Database), CheckObjectName(name.Object))
}

func (n Name) String() string {
	if n.Object == "" {
		return n.Database
	}
	return n.Database + "." + n.Object
}

// Widths of the name columns in the metastore's backing database.
const (
	maxDatabaseName = 128
	maxObjectName   = 256
	maxColumnName   = 767
)

// Hive 4 takes more punctuation than this, but older lines paste lock names into SQL, "*" and "|" are wildcards in some
// reads, and a dot separates the parts of an import id.
var legalName = regexp.MustCompile(`^[A-Za-z0-9_/$-]+$`)

// CheckDatabaseName refuses a name that cannot be managed safely. Dots separate the levels of a nested namespace.
func CheckDatabaseName(name string) error {
	for level := range strings.SplitSeq(name, ".") {
		if err := checkName(cmp.Or(level, name), maxDatabaseName); err != nil {
			return err
		}
	}
	return nil
}

// CheckCatalogName refuses such a name for a catalog or a data connector.
func CheckCatalogName(name string) error { return checkName(name, maxDatabaseName) }

// CheckObjectName refuses a table, view or function name that cannot be managed safely.
func CheckObjectName(name string) error { return checkName(name, maxObjectName) }

func checkName(name string, limit int) error {
	if len(name) > limit {
		return fmt.Errorf("the name is %d bytes long, and the metastore holds %d", len(name), limit)
	}
	if !legalName.MatchString(name) {
		return fmt.Errorf(`%q is not a legal name: use ASCII letters, digits and "_" (some servers also take "-", "$" and "/")`, name)
	}
	return nil
}

// CheckColumnName refuses a name that engines cannot read back. The metastore itself accepts any.
func CheckColumnName(name string) error {
	switch {
	case name == "":
		return errors.New("a column needs a name")
	case utf8.RuneCountInString(name) > maxColumnName:
		return fmt.Errorf("the column name is longer than the %d characters that the metastore holds", maxColumnName)
	case strings.TrimSpace(name) != name:
		return fmt.Errorf("the column name %q starts or ends with a space", name)
	case strings.Contains(name, ",") || strings.ContainsFunc(name, unicode.IsControl):
		return fmt.Errorf("the column name %q holds a comma or a control character, which engines read as a separator", name)
	}
	return nil
}

// MatchPattern matches text against a Hive name pattern: "*" is any run of characters and "|" separates alternatives.
// Case is ignored.
func MatchPattern(pattern, text string) bool {
	text = strings.ToLower(text)
	for alternative := range strings.SplitSeq(strings.ToLower(pattern), "|") {
		if matchWildcards(strings.TrimSpace(alternative), text) {
			return true
		}
	}
	return false
}

func matchWildcards(pattern, text string) bool {
	prefix, pattern, wild := strings.Cut(pattern, "*")
	text, ok := strings.CutPrefix(text, prefix)
	if !ok || !wild {
		return ok && text == ""
	}
	pieces := strings.Split(pattern, "*")
	for _, piece := range pieces[:len(pieces)-1] {
		if _, text, ok = strings.Cut(text, piece); !ok {
			return false
		}
	}
	return strings.HasSuffix(text, pieces[len(pieces)-1])
}
