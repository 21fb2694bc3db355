package catalog

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/meta"
)

// MatchDatabases lists, in order, the databases that match any of the patterns (see meta.MatchPattern). A wildcard
// passes over the system databases. A name without a wildcard must exist, so that a typing mistake is no empty result.
func (c *Client) MatchDatabases(ctx context.Context, patterns []string) ([]string, error) {
	all, err := c.DatabaseNames(ctx)
	if err != nil {
		return nil, err
	}
	var matched []string
	for pattern := range strings.SplitSeq(strings.ToLower(strings.Join(patterns, "|")), "|") {
		switch pattern = strings.TrimSpace(pattern); {
		case strings.Contains(pattern, "*"):
			for _, name := range all {
				if meta.MatchPattern(pattern, name) && !IsSystemDatabase(name) {
					matched = append(matched, name)
				}
			}
		case slices.Contains(all, pattern):
			matched = append(matched, pattern)
		default:
			return nil, fmt.Errorf("the database %q was %w among the %d that the server shows to %s", pattern, driver.ErrNotFound, len(all), c.User())
		}
	}
	slices.Sort(matched)
	return slices.Compact(matched), nil
}

// MatchTables lists, in order, the tables that match any of the patterns for names, in the databases that MatchDatabases
// finds. Without such patterns it lists all tables. A pattern that fits nothing is an error.
func (c *Client) MatchTables(ctx context.Context, databases, names []string) ([]meta.Name, error) {
	return c.matchEntries(ctx, databases, names, c.TableNamesWithoutViews)
}

// MatchEntries is MatchTables with views too.
func (c *Client) MatchEntries(ctx context.Context, databases, names []string) ([]meta.Name, error) {
	return c.matchEntries(ctx, databases, names, c.TableNames)
}

func (c *Client) matchEntries(
	ctx context.Context, databases, names []string, list func(context.Context, string) ([]string, error),
) (entries []meta.Name, _ error) {
	matched, err := c.MatchDatabases(ctx, databases)
	if err != nil {
		return nil, err
	}
	for _, pattern := range databases {
		if !slices.ContainsFunc(matched, func(name string) bool { return meta.MatchPattern(pattern, name) }) {
			return nil, fmt.Errorf("the pattern %q fits nothing among the databases", pattern)
		}
	}
	unused := slices.Clone(names)
	for _, database := range matched {
		all, err := list(ctx, database)
		if err != nil {
			return nil, fmt.Errorf("the database %s: %w", database, err)
		}
		for _, name := range all {
			fits := func(pattern string) bool { return meta.MatchPattern(pattern, name) }
			if unused = slices.DeleteFunc(unused, fits); len(names) == 0 || slices.ContainsFunc(names, fits) {
				entries = append(entries, meta.NewName(database, name))
			}
		}
	}
	if len(unused) > 0 {
		return nil, fmt.Errorf("the pattern %q fits nothing among the tables", unused[0])
	}
	return entries, nil
}

// InSteps cuts ordered names into lists of one database each, of a size that a few calls read.
func InSteps(names []meta.Name) iter.Seq[[]meta.Name] {
	return func(yield func([]meta.Name) bool) {
		for start, end := 0, 0; start < len(names); start = end {
			for end < len(names) && end-start < tablesPerRead*parallelReads && names[end].Database == names[start].Database {
				end++
			}
			if !yield(names[start:end]) {
				return
			}
		}
	}
}

// SurveyEntries is SurveyTables for one list of InSteps.
func (c *Client) SurveyEntries(ctx context.Context, step []meta.Name) ([]TableResult, error) {
	return c.SurveyTables(ctx, step[0].Database, attrs.Convert(step, func(name meta.Name) string { return name.Object }))
}

// SurveyTables is ScanTables for a caller that goes on past an odd table, but not past an outage: each result's Err concerns
// that table alone.
func (c *Client) SurveyTables(ctx context.Context, database string, names []string) ([]TableResult, error) {
	results := c.ScanTables(ctx, database, names)
	for i := range results {
		if results[i].Err != nil && !errors.Is(results[i].Err, driver.ErrRefused) {
			// A server that cannot serialize one table breaks off its reply, which fails the whole batch.
			results[i] = c.Tables(ctx, database, names[i:i+1])[0]
		}
		if err := c.ErrIfServerDown(ctx, results[i].Err); err != nil {
			return nil, err
		}
	}
	return results, nil
}

// ErrIfServerDown returns the error of a read unless it concerns only what was read, because the server and the storage
// still work. A refusal does not prove that: a metastore whose backing database is down refuses every call.
func (c *Client) ErrIfServerDown(ctx context.Context, err error) error {
	if errors.Is(err, ErrStorageDown) {
		return err
	}
	if err == nil || errors.Is(err, driver.ErrNotFound) || errors.Is(err, driver.ErrExists) {
		return nil
	}
	if _, probe := c.backend.DatabaseNames(ctx); probe != nil || ctx.Err() != nil {
		return err
	}
	return nil
}
