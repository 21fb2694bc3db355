package datafile

import (
	"errors"
	"iter"
	"slices"
	"strconv"
	"strings"

	"terraform-provider-metastore/internal/model/contents"
)

const orcMagic = "ORC"

// The numbers of the fields that are read, from orc_proto.proto.
const (
	postscriptFooterLength, postscriptCompression, postscriptBlockSize = 1, 2, 3
	postscriptWriterVersion, postscriptMagic                           = 6, 8000

	footerStripes, footerTypes, footerMetadata, footerRows, footerStatistics = 3, 4, 5, 6, 7
	footerWriter, footerEncryption, footerSoftwareVersion                    = 9, 10, 12

	stripeOffset = 1

	typeKind, typeSubtypes, typeFieldNames, typeLength, typePrecision, typeScale, typeAttributes = 1, 2, 3, 4, 5, 6, 7

	pairKey, pairValue = 1, 2
)

// These lists are in the order of orc_proto.proto's numbers.
var (
	orcCompressions = [...]string{"", "zlib", "snappy", "lzo", "lz4", "zstd", "brotli"}
	orcWriters      = [...]string{"ORC Java", "ORC C++", "Presto", "Scritchley Go", "Trino", "cuDF"}
	orcKinds        = [...]struct{ physical, hive string }{
		{"BOOLEAN", "boolean"}, {"BYTE", "tinyint"}, {"SHORT", "smallint"}, {"INT", "int"}, {"LONG", "bigint"},
		{"FLOAT", "float"}, {"DOUBLE", "double"}, {"STRING", "string"}, {"BINARY", "binary"}, {"TIMESTAMP", "timestamp"},
		{"LIST", "array"}, {"MAP", "map"}, {"STRUCT", "struct"}, {"UNION", "uniontype"}, {"DECIMAL", "decimal"},
		{"DATE", "date"}, {"VARCHAR", "varchar"}, {"CHAR", "char"}, {"TIMESTAMP_INSTANT", "timestamp"},
		{"GEOMETRY", "binary"}, {"GEOGRAPHY", "binary"},
	}
)

// orcPostscript is nil if the file does not end with one. Its length is the file's last byte.
func orcPostscript(tail []byte) message {
	end := len(tail) - 1
	if start := end - int(tail[end]); start >= 0 && message(tail[start:end]).isWellFormed() {
		return tail[start:end]
	}
	return nil
}

// endsAsORC is false for the files of Hive 0.11, which have the magic only at their start.
func endsAsORC(tail []byte) bool { return orcPostscript(tail).text(postscriptMagic) == orcMagic }

func (r *reader) orc(found *contents.File) error {
	// Hive writes the magic alone for a bucket without rows.
	if r.file.Size == int64(len(orcMagic)) {
		found.Rows = 0
		return nil
	}
	postscript := orcPostscript(r.tail)
	length := postscript.count(postscriptFooterLength)
	end := r.file.Size - 1 - int64(len(postscript))
	switch {
	case length == 0:
		return r.fault(ErrDamaged, "it starts as ORC but has no footer, so it was cut short or is still being written")
	case length > end:
		return r.fault(ErrDamaged, "its ORC footer claims %d bytes, and the file has %d", length, r.file.Size)
	case postscript.count(postscriptCompression) >= int64(len(orcCompressions)):
		return r.fault(ErrDamaged, "it has the compression number %d, which ORC lacks", postscript.count(postscriptCompression))
	}
	found.Compression = orcCompressions[postscript.count(postscriptCompression)]
	content, isPartial, err := r.footer(end-length, length)
	if err != nil {
		return err
	}
	footer, err := decompressORC(found.Compression, content, postscript.count(postscriptBlockSize))
	switch {
	case errors.Is(err, ErrTooLarge) && r.isThorough:
		return r.fault(ErrTooLarge, "its ORC footer has more than %d bytes once it is decompressed", maxFooter)
	case errors.Is(err, ErrTooLarge), isPartial && errors.Is(err, errCutChunk):
		isPartial = true
	case err != nil:
		return r.fault(ErrDamaged, "its ORC footer cannot be decompressed with %s: %v", found.Compression, err)
	case !isPartial && !footer.isWellFormed():
		return r.fault(ErrDamaged, "its ORC footer cannot be decoded")
	}
	if _, hasRows := footer.find(footerRows); hasRows || !isPartial {
		found.Rows = footer.count(footerRows)
	}
	if found.IsPartial = isPartial; !isPartial {
		describeORC(found, footer)
	}
	schema := orcSchema{reader: r, file: found, types: collect(footer.all(footerTypes))}
	if !isPartial && !found.HasEncryptedColumns {
		schema.statistics = collect(footer.all(footerStatistics))
		schema.isJava, schema.writerVersion = footer.count(footerWriter) == 0, postscript.count(postscriptWriterVersion)
	}
	root, err := schema.field(0, false)
	if found.Fields = root.Children; root.Type != "struct" && err == nil {
		found.Fields = []contents.Field{root}
	}
	return err
}

// collect stops one past the limit of fields.
func collect(values iter.Seq[value]) (messages []message) {
	for v := range values {
		if messages = append(messages, v.bytes); len(messages) > maxFields {
			break
		}
	}
	return messages
}

func describeORC(found *contents.File, footer message) {
	for stripe := range footer.all(footerStripes) {
		found.SplitOffsets = append(found.SplitOffsets, stripe.bytes.count(stripeOffset))
	}
	slices.Sort(found.SplitOffsets)
	found.Metadata = pairs(footer.all(footerMetadata))
	_, found.HasEncryptedColumns = footer.find(footerEncryption)
	if writer := footer.count(footerWriter); writer < int64(len(orcWriters)) {
		found.Writer = strings.TrimSpace(orcWriters[writer] + " " + footer.text(footerSoftwareVersion))
	}
}

func pairs(values iter.Seq[value]) map[string]string {
	byKey := map[string]string{}
	for pair := range values {
		byKey[pair.bytes.text(pairKey)] = pair.bytes.text(pairValue)
	}
	return byKey
}

// orcSchema turns the footer's list of types, in which each comes before its children, into a tree.
type orcSchema struct {
	*reader
	file              *contents.File
	types, statistics []message
	next              int
	isJava            bool
	writerVersion     int64
}

func (s *orcSchema) field(depth int, isRepeated bool) (field contents.Field, err error) {
	column := s.next
	if err := s.countField(depth); err != nil {
		return field, err
	}
	switch s.next++; {
	case column >= len(s.types) && s.file.IsPartial:
		return field, s.schemaPastLimit()
	case column >= len(s.types):
		return field, s.fault(ErrDamaged, "its ORC schema lacks the type number %d", column)
	}
	stored := s.types[column]
	field = orcType(stored)
	names := collect(stored.all(typeFieldNames))
	for subtype := range stored.numbers(typeSubtypes) {
		if subtype != uint64(s.next) { //nolint:gosec // It counts up from 0.
			return field, s.fault(ErrDamaged, "the types of its ORC schema are out of order")
		}
		child, err := s.field(depth+1, isRepeated || field.Type != "struct")
		if err != nil {
			return field, err
		}
		if len(field.Children) < len(names) {
			child.Name = string(names[len(field.Children)])
		}
		field.Children = append(field.Children, child)
	}
	if count := len(field.Children); field.Type == "array" && count != 1 || field.Type == "map" && count != 2 {
		return field, s.fault(ErrDamaged, "a %s in its ORC schema has %d types inside", field.Physical, count)
	}
	if field.Children == nil && column < len(s.statistics) {
		field.Statistics = s.summary(field, s.statistics[column], isRepeated)
	}
	return field, nil
}

func orcType(stored message) contents.Field {
	kind := stored.count(typeKind)
	if kind >= int64(len(orcKinds)) {
		return contents.Field{Type: contents.Unsupported, Physical: "type number " + strconv.FormatInt(kind, 10)}
	}
	field := contents.Field{Type: orcKinds[kind].hive, Physical: orcKinds[kind].physical}
	small := func(number int64) int { return int(min(number, 1<<30)) }
	switch field.Physical {
	case "CHAR", "VARCHAR":
		field.Params = []int{small(stored.count(typeLength))}
	case "DECIMAL":
		if stored.count(typePrecision) == 0 {
			field.Params, field.Logical = []int{38, 10}, contents.Unbounded
		} else {
			decimalField(&field, small(stored.count(typePrecision)), small(stored.count(typeScale)))
		}
	case "TIMESTAMP":
		field.Unit = contents.Nanos
	case "TIMESTAMP_INSTANT":
		field.Unit, field.Zone = contents.Nanos, contents.ZoneUTC
	}
	attributes := pairs(stored.all(typeAttributes))
	if id, err := strconv.Atoi(attributes["iceberg.id"]); err == nil {
		field.ID, field.HasID = id, true
	}
	// Spark stores the types that ORC lacks as numbers.
	switch spark := attributes["spark.sql.catalyst.type"]; {
	case spark == "timestamp_ntz" && field.Type == "bigint":
		field.Type, field.Logical, field.Unit, field.Zone = "timestamp", spark, contents.Micros, contents.ZoneNone
	case strings.HasPrefix(spark, "interval "):
		field.Type, field.Logical = spark, spark
	}
	return field
}
