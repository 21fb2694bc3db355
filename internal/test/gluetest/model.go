package gluetest

import (
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"
)

// apiModel is the part of AWS's own description of Glue, as botocore ships it, that says which requests are valid.
type apiModel struct {
	Operations map[string]struct{ Input shapeName }
	Shapes     map[string]struct {
		Members            map[string]shapeName
		Required, Enum     []string
		Member, Key, Value shapeName
		Min, Max           *float64
		Pattern            string
	}
	patterns sync.Map
}

type shapeName struct{ Shape string }

func loadModel(models string) (*apiModel, error) {
	file, err := os.Open(filepath.Join(models, "glue", "2017-03-31", "service-2.json.gz"))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := gzip.NewReader(file)
	if err != nil {
		return nil, err
	}
	loaded := new(apiModel)
	return loaded, json.NewDecoder(text).Decode(loaded)
}

// CheckRequest returns what the API model has against a request.
func CheckRequest(operation string, request Object) error {
	return model.check(operation, model.Operations[operation].Input, map[string]any(request))
}

func (m *apiModel) check(path string, name shapeName, value any) error {
	shape, known := m.Shapes[name.Shape]
	if !known {
		return fmt.Errorf("%s is not in the model", path)
	}
	var problems []error
	var size float64
	switch value := value.(type) {
	case float64:
		size = value
	case string:
		size = float64(utf8.RuneCountInString(value))
		if shape.Pattern != "" && !m.compiled(shape.Pattern).MatchString(value) || shape.Enum != nil && !slices.Contains(shape.Enum, value) {
			problems = append(problems, fmt.Errorf("%s fails its pattern or enum", path))
		}
	case []any:
		size = float64(len(value))
		for _, item := range value {
			problems = append(problems, m.check(path+"[]", shape.Member, item))
		}
	case map[string]any:
		size = float64(len(value))
		for _, required := range shape.Required {
			if value[required] == nil {
				problems = append(problems, fmt.Errorf("%s lacks %s", path, required))
			}
		}
		for key, member := range value {
			if shape.Members != nil {
				problems = append(problems, m.check(path+"."+key, shape.Members[key], member))
			} else {
				problems = append(problems, m.check(path+".key", shape.Key, key), m.check(path+".value", shape.Value, member))
			}
		}
	}
	if shape.Min != nil && size < *shape.Min || shape.Max != nil && size > *shape.Max {
		problems = append(problems, fmt.Errorf("%s has the size %v, which is out of range", path, size))
	}
	return errors.Join(problems...)
}

var javaEscape = regexp.MustCompile(`\\u([0-9A-F]{4})`)

// compiled translates one of the model's patterns, which are Java's.
func (m *apiModel) compiled(pattern string) *regexp.Regexp {
	if known, ok := m.patterns.Load(pattern); ok {
		return known.(*regexp.Regexp)
	}
	translated := strings.ReplaceAll(pattern, `\uD800\uDC00-\uDBFF\uDFFF`, `\x{10000}-\x{10FFFF}`)
	compiled := regexp.MustCompile(`^(?:` + javaEscape.ReplaceAllString(translated, `\x{$1}`) + `)$`)
	m.patterns.Store(pattern, compiled)
	return compiled
}
