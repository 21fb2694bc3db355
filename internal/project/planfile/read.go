package planfile

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// NotAPlanError is for input that is not the JSON of a saved plan. It never quotes the input, which may hold secrets.
type NotAPlanError struct {
	// Reason completes "It is ...".
	Reason string
}

func (e *NotAPlanError) Error() string { return "it is " + e.Reason }

type document struct {
	FormatVersion string `json:"format_version"`
	Timestamp     time.Time
	Errored       bool
	Variables     map[string]struct{ Value any }
	Changes       []resourceChange `json:"resource_changes"`
	Drift         []resourceChange `json:"resource_drift"`
	PriorState    struct {
		Values struct {
			Root stateModule `json:"root_module"`
		}
	} `json:"prior_state"`
	Configuration struct {
		Root      configModule              `json:"root_module"`
		Providers map[string]configProvider `json:"provider_config"`
	}

	// These only tell what kind of file it is.
	PlannedValues *struct{} `json:"planned_values"`
	LogLevel      string    `json:"@level"`
	Lineage       string
}

type instance struct {
	Address, Mode, Type, Name, Deposed string
	DeposedKey                         string `json:"deposed_key"`
	Index                              any
}

type resourceChange struct {
	instance
	Change struct {
		Actions         []string
		Before, After   map[string]any
		AfterUnknown    any `json:"after_unknown"`
		BeforeSensitive any `json:"before_sensitive"`
		AfterSensitive  any `json:"after_sensitive"`
		Importing       *struct{}
	}
}

type stateModule struct {
	Resources []struct {
		instance
		// Values is decoded only for the few resources that have no change.
		Values    json.RawMessage
		Sensitive any `json:"sensitive_values"`
	}
	Children []stateModule `json:"child_modules"`
}

type configModule struct {
	Resources []configResource
	Variables map[string]struct {
		Sensitive bool
		Default   any
	}
	Calls map[string]*configCall `json:"module_calls"`

	byAddress map[string]configResource
}

type configCall struct {
	Source      string
	Expressions map[string]any
	Module      configModule
}

type configResource struct {
	Address     string
	Provider    string `json:"provider_config_key"`
	Expressions map[string]any
}

// Read takes UTF-8, or the UTF-16 that a redirection in Windows PowerShell writes.
func Read(input io.Reader) (*Plan, error) {
	text := bufio.NewReader(transform.NewReader(input, unicode.BOMOverride(transform.Nop)))
	start, err := text.Peek(2)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case len(start) == 0:
		return nil, &NotAPlanError{"empty"}
	case string(start) == "PK":
		return nil, &NotAPlanError{"a saved plan in its binary form"}
	}
	var parsed document
	switch err := decode(text, &parsed); {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, &NotAPlanError{"JSON that was cut off"}
	case err != nil:
		return nil, &NotAPlanError{"not the JSON of a plan"}
	case parsed.LogLevel != "":
		return nil, &NotAPlanError{"the log that plan -json prints"}
	case parsed.PlannedValues == nil && parsed.Changes == nil && parsed.FormatVersion+parsed.Lineage != "":
		return nil, &NotAPlanError{"a state, which show -json prints when it is given no plan"}
	case parsed.FormatVersion == "":
		return nil, &NotAPlanError{"not the JSON of a plan"}
	case !strings.HasPrefix(parsed.FormatVersion, "1."):
		return nil, fmt.Errorf("it has the format version %q, and this program reads version 1", parsed.FormatVersion)
	}
	return parsed.plan()
}

func decode(input io.Reader, target any) error {
	decoder := json.NewDecoder(input)
	decoder.UseNumber()
	return decoder.Decode(target)
}
