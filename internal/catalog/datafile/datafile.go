// Package datafile reads what data files say about themselves: the footers of Parquet and ORC, the header of Avro, and
// the first lines of text. It fetches only the ranges that it needs.
package datafile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/contents"
	"terraform-provider-metastore/internal/parallel"
)

// An error of Describe or Sample matches one of these if the file is the cause. Any other is the storage's.
var (
	// ErrDamaged is a file that is cut short, or whose footer or header makes no sense.
	ErrDamaged = errors.New("is damaged")
	// ErrEncrypted is a file whose schema cannot be read without a key.
	ErrEncrypted = errors.New("is encrypted")
	// ErrTooLarge is a footer or header past the limits.
	ErrTooLarge = errors.New("is past a limit")
)

const (
	// maxFooter is the size in bytes of the longest footer or header that is read, before and after decompression.
	maxFooter = 32_000_000
	// maxDepth is the deepest nesting of a schema, and maxFields the most fields that it has at all depths.
	maxDepth, maxFields = 100, 100_000
)

// Describe reads a file's whole footer, with its statistics. It counts the rows of an Avro file, which takes reading
// through it. The format is told by the content. Of the file it needs the Location and the Size.
//
// With an error that the file causes comes a File that has the Format.
func Describe(ctx context.Context, files driver.Files, file driver.File) (*contents.File, error) {
	return (&reader{ctx: ctx, files: files, file: file, limit: maxFooter, isThorough: true}).describe()
}

// Sample is Describe that reads at most limit bytes of the file, and an eighth of that of text. Of a longer footer it reads
// the start, which has the schema. The limit is at least 200,000.
func Sample(ctx context.Context, files driver.Files, file driver.File, limit int64) (*contents.File, error) {
	return (&reader{ctx: ctx, files: files, file: file, limit: min(limit, maxFooter)}).describe()
}

// endSize is how much is fetched at once of either end of a file. Most footers fit.
const endSize = 64 << 10

// reader reads one file.
type reader struct {
	ctx   context.Context
	files driver.Files
	file  driver.File
	limit int64
	// isThorough asks for the whole footer, and for the count of rows.
	isThorough bool
	// tail is the end of the file, and head its start. They are fetched once.
	tail, head []byte
	fieldCount int
}

func (r *reader) describe() (*contents.File, error) {
	found := &contents.File{Location: r.file.Location, Size: r.file.Size, Rows: contents.NotCounted}
	var err error
	if found.Format, err = r.format(); err != nil {
		return nil, err
	}
	switch found.Format {
	case contents.Empty:
		found.Rows = 0
	case contents.Parquet:
		err = r.parquet(found)
	case contents.ORC:
		err = r.orc(found)
	case contents.Avro:
		err = r.avro(found)
	case contents.Text:
		err = r.text(found)
	}
	return found, err
}

// format looks at the end first, since that settles Parquet and ORC in one request. Text may start as they do, with "ORCID" say.
func (r *reader) format() (format contents.Format, err error) {
	if r.file.Size == 0 {
		return contents.Empty, nil
	}
	if r.tail, err = r.read(max(r.file.Size-endSize, 0), min(r.file.Size, endSize)); err != nil {
		return "", err
	}
	switch {
	case endsAsParquet(r.tail, r.file.Size):
		return contents.Parquet, nil
	case endsAsORC(r.tail):
		return contents.ORC, nil
	}
	if r.head, err = r.read(0, min(r.file.Size, endSize)); err != nil {
		return "", err
	}
	startsAs := func(magic string) bool {
		return bytes.HasPrefix(r.head, []byte(magic)) && (len(r.head) == len(magic) || isBinary(r.head))
	}
	switch {
	case bytes.HasPrefix(r.head, []byte(avroMagic)) && bytes.Contains(r.head, []byte("avro.")), startsAs(avroMagic):
		return contents.Avro, nil
	case startsAs(parquetMagic), startsAs(encryptedParquetMagic):
		return contents.Parquet, nil
	case startsAs(orcMagic):
		return contents.ORC, nil
	// The first RCFiles were sequence files with a key class of their own.
	case bytes.HasPrefix(r.head, []byte("RCF\x01")), bytes.HasPrefix(r.head, []byte("SEQ\x06")) && bytes.Contains(r.head, []byte("RCFile$KeyBuffer")):
		return contents.RCFile, nil
	case bytes.HasPrefix(r.head, []byte("SEQ\x06")):
		return contents.SequenceFile, nil
	}
	return contents.Text, nil
}

// read returns exactly the range, and fetches only what the head and the tail lack of it.
func (r *reader) read(offset, length int64) ([]byte, error) {
	end, tailStart := offset+length, r.file.Size-int64(len(r.tail))
	var before, after []byte
	if end > tailStart {
		after = r.tail[max(offset-tailStart, 0) : end-tailStart]
		end = max(offset, tailStart)
	}
	if offset < int64(len(r.head)) {
		before = r.head[offset:min(end, int64(len(r.head)))]
		offset += int64(len(before))
	}
	var middle []byte
	if offset < end {
		var err error
		if middle, err = r.files.ReadAt(r.ctx, r.file.Location, offset, end-offset); err != nil {
			return nil, err
		}
		if int64(len(middle)) < end-offset {
			return nil, fmt.Errorf("%s became shorter while it was read", r.file.Location)
		}
	}
	return bytes.Join([][]byte{before, middle, after}, nil), nil
}

// footer reads a footer, or its start if it is too long for a sample.
func (r *reader) footer(offset, length int64) (content []byte, isPartial bool, err error) {
	if r.isThorough && length > maxFooter {
		return nil, false, r.fault(ErrTooLarge, "its footer has %d bytes, and at most %d are read", length, maxFooter)
	}
	if !r.isThorough && length > r.limit-2*endSize {
		length, isPartial = r.limit-2*endSize, true
	}
	content, err = r.read(offset, length)
	return content, isPartial, err
}

func (r *reader) fault(kind error, format string, args ...any) error {
	return fmt.Errorf("%s %w: %s", r.file.Location, kind, fmt.Sprintf(format, args...))
}

func (r *reader) schemaPastLimit() error {
	return r.fault(ErrTooLarge, "its schema does not end within the %d bytes that are read", r.limit)
}

// countField keeps a schema within the limits.
func (r *reader) countField(depth int) error {
	if r.fieldCount++; r.fieldCount > maxFields {
		return r.fault(ErrTooLarge, "its schema has more than %d fields", maxFields)
	}
	if depth > maxDepth {
		return r.fault(ErrTooLarge, "its schema nests deeper than %d levels", maxDepth)
	}
	return nil
}

// decimalField leaves Unsupported a decimal that no engine has a type for.
func decimalField(field *contents.Field, precision, scale int) {
	field.Type, field.Params = "decimal", []int{precision, scale}
	if precision < 1 || precision > 38 || scale < 0 || scale > precision {
		field.Type, field.Params, field.Logical = contents.Unsupported, nil, fmt.Sprintf("DECIMAL(%d,%d)", precision, scale)
	}
}

// Sampled is the outcome of Sample. File is nil if the file has gone since it was listed.
type Sampled struct {
	*contents.File
	// Fault matches ErrDamaged, ErrEncrypted or ErrTooLarge, or is nil.
	Fault error
}

// SampleAll samples files side by side, and returns the outcomes in their order. The error is the storage's.
func SampleAll(ctx context.Context, files driver.Files, list []driver.File, limit int64) ([]Sampled, error) {
	const inFlight = 16
	return parallel.Try(ctx, inFlight, list, func(ctx context.Context, file driver.File) (Sampled, error) {
		switch found, err := Sample(ctx, files, file, limit); {
		case errors.Is(err, fs.ErrNotExist):
			return Sampled{}, nil
		case err == nil, errors.Is(err, ErrDamaged), errors.Is(err, ErrEncrypted), errors.Is(err, ErrTooLarge):
			return Sampled{found, err}, nil
		default:
			return Sampled{}, err
		}
	})
}
