package acctest

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
)

// exampleDatabase matches the examples' database in a string, but not as the label of a block.
var exampleDatabase = regexp.MustCompile(`(= "|FROM |/)shop\b`)

var moduleFile = sync.OnceValues(func() ([]byte, error) { return exec.Command("go", "env", "GOMOD").Output() })

// InRepository turns a path from the top of the repository into an absolute one.
func InRepository(t testing.TB, parts ...string) string {
	t.Helper()
	module, err := moduleFile()
	if err != nil {
		t.Fatal(err)
	}
	return filepath.Join(filepath.Dir(string(module)), filepath.Join(parts...))
}

// Examples joins files of the examples folder, with the lake's database in place of "shop".
func (l *Lake) Examples(paths ...string) string {
	l.t.Helper()
	texts := make([]string, len(paths))
	for i, path := range paths {
		text, err := os.ReadFile(InRepository(l.t, "examples", path))
		l.Must(err)
		texts[i] = exampleDatabase.ReplaceAllString(string(text), "${1}"+l.DB)
	}
	return strings.Join(texts, "\n")
}
