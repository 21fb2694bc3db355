//go:build spark || trino

package engines_test

import (
	"context"
	"strings"
	"testing"

	. "terraform-provider-metastore/internal/test/acctest"
)

// judge is a lake with a real engine that queries it.
type judge struct {
	*Lake
	t      *testing.T
	engine interface {
		SQL(ctx context.Context, statement string) ([][]string, error)
	}
}

// query returns rows, each with its values joined by "|".
func (j judge) query(statement string) (joined []string, err error) {
	rows, err := j.engine.SQL(j.t.Context(), j.Expand(statement))
	for _, row := range rows {
		joined = append(joined, strings.Join(row, "|"))
	}
	return joined, err
}

func (j judge) run(statements ...string) {
	j.t.Helper()
	for _, statement := range statements {
		if _, err := j.query(statement); err != nil {
			j.t.Fatalf("%.1500s", err)
		}
	}
}

func (j judge) sees(query string, want ...string) {
	j.t.Helper()
	if rows, err := j.query(query); err != nil {
		j.t.Errorf("%.1500s", err)
	} else {
		Equal(j.t, query, rows, want)
	}
}
