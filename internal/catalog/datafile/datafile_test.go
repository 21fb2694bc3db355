package datafile

import (
	"bytes"
	"compress/gzip"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
	"google.golang.org/protobuf/encoding/protowire"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/contents"
)

// oneFile is storage that counts what is read of its one file.
type oneFile struct {
	driver.Files
	content         []byte
	requests, bytes int
}

func (f *oneFile) ReadAt(_ context.Context, _ string, offset, length int64) ([]byte, error) {
	f.requests, f.bytes = f.requests+1, f.bytes+int(length)
	return f.content[offset : offset+length], nil
}

func (f *oneFile) describe() (*contents.File, error) {
	return Describe(context.Background(), f, driver.File{Location: "s3://lake/f", Size: int64(len(f.content))})
}

const sampleLimit = 1_000_000

func (f *oneFile) sample() (*contents.File, error) {
	return Sample(context.Background(), f, driver.File{Location: "s3://lake/f", Size: int64(len(f.content))}, sampleLimit)
}

// fixture is a file of three orders. pyarrow wrote those in Parquet and ORC, and fastavro the one in Avro.
func fixture(t testing.TB, name string) []byte {
	content, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return content
}

func mustDescribe(t *testing.T, content []byte) *contents.File {
	t.Helper()
	file, err := (&oneFile{content: content}).describe()
	if err != nil {
		t.Fatal(err)
	}
	return file
}

func schemaOf(file *contents.File) string {
	return contents.Field{Type: "struct", Children: file.Fields}.Hive().String()
}

const ordersSchema = "struct<OrderId:bigint,note:string,price:decimal(20,2),weight:double,day:date,at:timestamp,tags:array<string>," +
	"buyer:struct<zip:string,sizes:map<string,smallint>>>"

func field(id protowire.Number, value any) []byte {
	if number, isNumber := value.(int); isNumber {
		return protowire.AppendVarint(protowire.AppendTag(nil, id, protowire.VarintType), uint64(number))
	}
	return protowire.AppendBytes(protowire.AppendTag(nil, id, protowire.BytesType), value.([]byte))
}

// orcFile has no stripes. Its footer is in chunks of 100,000 bytes.
func orcFile(footer []byte, compression string, compress func([]byte) []byte) []byte {
	stored := footer
	if compress != nil {
		stored = nil
		for plain := range slices.Chunk(footer, 100_000) {
			chunk := compress(plain)
			stored = append(binary.LittleEndian.AppendUint32(stored, uint32(len(chunk)<<1))[:len(stored)+chunkHeader], chunk...)
		}
	}
	postscript := slices.Concat(field(postscriptFooterLength, len(stored)),
		field(postscriptCompression, slices.Index(orcCompressions[:], compression)), field(postscriptMagic, []byte(orcMagic)))
	return slices.Concat([]byte(orcMagic), stored, postscript, []byte{byte(len(postscript))})
}

func orcFooter(t testing.TB) []byte {
	file := fixture(t, "orders.uncompressed.orc")
	postscript := orcPostscript(file)
	end := len(file) - 1 - len(postscript)
	return slices.Clone(file[end-int(postscript.count(postscriptFooterLength)) : end])
}

func withBrotli(plain []byte) []byte {
	var packed bytes.Buffer
	writer := brotli.NewWriterLevel(&packed, 1)
	_, _ = writer.Write(plain)
	_ = writer.Close()
	return packed.Bytes()
}

// withLZO makes one long run of literals.
func withLZO(plain []byte) []byte {
	zeros := (len(plain) - 19) / 255
	return slices.Concat(make([]byte, 1+zeros), []byte{byte(len(plain) - 18 - 255*zeros)}, plain, []byte{0x11, 0, 0})
}

func TestEachFormatGivesItsSchemaAndRows(t *testing.T) {
	for name, content := range map[string][]byte{
		"parquet snappy": fixture(t, "orders.parquet"), "avro deflate": fixture(t, "orders.avro"),
		"orc ": fixture(t, "orders.uncompressed.orc"), "orc zlib": fixture(t, "orders.zlib.orc"), "orc snappy": fixture(t, "orders.snappy.orc"),
		"orc lz4": fixture(t, "orders.lz4.orc"), "orc zstd": fixture(t, "orders.zstd.orc"),
		"orc brotli": orcFile(orcFooter(t), "brotli", withBrotli), "orc lzo": orcFile(orcFooter(t), "lzo", withLZO),
	} {
		t.Run(name, func(t *testing.T) {
			file, want := mustDescribe(t, content), ordersSchema
			if file.Format == contents.Avro {
				want = strings.Replace(want, "smallint", "int", 1)
			}
			if got := fmt.Sprint(file.Format, " ", file.Compression); got != name || file.Rows != 3 || schemaOf(file) != want {
				t.Errorf("got %s with %d rows of %s", got, file.Rows, schemaOf(file))
			}
			if id, at := file.Fields[0], file.Fields[5]; !id.HasID || id.ID != 1 || at.Zone != contents.ZoneUTC {
				t.Errorf("got the fields %+v and %+v", id, at)
			}
		})
	}
}

func TestStatisticsCoverTheWholeFile(t *testing.T) {
	for name, splits := range map[string]int{"orders.parquet": 2, "orders.zstd.orc": 1} {
		file := mustDescribe(t, fixture(t, name))
		var got []string
		for _, f := range file.Fields[:5] {
			got = append(got, fmt.Sprint(f.Statistics.Values, f.Statistics.Nulls, f.Statistics.Min, f.Statistics.Max))
		}
		want := []string{"3 0 -1 3", "3 1 [98] [195 169]", "3 1 -150 2000", "3 0 -0 2.5", "3 0 20484 20484"}
		if !slices.Equal(got, want) || len(file.SplitOffsets) != splits || file.Writer == "" {
			t.Errorf("%s: got %q, the splits %v and the writer %q", name, got, file.SplitOffsets, file.Writer)
		}
	}
	if at := mustDescribe(t, fixture(t, "orders.zstd.orc")).Fields[5].Statistics; at.Min != nil || at.Earliest.Day() != 31 {
		t.Errorf("an ORC timestamp has %+v", at)
	}
}

func TestZstdTakesAPageLongerThanAnORCBlock(t *testing.T) {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1))
	page := make([]byte, maxBlockSize+1)
	if plain, err := chunkDecoder("zstd")(encoder.EncodeAll(page, nil), page); err != nil || len(plain) != len(page) {
		t.Errorf("got %d bytes and %v", len(plain), err)
	}
}

func TestLZOInstructions(t *testing.T) {
	for stream, want := range map[string]string{
		"\x14abc\x68\x00\x11\x00\x00":          "abcabca",
		"\x13ab\x05\x00c\x11\x00\x00":          "ababc",
		"\x12a\x20\x02\x02\x00bc\x11\x00\x00":  strings.Repeat("a", 36) + "bc",
		"\x01abcd\x8c\x00\x01efgh\x11\x00\x00": "abcdabcdaefgh",
		"\x12a\x68\x09\x11\x00\x00":            "",
		"\x14ab":                               "",
	} {
		if got, err := decompressLZO([]byte(stream), make([]byte, 64)); string(got) != want || (err != nil) != (want == "") {
			t.Errorf("%q gives %q and %v, want %q", stream, got, err, want)
		}
	}
}

func parquetFile(footer []byte) []byte {
	return slices.Concat([]byte(parquetMagic), footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(parquetMagic))
}

// wideParquet has a footer with that many columns, and that much of other metadata after them.
func wideParquet(t *testing.T, columns, padding int) []byte {
	footer := format.FileMetaData{NumRows: 7, CreatedBy: strings.Repeat("x", padding)}
	footer.Schema = append(footer.Schema, format.SchemaElement{Name: "root", NumChildren: thrift.New(int32(columns))})
	for i := range columns {
		footer.Schema = append(footer.Schema, format.SchemaElement{Name: fmt.Sprintf("%0100d", i), Type: thrift.New(format.Int32)})
	}
	encoded, err := thrift.Marshal(new(thrift.CompactProtocol), &footer)
	if err != nil {
		t.Fatal(err)
	}
	return parquetFile(encoded)
}

func avroWith(schema string, blocks ...[]byte) []byte {
	text := func(s string) []byte { return append(binary.AppendVarint(nil, int64(len(s))), s...) }
	sync := []byte("0123456789abcdef")
	file := slices.Concat([]byte(avroMagic), []byte{2}, text("avro.schema"), text(schema), []byte{0}, sync)
	for _, block := range blocks {
		file = slices.Concat(file, []byte{10}, text(string(block)), sync)
	}
	return file
}

func gzipped(text string) []byte {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = writer.Write([]byte(text))
	_ = writer.Close()
	return packed.Bytes()
}

func TestASampleReadsNoMoreThanItsLimit(t *testing.T) {
	padding := make([]byte, 3*sampleLimit)
	longFooter := append(orcFooter(t), field(footerStatistics, padding)...)
	const record = `{"type": "record", "name": "r", "doc": "%s", "fields": [{"name": "a", "type": "int"}]}`
	for name, c := range map[string]struct {
		content           []byte
		fields, mostAsked int
	}{
		"parquet":             {append(slices.Clone(padding), fixture(t, "orders.parquet")...), 8, 1},
		"long parquet footer": {wideParquet(t, 3, len(padding)), 3, 2},
		"long orc footer":     {orcFile(longFooter, "", nil), 8, 2},
		"long lzo footer":     {orcFile(longFooter, "lzo", withLZO), 8, 2},
		"avro":                {avroWith(fmt.Sprintf(record, strings.Repeat("x", 600_000)), padding), 1, 4},
		"text":                {bytes.Repeat([]byte("a,b\n"), sampleLimit), 0, 3},
	} {
		storage := &oneFile{content: c.content}
		if file, err := storage.sample(); err != nil || len(file.Fields) != c.fields || storage.bytes > sampleLimit || storage.requests > c.mostAsked {
			t.Errorf("%s: got %v after %d requests for %d bytes", name, err, storage.requests, storage.bytes)
		}
	}
	if _, err := (&oneFile{content: wideParquet(t, 10_000, 0)}).sample(); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a schema past the limit gives %v", err)
	}
}

func TestAvroRowsAreCountedAcrossWindows(t *testing.T) {
	block := make([]byte, avroWindow/2-20)
	if file := mustDescribe(t, avroWith(`"int"`, block, block, block, nil, block)); file.Rows != 25 {
		t.Errorf("got %d rows", file.Rows)
	}
}

func TestAvroSchemasThatEnginesRead(t *testing.T) {
	const schema = `{"type": "record", "name": "a.r", "fields": [
		{"name": "odd-name", "type": "string", "default": null},
		{"name": "first", "type": {"type": "fixed", "name": "money", "size": 4, "logicalType": "decimal", "precision": 9, "scale": 2}},
		{"name": "again", "type": ["null", "money"]},
		{"name": "either", "type": ["int", "string"]},
		{"name": "local", "type": {"type": "long", "logicalType": "local-timestamp-millis"}},
		{"name": "next", "type": ["null", "a.r"]}]}`
	const want = "struct<odd-name:string,first:decimal(9,2),again:decimal(9,2),either:uniontype<int,string>,local:timestamp_ntz,next:unsupported>"
	if got := schemaOf(mustDescribe(t, avroWith(schema))); got != want {
		t.Errorf("got %s", got)
	}
}

func TestFaultsSayWhatIsWrong(t *testing.T) {
	cut := func(name string) []byte { content := fixture(t, name); return content[:len(content)-9] }
	doubling := `{"type": "record", "name": "r0", "fields": [{"name": "a", "type": "int"}]}`
	for i := 1; i < 40; i++ {
		doubling = fmt.Sprintf(`{"type": "record", "name": "r%d", "fields": [{"name": "a", "type": %s}, {"name": "b", "type": "r%d"}]}`, i, doubling, i-1)
	}
	zeros := withBrotli(make([]byte, 100_000))
	for name, c := range map[string]struct {
		content []byte
		kind    error
		says    string
	}{
		"torn parquet":    {cut("orders.parquet"), ErrDamaged, "s3://lake/f is damaged: it starts as Parquet but has no footer"},
		"opened parquet":  {[]byte(parquetMagic), ErrDamaged, "still being written"},
		"torn orc":        {cut("orders.zlib.orc"), ErrDamaged, "ORC"},
		"torn avro":       {cut("orders.avro"), ErrDamaged, "cut short"},
		"torn gzip":       {gzipped("a,b\n1,2\n")[:15], ErrDamaged, "gzip"},
		"encrypted":       {[]byte("PARE\x00\x01\x02\x00\x00\x00PARE"), ErrEncrypted, "without a key"},
		"enormous":        {parquetFile(make([]byte, maxFooter+1)), ErrTooLarge, "at most 32000000 are read"},
		"deep thrift":     {parquetFile(bytes.Repeat([]byte{0xfc}, 1<<20)), ErrDamaged, "cannot be decoded"},
		"huge list":       {parquetFile([]byte("\x29\xfc\xff\xff\xff\xff\x07")), ErrDamaged, "cannot be decoded"},
		"orc bomb":        {orcFile(make([]byte, maxFooter+1), "brotli", func([]byte) []byte { return zeros }), ErrTooLarge, "decompressed"},
		"deep avro":       {avroWith(strings.Repeat("[", 500) + `"int"` + strings.Repeat("]", 500)), ErrTooLarge, "deeper than 100"},
		"doubling avro":   {avroWith(doubling), ErrTooLarge, "more than 100000 fields"},
		"orc type circle": {orcFile(field(footerTypes, append(field(typeKind, 10), field(typeSubtypes, 0)...)), "", nil), ErrDamaged, "out of order"},
	} {
		if _, err := (&oneFile{content: c.content}).describe(); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.says) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTheFormatIsToldByContent(t *testing.T) {
	for content, want := range map[string]contents.Format{
		"": contents.Empty, "ORCID,name\n1,Zoë\n": contents.Text, "PAR1,b\n1,PAR1": contents.Text, "SEQ,b\n": contents.Text, "a\x01b\x02c\x03d\n": contents.Text,
		"a\x00b\n": contents.Text, "\xff\xfea\x00\n\x00": contents.Text, "SEQ\x06\x00": contents.SequenceFile, "RCF\x01\x00": contents.RCFile,
		"PK\x03\x04\x14\x00\x08": contents.Unknown, "ORC": contents.ORC,
		string(gzipped("a,b\n")): contents.Text, string(gzipped(string(fixture(t, "orders.parquet")))): contents.Unknown,
	} {
		if got := mustDescribe(t, []byte(content)).Format; got != want {
			t.Errorf("%.20q is %s, want %s", content, got, want)
		}
	}
}

func TestASampleOfTextEndsWithAWholeLine(t *testing.T) {
	var text strings.Builder
	for i := range 100_000 {
		fmt.Fprintf(&text, "%d,%x\n", i, i*i*7919)
	}
	for _, content := range [][]byte{[]byte(text.String()), gzipped(text.String())} {
		file, err := (&oneFile{content: content}).sample()
		if err != nil || file.IsWhole || !bytes.HasSuffix(file.Text, []byte("\n")) || !strings.HasPrefix(text.String(), string(file.Text)) {
			t.Fatalf("got %v", err)
		}
	}
	if file := mustDescribe(t, gzipped("a,b\n1,2")); !file.IsWhole || string(file.Text) != "a,b\n1,2" || file.Compression != "gzip" {
		t.Errorf("got %+v", file)
	}
}

func mustBlameTheFile(t *testing.T, content []byte) {
	for _, read := range []func(*oneFile) (*contents.File, error){(*oneFile).describe, (*oneFile).sample} {
		if file, err := read(&oneFile{content: content}); err == nil {
			schemaOf(file)
		} else if !errors.Is(err, ErrDamaged) && !errors.Is(err, ErrEncrypted) && !errors.Is(err, ErrTooLarge) {
			t.Fatal(err)
		}
	}
}

func FuzzDescribe(f *testing.F) {
	for _, name := range []string{"orders.parquet", "orders.avro", "orders.lz4.orc", "orders.snappy.orc"} {
		f.Add(fixture(f, name))
	}
	f.Add(orcFile(orcFooter(f), "", nil))
	f.Add(gzipped("a,b\n"))
	f.Fuzz(mustBlameTheFile)
}

func FuzzLZO(f *testing.F) {
	f.Add([]byte("\x01abcd\x8c\x00\x01efgh\x20\x02\x02\x00bc\x11\x00\x00"))
	block := make([]byte, 1<<16)
	f.Fuzz(func(t *testing.T, stream []byte) {
		if plain, _ := decompressLZO(stream, block); len(plain) > len(block) {
			t.Fatal("the output is longer than the block")
		}
	})
}
