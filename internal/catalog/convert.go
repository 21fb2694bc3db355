package catalog

import (
	"context"
	"errors"
	"slices"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/fileimport"
	"terraform-provider-metastore/internal/model/conversion"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/iceberg"
	"terraform-provider-metastore/internal/model/meta"
)

// A conversion reads every footer, and then takes these steps under the table's lock. A revert takes them backwards.
//
//  1. It writes an undo record of the Hive table, and the Iceberg table's metadata.
//  2. One alter switches the entry to Iceberg. The entry keeps its partitions, and has meta.PropertyConverting.
//  3. It lists the partitions and files again, since Spark takes no lock. If they have changed, it switches back and starts over.
//  4. It drops the partitions and the constraints.
//  5. It takes the partition keys and the mark off the entry. Before Hive 4 that needs a drop and a create.
//
// So the name has a whole table at every step but between that drop and that create, where it has an undo record.

// Conversion is a Hive table that is to become an Iceberg table.
type Conversion struct {
	Name meta.Name
	By   Converter
	// Declared is what the Iceberg table is to have. All else stays as it is.
	Declared meta.Fields[iceberg.Table]
	Allowed  evolve.Permission
	// TakesOver allows converting a table that has another's mark.
	TakesOver bool
	// Progress counts the footers that were read. It may be nil.
	Progress func(done, total int)
}

// converter is one run of a conversion.
type converter struct {
	Conversion
	client *Client
	files  driver.Files
	// stored is the Hive table's entry as it was judged.
	stored *meta.Table
	plan   *conversion.Plan
	survey *fileimport.Survey
	report evolve.Report
}

// PreviewConversion reads every footer, and says what a conversion would do. It writes and locks nothing. The error is a
// failure to read, and never a refusal.
func (t IcebergTables) PreviewConversion(ctx context.Context, c Conversion) (evolve.Report, error) {
	run := &converter{Conversion: c, client: t.client, files: t.files}
	err := run.judge(ctx, false)
	return run.report, err
}

// Convert writes nothing to the catalog if the report has an error. After any other error the table is the Hive table that it
// was, unless the error matches ErrHalfSwitched.
func (t IcebergTables) Convert(ctx context.Context, c Conversion) (evolve.Report, error) {
	if err := t.client.CheckWritable(c.Name); err != nil {
		return evolve.Report{}, err
	}
	run := &converter{Conversion: c, client: t.client, files: t.files}
	err := run.judge(ctx, true)
	if err == nil && run.report.Err() == nil {
		err = t.client.Write(ctx, []meta.Name{c.Name}, func(w *Write) error { return run.convert(ctx, w) })
	}
	if run.survey != nil && (err != nil || run.report.Err() != nil) && !errors.Is(err, ErrHalfSwitched) {
		run.survey.Discard(ctx)
	}
	return run.report, err
}

// judge turns a refusal into a finding of the report.
func (r *converter) judge(ctx context.Context, writes bool) error {
	err := r.read(driver.WithPatience(ctx), writes)
	if f, isFinding := errors.AsType[finding.Finding](err); isFinding && f.Code != "" || errors.Is(err, driver.ErrUnsupported) {
		r.report.Findings.Add(err)
		err = nil
	}
	r.report = r.report.Allow(r.Allowed)
	return err
}

func (r *converter) read(ctx context.Context, writes bool) (err error) {
	c := r.client
	if r.stored, err = c.backend.Table(ctx, r.Name); err != nil {
		return err
	}
	if r.stored.Constraints, err = c.Constraints(ctx, r.Name); err != nil {
		return err
	}
	declared := slices.Concat(r.Declared, marking(c, meta.Edit[iceberg.Table]{TakesOver: true}).Changes)
	if r.plan, r.report = conversion.New(r.stored, declared); r.plan == nil {
		return nil
	}
	r.report.Findings = append(r.report.Findings, c.CheckLimits(&iceberg.Table{}, r.plan.Table)...)
	if err := r.checkEntry(ctx); err != nil {
		return err
	}
	// The search for other tables' folders can take longer than all the footers, so it runs beside them.
	ctx, stopSearch := context.WithCancel(ctx)
	defer stopSearch()
	go c.loadFoldersAround(ctx, evolve.FolderOf(r.plan.Hive))
	partitions, err := c.allPartitions(ctx, r.stored)
	if err != nil {
		return err
	}
	folders := foldersOf(r.plan.Hive, partitions, r.plan.FolderOf)
	if err := r.checkFolders(ctx, partitions, folders); err != nil {
		return err
	}
	if r.survey, err = fileimport.New(ctx, r.files, r.plan, writes); err != nil {
		return err
	}
	r.survey.Progress, r.survey.Readers = r.Progress, c.Readers()
	files, err := r.survey.Update(ctx, folders)
	if err != nil {
		return err
	}
	around, err := fileimport.Surroundings(ctx, r.files, r.plan.Hive, folders)
	if err != nil {
		return err
	}
	shared, err := r.judgeNeighbours(ctx, folders)
	r.report.Summary = append(files.Summary, r.report.Summary...)
	r.report.Findings = slices.Concat(files.Findings, r.report.Findings, shared, around)
	return err
}

func (r *converter) checkEntry(ctx context.Context) error {
	c := r.client
	if IsUnfinished(r.stored) || RestoringFrom(r.stored) != "" {
		return conversion.Refusal("An earlier change or restore of it was cut short. Finish that first.")
	}
	if err := c.CheckManager(ManagerOf(r.stored)); err != nil && !r.TakesOver {
		return err
	}
	if err := checkUncached("the table", r.stored.Properties); err != nil {
		return err
	}
	if references, err := c.referencesTo(ctx, r.Name); err != nil {
		return err
	} else if len(references) > 0 {
		return conversion.Refusal("%s has a foreign key to it, and an Iceberg table has no keys. Drop that constraint first.", references[0].Table)
	}
	if err := c.CheckRecordable(ctx, r.Name.Database, r.stored); errors.Is(err, ErrNoRecords) {
		refusal := conversion.Refusal("The conversion could not be reverted: %s.", err.Error())
		refusal.Remedy = finding.Configure.On("undo_location")
		return refusal
	} else if err != nil {
		return err
	}
	return nil
}
