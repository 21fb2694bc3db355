package acctest

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// exampleDatabase matches the examples' database in a string, but not as the label of a block.
var exampleDatabase = regexp.MustCompile(`(= "|FROM |/)shop\b`)

// Examples joins files of the examples folder, with the lake's database in place of "shop".
func (l *Lake) Examples(paths ...string) string {
	l.t.Helper()
	_, thisFile, _, _ := runtime.Caller(0)
	texts := make([]string, len(paths))
	for i, path := range paths {
		text, err := os.ReadFile(filepath.Join(filepath.Dir(thisFile), "..", "..", "examples", path))
		l.Must(err)
		texts[i] = exampleDatabase.ReplaceAllString(string(text), "${1}"+l.DB)
	}
	return strings.Join(texts, "\n")
}
