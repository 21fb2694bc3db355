package evolve

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/syntax/hivetype"
)

// Reader is an engine that reads the lake.
type Reader struct {
	// Engine is one of Engines.
	Engine string
	// Version is like "3.5". An empty one stands for any version.
	Version string
}

// Engines are the names that a Reader can have.
var Engines = []string{"athena", "flink", "hive", "impala", "presto", "pyiceberg", "spark", "trino"}

var versionNumber = regexp.MustCompile(`^\d{1,4}(\.\d+)*$`)

// ParseReader reads "engine" or "engine:version", in any letter case.
func ParseReader(text string) (Reader, error) {
	name, version, hasVersion := strings.Cut(strings.ToLower(text), ":")
	reader := Reader{Engine: strings.TrimSpace(name), Version: strings.TrimSpace(version)}
	if !slices.Contains(Engines, reader.Engine) {
		return Reader{}, fmt.Errorf(`%q is not one of %s. A version follows a colon, as in "spark:3.5"`, name, strings.Join(Engines, ", "))
	}
	if hasVersion && !versionNumber.MatchString(reader.Version) {
		return Reader{}, fmt.Errorf(`%q is not a version: write it as in "spark:3.5", or leave it out`, version)
	}
	return reader, nil
}

// String is the name that people use, such as "Spark 3.5".
func (r Reader) String() string {
	return strings.TrimSpace(strings.ToUpper(r.Engine[:1]) + r.Engine[1:] + " " + r.Version)
}

// limit is a set of widenings that one engine cannot read in one format, although the format's other readers can.
type limit struct {
	// reader has the version whose source or behaviour showed the limit.
	reader Reader
	// fixedIn is the first major version without the limit, or 0.
	fixedIn int
	format  string
	fails   func(kind widening, from, to hivetype.Type) bool
}

// sparksAvro is the format of a table with USING avro, which Spark reads with code of its own.
const sparksAvro = "USING avro"

// IcebergParquet is the format of an Iceberg table whose data files are Parquet.
const IcebergParquet = "Iceberg on Parquet"

// DeltaParquet is the format of a Delta table's data files.
const DeltaParquet = "Delta on Parquet"

// limits are what `make test-type-changes` and `make test-delta` find with Spark and Trino. Impala's come from its orc-metadata-utils.cc and
// hdfs-avro-scanner.cc, and that of USING avro from Spark's AvroDeserializer.
var limits = []limit{
	{Reader{"spark", "3.5"}, 4, "parquet", func(kind widening, _, to hivetype.Type) bool {
		return kind&(floatToDouble|integerToDouble|integerToDecimal|moreScale) != 0 || kind == widerInteger && to.Name == "bigint"
	}},
	{Reader{Engine: "spark"}, 0, "parquet", outgrowsStoredDecimal},
	{Reader{Engine: "spark"}, 0, DeltaParquet, outgrowsStoredDecimal},
	// Spark wants room for every value of Parquet's two integer types.
	{Reader{Engine: "spark"}, 0, "parquet", func(kind widening, from, to hivetype.Type) bool {
		return kind == integerToDecimal && (wholeDigits(to) < 10 || from.Name == "bigint" && wholeDigits(to) < 20)
	}},
	{Reader{"spark", "3.5"}, 4, sparksAvro, func(kind widening, _, to hivetype.Type) bool {
		return kind&(floatToDouble|integerToDouble) != 0 || kind == widerInteger && to.Name == "bigint"
	}},
	{Reader{Engine: "trino"}, 0, "parquet", failsInTrinosParquet},
	// The Trino of the tests opens no widened Delta table. Later ones read its files with the same code as Hive's.
	{Reader{Engine: "trino"}, 0, DeltaParquet, failsInTrinosParquet},
	{Reader{Engine: "trino"}, 0, IcebergParquet, func(kind widening, from, to hivetype.Type) bool {
		return kind == floatToDouble || outgrowsBigint(kind, from, to)
	}},
	{Reader{Engine: "trino"}, 0, "orc", func(kind widening, from, _ hivetype.Type) bool {
		return kind&(integerToDouble|integerToDecimal) != 0 || from.Name == "tinyint"
	}},
	{Reader{Engine: "trino"}, 0, "avro", func(_ widening, _, to hivetype.Type) bool { return to.Name == "smallint" }},
	{Reader{Engine: "impala"}, 0, "orc", func(kind widening, _, _ hivetype.Type) bool {
		return kind&(integerToDouble|integerToDecimal|moreScale) != 0
	}},
	{Reader{Engine: "impala"}, 0, "avro", func(kind widening, _, _ hivetype.Type) bool { return kind == morePrecision }},
}

// outgrowsStoredDecimal is a limit of Spark, which cuts the bound of a filter down to the size that the file has for a decimal,
// and then skips rows or fails.
func outgrowsStoredDecimal(kind widening, from, to hivetype.Type) bool {
	return kind == morePrecision && parquetDecimalBytes(from) != parquetDecimalBytes(to)
}

// failsInTrinosParquet has a change of scale, after which Trino misses rows, and the changes on which it fails.
func failsInTrinosParquet(kind widening, from, to hivetype.Type) bool {
	return kind&(floatToDouble|integerToDouble|integerToDecimal|moreScale) != 0 || outgrowsBigint(kind, from, to)
}

// outgrowsBigint reports a decimal that no longer fits 64 bits.
func outgrowsBigint(kind widening, from, to hivetype.Type) bool {
	return kind == morePrecision && from.Params[0] <= 18 && to.Params[0] > 18
}

// parquetDecimalBytes is the size in which Spark writes a decimal: an integer of 4 or 8 bytes, or as few as hold it.
func parquetDecimalBytes(decimal hivetype.Type) int {
	switch precision := decimal.Params[0]; {
	case precision <= 9:
		return 4
	case precision <= 18:
		return 8
	default:
		return int(math.Ceil((float64(precision)*math.Log2(10) + 1) / 8))
	}
}

// major is 0 for any version, which so counts as the oldest.
func (r Reader) major() int {
	digits, _, _ := strings.Cut(r.Version, ".")
	major, _ := strconv.Atoi(digits)
	return major
}

func (l limit) binds(r Reader) bool {
	return r.Engine == l.reader.Engine && (l.fixedIn == 0 || r.major() < l.fixedIn)
}

// widenedForReaders judges a widening that the table's format allows.
func (j *judge) widenedForReaders(path string, before, after hivetype.Type) {
	formats := []string{j.before.Storage.Format()}
	if j.before.Using == "avro" {
		formats = append(formats, sparksAvro)
	}
	j.Widening(formats, readerOf(j.before).files, j.readers, path, before, after)
}

// Widening records a widening as breaking if one of the readers gets it wrong in one of the formats, which files names
// for the message. If no reader is listed, every known one counts.
func (r *Report) Widening(formats []string, files string, readers []Reader, path string, before, after hivetype.Type) {
	kind := wideningOf(before, after)
	var failing []string
	for _, l := range limits {
		if !slices.Contains(formats, l.format) || !l.fails(kind, before, after) {
			continue
		}
		if len(readers) == 0 {
			failing = append(failing, l.reader.String())
		} else if i := slices.IndexFunc(readers, l.binds); i >= 0 {
			failing = append(failing, l.describe(readers[i]))
		}
	}
	if failing == nil {
		return
	}
	advice := ""
	if len(readers) == 0 {
		advice = " If the table has no such reader, list the engines that do read it in the provider's readers."
	}
	r.Breaking(finding.CodeColumnRetyped, "columns", path,
		"Column %q is widened from %s to %s, which %s cannot convert in %s: queries on old files will fail or miss rows.%s",
		path, before, after, strings.Join(slices.Compact(failing), " and "), files, advice)
}

func (l limit) describe(r Reader) string {
	if r.Version == "" && l.fixedIn != 0 {
		return fmt.Sprintf("%s before version %d", r, l.fixedIn)
	}
	return r.String()
}
