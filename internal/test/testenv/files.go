package testenv

import (
	"fmt"
	"html"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// WriteFiles writes files, given by relative path, below dir.
func WriteFiles(dir string, files map[string]string) error {
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
			return err
		}
	}
	return nil
}

// SiteXML renders properties as a Hadoop configuration file such as hive-site.xml.
func SiteXML(properties map[string]string) string {
	var site strings.Builder
	site.WriteString("<configuration>\n")
	for _, name := range slices.Sorted(maps.Keys(properties)) {
		fmt.Fprintf(&site, "  <property><name>%s</name><value>%s</value></property>\n",
			html.EscapeString(name), html.EscapeString(properties[name]))
	}
	site.WriteString("</configuration>\n")
	return site.String()
}
