package hms

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/meta"
)

// exception is the name of a Thrift exception.
type exception string

const (
	metaException        exception = "MetaException"
	noSuchObject         exception = "NoSuchObjectException"
	alreadyExists        exception = "AlreadyExistsException"
	invalidObject        exception = "InvalidObjectException"
	invalidOperation     exception = "InvalidOperationException"
	unknownDatabase      exception = "UnknownDBException"
	noSuchTransaction    exception = "NoSuchTxnException"
	transactionAborted   exception = "TxnAbortedException"
	transactionOpen      exception = "TxnOpenException"
	noSuchLock           exception = "NoSuchLockException"
	configDenied         exception = "ConfigValSecurityException"
	applicationException exception = "TApplicationException"
	unknownMethod        exception = "unknown method"
)

// serverError is the server's own answer to a call.
type serverError struct {
	method  string
	kind    exception
	message string
}

var stackFrames = regexp.MustCompile(`\n\s+(at |\.\.\. \d+ more).*`)

func (e *serverError) Error() string {
	const longest = 1500
	words := stackFrames.ReplaceAllString(e.message, "")
	if len(words) > longest {
		words = strings.ToValidUTF8(words[:longest], "") + "…"
	}
	text := fmt.Sprintf("the metastore answered %s with %s: %s", e.method, e.kind, words)
	for _, h := range hints {
		if h.symptom.MatchString(e.message) {
			return text + "\n\n" + h.advice
		}
	}
	return text
}

var hints = []struct {
	symptom *regexp.Regexp
	advice  string
}{
	{
		regexp.MustCompile(readOnlyWords),
		"Waggle Dance has this store as read-only. Change its access-control-type or writable-database-white-list " +
			"(writable_databases in a metastore_federation), or use a provider that connects to the store itself",
	},
	{
		regexp.MustCompile(`No FileSystem for scheme|Class \S+FileSystem not found`),
		"The server lacks that file system. It must reach every location itself, so use a scheme that it has (often s3a:// for s3://), " +
			"or add the file system to its Hadoop configuration and class path",
	},
	{
		regexp.MustCompile(`Default location is not available for table`),
		"The table's default folder exists already, perhaps from a drop that kept its files. Set location to use those files, or remove the folder",
	},
	{
		regexp.MustCompile(eventRaceWords),
		"Hive 2.3 can fail to record two changes at once. Plan again, and apply what is left with -parallelism=1",
	},
	{
		regexp.MustCompile(`is not a valid (object|database) name`),
		`This server takes only ASCII letters, digits and "_" in names`,
	},
}

func (e *serverError) Is(target error) bool {
	switch target {
	case driver.ErrRefused:
		return true
	case driver.ErrNotFound:
		return e.kind == noSuchObject
	case driver.ErrExists:
		return e.kind == alreadyExists
	case driver.ErrUnsupported:
		return e.kind == unknownMethod
	case driver.ErrColumnPositions:
		return strings.Contains(e.message, "incompatible with the existing columns in their respective positions")
	case driver.ErrModified:
		return strings.Contains(e.message, "The table has been modified. The parameter value for key")
	}
	return false
}

func isException(err error, kinds ...exception) bool {
	var refusal *serverError
	return errors.As(err, &refusal) && slices.Contains(kinds, refusal.kind)
}

// lostDeadlock reports that the backing database ended the call's transaction, as it does to break a deadlock. Hive 4
// then fails to return to its savepoint, and reports only that.
func lostDeadlock(err error) bool {
	var refusal *serverError
	return errors.As(err, &refusal) && strings.Contains(refusal.message, "Exception rolling back to savepoint")
}

// lostReply is a transport failure after which the server may have acted.
type lostReply struct{ error }

func (e lostReply) Is(target error) bool { return target == driver.ErrReplyLost }

func (e lostReply) Unwrap() error { return e.error }

var (
	columnWriteFailed = regexp.MustCompile(`(?i)COLUMNS_V2|PARTITION_KEYS|PKEY_COMMENT|column .COMMENT.|truncat|too long`)
	statedWidth       = regexp.MustCompile(`(?:maximum length of|to length|character varying\()\s*(\d+)`)
)

// blameLongComment names the column when the backing database refused its comment, which the server never does.
// Comment columns hold 256 characters in older schemas and 4000 in newer ones.
func blameLongComment(err error, table *meta.Table) error {
	var refusal *serverError
	if !errors.As(err, &refusal) || !columnWriteFailed.MatchString(refusal.message) {
		return err
	}
	limits := []int{4000, 256}
	if match := statedWidth.FindStringSubmatch(refusal.message); match != nil {
		stated, _ := strconv.Atoi(match[1])
		limits = []int{stated}
	}
	for _, limit := range limits {
		for _, column := range slices.Concat(table.Columns, table.PartitionKeys) {
			if length := utf8.RuneCountInString(column.Comment); length > limit {
				return fmt.Errorf("the comment of column %s has %d characters, and this metastore's backing database holds %d. "+
					"Shorten it, or widen that column of the backing database. In its own words, %w", column.Name, length, limit, err)
			}
		}
	}
	return err
}
