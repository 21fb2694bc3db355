// Package infer works out a table's declaration from the files in a folder.
package infer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"terraform-provider-metastore/internal/catalog/datafile"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/walk"
	"terraform-provider-metastore/internal/command/export"
	"terraform-provider-metastore/internal/ddl"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/contents"
	"terraform-provider-metastore/internal/model/filecheck"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/reconcile"
	"terraform-provider-metastore/internal/reconcile/format"
	"terraform-provider-metastore/internal/report"
)

const (
	// sampledFiles is how many of a folder's files are read.
	sampledFiles = 64
	// sampledBytes is shared among them. Of text, an eighth of it is read.
	sampledBytes = 256_000_000
)

// Options say what to infer.
type Options struct {
	Files    driver.Files
	Location string
	// Name may lack either part. The table is then named after its folder, and a resource is put in the database "default".
	Name meta.Name
	// AsResource asks for HCL, and not for a statement.
	AsResource bool
	// Delimiter and HasHeader settle what would be guessed of CSV, if they are set.
	Delimiter string
	HasHeader *bool
	// IsLatin1 says that text without a byte-order mark is in ISO 8859-1, and not in UTF-8.
	IsLatin1 bool
}

// Result is a declaration, and what there is to say about it. An error in the report means that the table would not show
// all that the files hold.
type Result struct {
	Text   string
	Report *report.Report
}

// inference is one run.
type inference struct {
	Options
	report *report.Report
	spec   meta.TableSpec
	// files have one format.
	files []*contents.File
}

// Run fails if no table could read the folder.
func Run(ctx context.Context, options Options) (Result, error) {
	in := &inference{Options: options, report: &report.Report{Command: "infer"}}
	in.Location = strings.TrimRight(in.Location, "/")
	in.Name = meta.NewName(in.Name.Database, cmp.Or(in.Name.Object, tableName(in.Location)))
	registration, err := format.RegistrationOf(ctx, in.Files, in.Name, in.Location)
	if err != nil {
		return Result{}, err
	}
	if registration != nil {
		return in.register(registration), nil
	}
	if err := in.declare(ctx); err != nil {
		return Result{}, err
	}
	if !in.AsResource {
		return Result{ddl.Print(in.spec), in.report}, nil
	}
	values := reconcile.TableValues(in.spec)
	if in.spec.DiscoverPartitions {
		values[reconcile.DiscoverAttribute] = true
	}
	return in.resource(reconcile.Table.Noun, values), nil
}

var notInTableName = regexp.MustCompile(`[^a-z0-9]+`)

func tableName(location string) string {
	name := strings.ToLower(location[strings.LastIndex(location, "/")+1:])
	return cmp.Or(strings.Trim(notInTableName.ReplaceAllString(name, "_"), "_"), "files")
}

func (in *inference) register(r *format.Registration) Result {
	in.report.Summary = r.Summary
	for _, doubt := range r.Doubts {
		in.guess("", "%s", doubt)
	}
	if !in.AsResource && r.Statement != "" {
		return Result{r.Statement, in.report}
	} else if !in.AsResource {
		in.note("No statement can register this table, so this is a resource. Put it in a .tf file.")
	}
	return in.resource(r.Noun, r.Values)
}

func (in *inference) resource(noun string, values attrs.Values) Result {
	if values["database"] = in.Name.Database; in.Name.Database == "" {
		values["database"] = "default"
		in.note(`The resource is in the database "default". For another, use --name DATABASE.%s.`, in.Name.Object)
	}
	return Result{export.Print(noun, values), in.report}
}

func (in *inference) declare(ctx context.Context) error {
	in.spec = meta.TableSpec{Database: in.Name.Database, Name: in.Name.Object, Location: &in.Location, SerdeProperties: map[string]string{}}
	sample, err := in.sample(ctx)
	if err != nil {
		return err
	}
	chosen, err := in.chooseLayout(sample)
	if err != nil {
		return err
	}
	if err := in.read(ctx, chosen); err != nil {
		return err
	}
	switch first := in.files[0]; first.Format {
	case contents.Parquet, contents.ORC, contents.Avro:
		err = in.mergeSchemas()
	case contents.Text:
		err = in.readText()
	default:
		err = fmt.Errorf("%s is %s, whose columns cannot be told. infer reads Parquet, ORC, Avro, CSV and JSON", first.Location, filecheck.Describe(first))
	}
	if err != nil {
		return err
	}
	in.dropPartitionColumns()
	if len(in.spec.Columns) == 0 {
		return errors.Join(fmt.Errorf("the files in %s have no column that a table could read", in.Location), in.errors())
	}
	if err := in.spec.Problems().Err(); err != nil {
		return fmt.Errorf("no table can be declared for %s: %w", in.Location, err)
	}
	in.check()
	in.report.Summary = fmt.Sprintf("Found %s and %s in %s.", report.Count(len(in.spec.Columns), "column"),
		report.Count(len(in.spec.PartitionKeys), "partition key"), report.Count(len(in.files), *cmp.Or(in.spec.Using, in.spec.Format)+" file"))
	if !sample.Complete || len(sample.Files) == sampledFiles || slices.ContainsFunc(in.files, func(f *contents.File) bool { return f.Text != nil && !f.IsWhole }) {
		in.note("Only a sample of the folder was read, so the rest may have other columns or values.")
	}
	return nil
}

// read keeps the files that say what they hold. They must have one format.
func (in *inference) read(ctx context.Context, chosen []walk.File) error {
	list := attrs.Convert(chosen, func(file walk.File) driver.File { return file.File })
	sampled, err := datafile.SampleAll(ctx, in.Files, list, int64(sampledBytes/len(list)))
	if err != nil {
		return err
	}
	for _, file := range sampled {
		switch {
		case file.File == nil:
		case file.Fault != nil:
			in.add(finding.Error, finding.CodeFilesMismatch, "", "%v.", file.Fault)
		case len(in.files) > 0 && file.Format != in.files[0].Format:
			return twoFormats(in.files[0], filecheck.Describe(in.files[0]), file.File, filecheck.Describe(file.File))
		default:
			in.files = append(in.files, file.File)
		}
	}
	if len(in.files) == 0 {
		return errors.Join(fmt.Errorf("no file in %s can be read", in.Location), in.errors())
	}
	return nil
}

func twoFormats(one *contents.File, oneIs string, other *contents.File, otherIs string) error {
	return fmt.Errorf(`%s is %s and %s is %s, and a table reads all of its folder in one way. Move what is not data, or start its name with "_"`,
		one.Location, oneIs, other.Location, otherIs)
}

// dropPartitionColumns is for writers that repeat a partition's value in its files. Text is read by position, so it keeps its place.
func (in *inference) dropPartitionColumns() {
	for _, key := range in.spec.PartitionKeys {
		i := slices.IndexFunc(in.spec.Columns, func(c meta.ColumnSpec) bool { return strings.EqualFold(c.Name, key.Name) })
		switch {
		case i < 0:
		case in.files[0].Format == contents.Text && attrs.TextOf(in.spec.Using) != "json":
			in.spec.Columns[i].Name += "_in_file"
			in.note("The files repeat the partition key %q, and that column is named %q.", key.Name, in.spec.Columns[i].Name)
		default:
			in.spec.Columns = slices.Delete(in.spec.Columns, i, i+1)
			in.note("The files repeat the partition key %q, whose values are taken from the folders.", key.Name)
		}
	}
}

// check adds what a plan would say of the files' types.
func (in *inference) check() {
	files := attrs.Convert(in.files, func(file *contents.File) filecheck.File { return filecheck.File{File: file} })
	for _, f := range filecheck.Judge(in.spec.New(""), files, nil) {
		if f.Code == finding.CodeFilesMismatch || f.Code == finding.CodeReaderMisreads {
			in.add(f.Level, f.Code, f.Subject, "%s", f.Message)
		}
	}
}

func (in *inference) add(level finding.Level, code, column, format string, args ...any) {
	f := finding.Finding{Code: code, Level: level, Subject: column, Message: fmt.Sprintf(format, args...)}
	in.report.Findings = append(in.report.Findings, report.Finding{Finding: f})
}

// guess is for a choice that could have gone another way.
func (in *inference) guess(column, format string, args ...any) {
	in.add(finding.Warning, finding.CodeGuessed, column, format, args...)
}

// disagree is for a difference between files that the declaration bridges.
func (in *inference) disagree(column, format string, args ...any) {
	in.add(finding.Warning, finding.CodeFilesDisagree, column, format, args...)
}

// leaveOut is for a column that no type reads. The reason completes a sentence.
func (in *inference) leaveOut(column, format string, args ...any) {
	in.add(finding.Error, finding.CodeColumnLeftOut, column, "Column %q is left out, since %s.", column, fmt.Sprintf(format, args...))
}

func (in *inference) note(format string, args ...any) {
	in.report.Notes = append(in.report.Notes, fmt.Sprintf(format, args...))
}

func (in *inference) errors() error {
	return finding.List(attrs.Convert(in.report.Findings, func(f report.Finding) finding.Finding { return f.Finding })).Err()
}

// short is a file's way from the folder.
func (in *inference) short(location string) string {
	return strings.TrimPrefix(location, in.Location+"/")
}
