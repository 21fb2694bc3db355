package connection

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"terraform-provider-metastore/internal/config/settingfile"
)

const (
	maxSiteFiles     = 64
	maxSubstitutions = 20 // as in Hadoop
	maxValueSize     = 1 << 20
)

// site holds the properties of a Hadoop configuration file and of the files that it includes.
type site struct {
	values map[string]string
	final  map[string]bool
	files  int
}

// element is any node of such a file. A property gives its parts as children or as attributes.
type element struct {
	XMLName   xml.Name
	Name      string    `xml:"name"`
	Value     string    `xml:"value"`
	Final     string    `xml:"final"`
	NameAttr  string    `xml:"name,attr"`
	ValueAttr string    `xml:"value,attr"`
	FinalAttr string    `xml:"final,attr"`
	Href      string    `xml:"href,attr"`
	Children  []element `xml:",any"`
}

func readSite(path string) (*site, error) {
	s := &site{values: map[string]string{}, final: map[string]bool{}}
	return s, s.read(path)
}

func (s *site) read(path string) error {
	if s.files++; s.files > maxSiteFiles {
		return fmt.Errorf("%s: more than %d files are included: does one include itself?", path, maxSiteFiles)
	}
	text, err := settingfile.ReadText(path)
	if err != nil {
		return err
	}
	// The settings that matter are ASCII, so a description in a legacy encoding need not be decoded.
	decoder := xml.NewDecoder(strings.NewReader(strings.ToValidUTF8(text, "\ufffd")))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil }
	var root element
	if err := decoder.Decode(&root); errors.Is(err, io.EOF) {
		return fmt.Errorf("%s holds no XML", path)
	} else if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if name := root.XMLName.Local; name != "configuration" && s.files == 1 {
		return fmt.Errorf("%s starts with <%s>, not <configuration>", path, name)
	}
	return s.add(root, path)
}

func (s *site) add(e element, path string) error {
	switch e.XMLName.Local {
	case "property":
		if name := strings.TrimSpace(cmp.Or(e.Name, e.NameAttr)); !s.final[name] {
			s.values[name] = strings.TrimSpace(cmp.Or(e.Value, e.ValueAttr))
			s.final[name] = strings.TrimSpace(cmp.Or(e.Final, e.FinalAttr)) == "true"
		}
		return nil
	case "include":
		included := strings.TrimPrefix(strings.TrimPrefix(e.Href, "file:"), "//")
		if !filepath.IsAbs(included) {
			included = filepath.Join(filepath.Dir(path), included)
		}
		if err := s.read(included); !errors.Is(err, os.ErrNotExist) || len(e.Children) == 0 {
			return err
		}
	}
	for _, child := range e.Children {
		if err := s.add(child, path); err != nil {
			return err
		}
	}
	return nil
}

// variable matches ${other.key}, ${env.NAME} and ${env.NAME:-default}, and Hive's ${env:NAME}.
var variable = regexp.MustCompile(`\$\{(?:env[.:](\w+)(:?-([^${}]*))?|(?:hiveconf:)?([^${}\s]+))\}`)

// expand returns a property's value with its variables replaced.
func (s *site) expand(name string) (string, error) {
	value := s.values[name]
	for range maxSubstitutions {
		match := variable.FindStringSubmatch(value)
		if match == nil {
			return value, nil
		}
		replacement, known := s.values[match[4]]
		if match[1] != "" {
			replacement = cmp.Or(os.Getenv(match[1]), match[3])
			known = replacement != "" || match[2] != ""
		}
		if !known {
			return "", fmt.Errorf("%s is not defined", match[0])
		}
		if len(value)+strings.Count(value, match[0])*len(replacement) > maxValueSize {
			break
		}
		value = strings.ReplaceAll(value, match[0], replacement)
	}
	return "", errors.New("its variables refer to each other without end")
}
