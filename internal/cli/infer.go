package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/spf13/pflag"

	"terraform-provider-metastore/internal/backend"
	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/command/infer"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/report"
	"terraform-provider-metastore/internal/storage/filestore"
)

var inferCommand = command{
	use:     "infer LOCATION",
	summary: "Print the statement or the resource that reads a folder of files",
	about: "It reads a sample of the Parquet, ORC, Avro, CSV or JSON files, or the metadata of an Iceberg or Delta table, and needs no\n" +
		"catalog. The declaration goes to standard output, and what had to be guessed to standard error. With another --format than\n" +
		"text, one report has both. The exit status is 2 if the table would not show all that the files hold, and 1 if none can read them.",
	examples: []string{
		"infer s3a://vendor/sales > tables/sales.sql",
		"infer s3a://vendor/sales --name shop.sales --style hcl > sales.tf",
		"# Settle what a CSV file leaves open",
		"infer ./export --delimiter ';' --header no",
	},
	judges: true,
	define: defineInfer,
}

func defineInfer(flags *pflag.FlagSet) action {
	var lake lake
	name := flags.String("name", "", "`name` of the table, as TABLE or DB.TABLE; the default is the folder's")
	style := choiceFlag(flags, "style", "`style` of the declaration: sql (default) for a table set, or hcl for a resource", "sql", "hcl")
	delimiter := flags.String("delimiter", "", "`text` between the values of CSV, or tab, in place of a guess")
	header := choiceFlag(flags, "header", "whether CSV starts with a header: `guess` (default), yes or no", "guess", "yes", "no")
	encoding := choiceFlag(flags, "encoding", "`encoding` of text without a byte-order mark: utf-8 (default) or iso-8859-1", "utf-8", "iso-8859-1")
	format := chooseFormat(flags)
	write := writerOf(format)
	lake.bindFlags(flags)
	return func(ctx context.Context, stdout, stderr io.Writer) (err error) {
		if flags.NArg() != 1 {
			return usageError("infer needs one folder, as in: infer s3a://vendor/sales")
		}
		options := infer.Options{
			AsResource: *style == "hcl", IsLatin1: *encoding != "utf-8", Delimiter: strings.NewReplacer("tab", "\t", `\t`, "\t").Replace(*delimiter),
		}
		if *header != "guess" {
			options.HasHeader = new(*header == "yes")
		}
		if options.Name, err = inferredName(*name); err != nil {
			return usageError("--name: " + err.Error())
		}
		if options.Location, err = locationOf(flags.Arg(0)); err != nil {
			return err
		}
		settings, err := lake.settings.Resolve()
		if err != nil {
			return err
		}
		options.Files = backend.OpenerOf(ctx).Storage(filestore.WithHDFS(lake.hdfs, settings))
		result, err := infer.Run(driver.WithPatience(ctx), options)
		if err != nil {
			return err
		}
		if *format != report.Formats[0] {
			entry := report.Entry{Object: options.Location, Lines: strings.Split(strings.TrimSpace(result.Text), "\n")}
			result.Report.Sections = []report.Section{{ID: "declaration", Title: "Declaration", Entries: []report.Entry{entry}}}
			return write(stdout, result.Report)
		}
		_, err = fmt.Fprint(stdout, result.Text)
		return cmp.Or(err, write(stderr, result.Report))
	}
}

func inferredName(text string) (name meta.Name, err error) {
	if name.Object = text; text == "" {
		return name, nil
	} else if strings.Contains(text, ".") {
		name, err = meta.ParseName(text)
	}
	return name, cmp.Or(err, meta.CheckHiveObjectName(name.Object))
}

// hasScheme leaves out the letter of a drive.
var hasScheme = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]+:/`)

// locationOf makes a path on this machine a location.
func locationOf(argument string) (string, error) {
	if hasScheme.MatchString(argument) {
		return argument, nil
	}
	path, err := filepath.Abs(argument)
	return "file:/" + strings.TrimPrefix(filepath.ToSlash(path), "/"), err
}
