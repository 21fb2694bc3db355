package reconcile

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/ddl"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/conversion"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/model/meta"
)

// converter makes a table of another format one of its kind, in place.
type converter[T any] struct {
	// from is that format, as ddl.Statement.Format names it.
	from string
	// isPending reports a stored entry that it has yet to convert.
	isPending func(entry *meta.Table) bool
	// draft is the table that such an entry becomes if nothing else is declared.
	draft func(ctx context.Context, env Env, entry *meta.Table) (*T, error)
	// judge and convert see only the change's name, its Planned fields and its Allowances.
	judge   func(ctx context.Context, env Env, c Change[T]) evolve.Report
	convert func(ctx context.Context, env Env, c Change[T]) error
}

var toIceberg = &converter[iceberg.Table]{
	from:      ddl.FormatHive,
	isPending: conversion.IsHive,
	draft: func(_ context.Context, _ Env, entry *meta.Table) (*iceberg.Table, error) {
		return conversion.Draft(entry)
	},
	judge: func(ctx context.Context, env Env, c Change[iceberg.Table]) (report evolve.Report) {
		if env.Client == nil {
			report.Note("convert to Iceberg in place; no data file is written")
		} else {
			var err error
			if report, err = env.Client.Iceberg(env.Files).PreviewConversion(ctx, conversionOf(c)); err != nil {
				// Unlike other checks, this one is not left to the apply: a reviewer must see the refusals.
				report.Findings.Add(fmt.Errorf("a conversion must read the footer of every file, and that failed: %w", err))
			}
		}
		report.Findings = append(report.Findings, conversionConsent(c.Allowances)...)
		return report
	},
	convert: func(ctx context.Context, env Env, c Change[iceberg.Table]) error {
		if err := conversionConsent(c.Allowances).Err(); err != nil {
			return err
		}
		report, err := env.Client.Iceberg(env.Files).Convert(ctx, conversionOf(c))
		return errors.Join(err, report.Err())
	},
}

func conversionConsent(allowances Allowances) finding.List {
	return evolve.Report{Findings: finding.List{{
		Code: finding.CodeConvertedToIceberg, Remedy: finding.Allow.Remedy(),
		Message: "It becomes an Iceberg table, which only engines with Iceberg's library can read and write. " +
			"A revert brings the Hive table back until an engine commits to it.",
	}}}.Allow(allowances.Permit).Findings
}

func conversionOf(c Change[iceberg.Table]) catalog.Conversion {
	by := catalog.BySet
	if c.Config != nil {
		by = catalog.ByMove
	}
	return catalog.Conversion{
		Name: c.From, By: by, Declared: c.Planned, Allowed: c.Allowances.Permit, TakesOver: c.Allowances.NamesAnew(finding.CodeTakenOver),
	}
}

// finishConversion takes up a conversion that was cut short, and returns the change for the table as it is then.
func finishConversion(ctx context.Context, env Env, c Change[iceberg.Table]) (Change[iceberg.Table], error) {
	tables := env.Client.Iceberg(env.Files)
	err := tables.FinishConversion(ctx, c.From)
	if errors.Is(err, catalog.ErrStillWritten) {
		var report evolve.Report
		report, err = tables.Convert(ctx, conversionOf(c))
		err = errors.Join(err, report.Err())
	}
	// The entry may have been created anew, which an edit would take for another table.
	takesOver := c.Edit.TakesOver
	c.Edit = meta.Diff(c.Recorded, c.Planned, meta.PrivateState{AllAdopted: true})
	c.Edit.TakesOver = takesOver
	return c, err
}

var backToHive = &converter[meta.Table]{
	from:      ddl.FormatIceberg,
	isPending: catalog.WasConverted,
	draft: func(ctx context.Context, env Env, entry *meta.Table) (*meta.Table, error) {
		_, record, err := env.Client.ConversionRecord(ctx, entry)
		if err != nil {
			return nil, err
		}
		return engine.Logical(record.Entry), nil
	},
	judge: func(ctx context.Context, env Env, c Change[meta.Table]) (report evolve.Report) {
		report.Summary = []string{"make it the Hive table that it was before its conversion"}
		if env.Client != nil {
			reversal, err := env.Client.Iceberg(env.Files).PreviewRevert(ctx, c.From)
			if err == nil {
				report.Summary, err = reversal.Summary(), checkReversal(env, c, reversal)
			}
			if report.Findings.Add(err); err != nil {
				return report
			}
		}
		report.Findings = append(report.Findings, finding.Finding{
			Code: finding.CodeReverted, Level: finding.Warning, Message: "Its conversion to Iceberg is reverted, with the grants that it has now.",
		})
		return report
	},
	convert: func(ctx context.Context, env Env, c Change[meta.Table]) error {
		return env.Client.Iceberg(env.Files).Revert(ctx, c.From, func(r *catalog.Reversal) error { return checkReversal(env, c, r) })
	},
}

// checkReversal refuses a declaration that the recorded Hive table could not be given by safe changes alone.
func checkReversal(env Env, c Change[meta.Table], r *catalog.Reversal) error {
	if err := env.JudgeManager(catalog.ManagerOf(r.Hive), c.Allowances, true).Err(); err != nil {
		return err
	}
	obstacles := evolve.Judge(r.Hive, c.Planned.Differing(r.Hive).WriteTo(r.Hive.Clone()), env.Readers...).Findings.Of(finding.Error)
	if c.To != c.From {
		obstacles = append(obstacles, finding.Finding{Message: "It would be renamed."})
	}
	if len(obstacles) == 0 {
		return nil
	}
	return finding.Finding{Code: finding.CodeNotRevertible, Message: "The Hive table that it was cannot come back as it is declared: " +
		strings.Join(attrs.Convert(obstacles, func(f finding.Finding) string { return f.Message }), " ") +
		" Declare the table as it was, and make that change afterwards."}
}

func (k *Kind[T]) converter() *converter[T] {
	if k.Evolution == nil {
		return nil
	}
	return k.Evolution.converter
}

// ConvertsFrom reports whether a table of the named format can become one of this kind in place.
func (k *Kind[T]) ConvertsFrom(format string) bool {
	return k.converter() != nil && k.converter().from == format
}

// JudgeConversion gives the verdict on a change that Converts.
func (k *Kind[T]) JudgeConversion(ctx context.Context, env Env, c Change[T]) evolve.Report {
	report := k.converter().judge(ctx, env, c)
	if env.Client == nil || k.Tagged == nil || report.Err() != nil {
		return report
	}
	// The table keeps its tags, so only one that is declared with another value can lift a mask.
	before, after := k.wholeObjects(ctx, env, c)
	tagged := evolve.JudgeTags(k.Tagged(before), k.Tagged(after), c.Edit.PutsBack).Allow(c.Allowances.Permit)
	report.Findings = append(report.Findings, tagged.Findings...)
	return report
}

// guardConversion is the Guard of a change that Converts. What is not known yet is judged by the apply.
func (k *Kind[T]) guardConversion(ctx context.Context, env Env, c Change[T]) Verdict {
	if !c.Plan.Known("database", "name", "columns") {
		env.Client = nil
	}
	return Verdict{Report: k.JudgeConversion(ctx, env, c)}
}

// draftOf reads the named table as its conversion would leave it. It fails for one that needs none.
func (k *Kind[T]) draftOf(ctx context.Context, env Env, name meta.Name) (*T, error) {
	if k.converter() == nil || !env.Client.StoresEntries() {
		return nil, errNothingToConvert
	}
	entry, err := env.Client.Entry(ctx, name)
	if err != nil {
		return nil, err
	} else if !k.converter().isPending(entry) {
		return nil, errNothingToConvert
	}
	return k.converter().draft(ctx, env, entry)
}

var errNothingToConvert = errors.New("the table needs no conversion")

// Convert makes a change that Converts, and then the safe changes that are left of its declaration.
func (k *Kind[T]) Convert(ctx context.Context, env Env, c Change[T]) (*T, error) {
	if err := k.converter().convert(ctx, env, c); err != nil {
		return nil, err
	}
	// The conversion is made, so an interrupt must not keep it out of the state.
	ctx = driver.WithPatience(context.WithoutCancel(ctx))
	stored, err := k.Read(ctx, env, c.To, c.Planned.Touches(k.ReadOnDemand))
	takesOver := c.Allowances.NamesAnew(finding.CodeTakenOver)
	if err != nil || len(c.Planned.Differing(stored)) == 0 && !takesOver {
		return stored, err
	}
	c.Converts, c.Allowances, c.Edit = false, Allowances{}, meta.Diff(nil, c.Planned, meta.PrivateState{})
	c.Edit.TakesOver = takesOver
	if _, err := k.Update(ctx, env, c); err != nil {
		return nil, err
	}
	return k.Read(ctx, env, c.To, c.Planned.Touches(k.ReadOnDemand))
}
