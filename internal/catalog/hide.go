package catalog

import (
	"strconv"
	"strings"

	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/meta"
)

const (
	// shortestHidden keeps values such as "true" from taking ordinary words out of a message.
	shortestHidden = 6
	// hiddenLead is how much of a value's start gives it away. Servers cut long values short.
	hiddenLead = 16
)

// hiddenError has the text of its cause, without the values.
type hiddenError struct {
	text  string
	cause error
}

func (e hiddenError) Error() string { return e.text }
func (e hiddenError) Unwrap() error { return e.cause }

// hideValues takes the values that no message may quote out of a write's error. A server's backing database repeats a
// value that it cannot store, and so does Glue.
func hideValues[T any](err error, sent meta.Fields[T]) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	for _, f := range sent {
		value := f.Value
		if unquoted, err := strconv.Unquote(value); err == nil {
			value = unquoted
		}
		if len(value) >= shortestHidden && !evolve.Quotable(f.ID) {
			text = withoutValue(text, value)
		}
	}
	if text == err.Error() {
		return err
	}
	return hiddenError{text, err}
}

func withoutValue(text, value string) string {
	var kept strings.Builder
	for {
		start := strings.Index(text, value[:min(len(value), hiddenLead)])
		if start < 0 {
			return strings.ToValidUTF8(kept.String()+text, "")
		}
		end := start
		for end < len(text) && end-start < len(value) && text[end] == value[end-start] {
			end++
		}
		kept.WriteString(text[:start] + "(hidden)")
		text = text[end:]
	}
}
