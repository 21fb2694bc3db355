package meta_test

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-metastore/internal/model/meta"
)

func TestSameLocation(t *testing.T) {
	for _, c := range []struct {
		declared, stored string
		same             bool
	}{
		{"/x//sales/", "file:/x/sales", true},
		{"file:///x", "file:/x", true},
		{"hdfs:///x", "hdfs://nn:8020/x", true},
		{"HDFS://NN/x", "hdfs://nn:8020/x", true},
		{"s3a://bucket", "s3a://bucket/", true},
		{"s3a://bucket/a%20b", "s3a://bucket/a b", false},
		{"s3://bucket/x", "s3a://bucket/x", false},
		{"s3a://other/x", "s3a://bucket/x", false},
		{"/X", "file:/x", false},
		{"/x", "", false},
	} {
		if got := meta.SameLocation(c.declared, c.stored); got != c.same {
			t.Errorf("SameLocation(%q, %q) = %v", c.declared, c.stored, got)
		}
	}
}

func TestCanonicalSQL(t *testing.T) {
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"\ufeffSELECT a,b\r\nFROM t;\r\n", "select a, b from t", true},
		{"select 1 -- why \r\n+ 2", "select 1 -- why\n + 2", true},
		{"select 1 -- why\n+ 2", "select 1 -- why + 2", false},
		{"select 'A'", "select 'a'", false},
		{"select 'a  b'", "select 'a b'", false},
		{"select 'a''b'", "select 'a' 'b'", false},
		{`select 'it\'s A'`, `select 'it\'s a'`, false},
		{`select '\', 'A'`, `select '\', 'a'`, false},
		{"select a b", "select ab", false},
	} {
		if got := meta.CanonicalSQL(c.a) == meta.CanonicalSQL(c.b); got != c.same {
			t.Errorf("%q and %q are the same: %v", c.a, c.b, got)
		}
	}
}

func TestMatchPatternAgreesWithARegularExpression(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pattern := rapid.StringOfN(rapid.RuneFrom([]rune("abB.*|")), 0, 6, -1).Draw(t, "pattern")
		text := rapid.StringOfN(rapid.RuneFrom([]rune("ab.")), 0, 6, -1).Draw(t, "text")
		want := regexp.MustCompile("(?i)^(" + strings.NewReplacer(".", `\.`, "*", ".*").Replace(pattern) + ")$").MatchString(text)
		if got := meta.MatchPattern(pattern, text); got != want {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestTheGuideListsExactlyTheEngineProperties(t *testing.T) {
	guide, err := os.ReadFile("../../../templates/guides/what-is-managed.md.tmpl")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(guide), "## The engines' own keys")
	var listed []string
	for line := range strings.Lines(section) {
		if strings.HasPrefix(line, "| ") {
			for _, match := range regexp.MustCompile("`([^`]+)`").FindAllStringSubmatch(line, -1) {
				listed = append(listed, match[1])
			}
		}
	}
	if got, want := strings.Join(listed, " "), strings.Join(meta.EngineProperties(), " "); got != want {
		t.Errorf("the guide lists\n%s\nand the code\n%s", got, want)
	}
}
