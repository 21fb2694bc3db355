package delta

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/fieldtree"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/syntax/lex"
)

// Properties with a meaning of their own.
const (
	propertyMapping      = "delta.columnMapping.mode"
	propertyWidening     = "delta.enableTypeWidening"
	propertyChangeFeed   = "delta.enableChangeDataFeed"
	propertyDeletions    = "delta.enableDeletionVectors"
	propertyRowTracking  = "delta.enableRowTracking"
	propertyRowsPaused   = "delta.rowTrackingSuspended"
	propertyTimestamps   = "delta.enableInCommitTimestamps"
	propertyManifests    = "delta.compatibility.symlinkFormatManifest.enabled"
	propertyStatsColumns = "delta.dataSkippingStatsColumns"
	propertyStatsCount   = "delta.dataSkippingNumIndexedCols"
	propertyOtherFormats = "delta.universalFormat.enabledFormats"

	propertyReaderVersion = "delta.minReaderVersion"
	propertyWriterVersion = "delta.minWriterVersion"
	featurePrefix         = "delta.feature."
	constraintPrefix      = "delta.constraints."

	propertyMaxColumnID       = "delta.columnMapping.maxColumnId"
	propertyTimestampsVersion = "delta.inCommitTimestampEnablementVersion"
	propertyTimestampsTime    = "delta.inCommitTimestampEnablementTimestamp"
	propertyRowIDColumn       = "delta.rowTracking.materializedRowIdColumnName"
	propertyRowVersionColumn  = "delta.rowTracking.materializedRowCommitVersionColumnName"
)

// ConstraintKey is the property whose value is the expression of a CHECK constraint.
func ConstraintKey(name string) string { return constraintPrefix + strings.ToLower(name) }

func isConstraint(key string) bool { return strings.HasPrefix(strings.ToLower(key), constraintPrefix) }

func isProtocolProperty(key string) bool {
	return key == propertyReaderVersion || key == propertyWriterVersion || strings.HasPrefix(key, featurePrefix)
}

// isBookkeeping reports a property that writers keep for themselves. Spark's SHOW CREATE TABLE prints these, so they may be
// declared, which has no effect.
func isBookkeeping(key string) bool {
	switch key {
	case propertyMaxColumnID, propertyTimestampsVersion, propertyTimestampsTime, propertyRowIDColumn, propertyRowVersionColumn,
		"delta.requireCheckpointProtectionBeforeVersion", "clusteringColumns":
		return true
	}
	return false
}

// isDerivedProperty reports a property that follows from the rest of the table and its history. It is not adopted.
func isDerivedProperty(key string) bool { return isProtocolProperty(key) || isBookkeeping(key) }

// IsKeptProperty reports a property that stays once it is no longer declared, since no commit can take it back.
func IsKeptProperty(key string) bool { return isDerivedProperty(key) || key == propertyMapping }

func isOn(properties map[string]string, key string) bool {
	return strings.EqualFold(properties[key], "true")
}

// propertyFields has one field for each key, in the keys' order.
func propertyFields(declared map[string]string) meta.Fields[Table] {
	// delta-rs knows a word such as "true" in lower case only.
	stored := maps.Clone(declared)
	for key, value := range declared {
		if s, _ := settingOf(key); s.isCaseless && value != meta.Mask {
			stored[key] = strings.ToLower(value)
		}
	}
	fields := meta.EntryFields("properties", stored, func(t *Table) *map[string]string { return &t.Properties })
	for i, key := range slices.Sorted(maps.Keys(stored)) {
		field, value := &fields[i], stored[key]
		if IsKeptProperty(key) {
			field.Clear = nil
		}
		switch s, _ := settingOf(key); {
		case isBookkeeping(key):
			field.Match, field.Write = func(*Table) bool { return true }, func(*Table) {}
		case isProtocolProperty(key):
			// Engines raise the protocol by themselves, and nothing lowers it, so a declared one is the least.
			field.Match = func(t *Table) bool { return protocolOf(t.Properties).grants(key, value) }
		case value == meta.Mask:
		case isConstraint(key):
			// Spark stores an expression with a space between any two tokens. Rewriting that would be a new constraint.
			holds := func(t *Table) bool {
				sql, has := t.Properties[key]
				return has && meta.CanonicalSQL(sql) == meta.CanonicalSQL(value)
			}
			field.Match, field.Write = holds, func(t *Table) {
				if !holds(t) {
					attrs.SetEntry(&t.Properties, key, meta.TrimSQL(value))
				}
			}
		case s.isCaseless:
			field.Match = func(t *Table) bool { return strings.EqualFold(t.Properties[key], value) }
		}
	}
	return fields
}

// setting is a property that Delta knows. With a value that it does not accept, engines cannot open or write the table.
type setting struct {
	key        string
	wanted     string
	accepts    func(value string) bool
	isCaseless bool
}

// settingOf finds a key in any letter case.
func settingOf(key string) (setting, bool) {
	lower := strings.ToLower(key)
	switch {
	case strings.HasPrefix(lower, constraintPrefix) && len(key) > len(constraintPrefix):
		return setting{key: constraintPrefix + key[len(constraintPrefix):]}, true
	case strings.HasPrefix(lower, featurePrefix):
		s := oneOf("supported", "enabled")
		s.key = featurePrefix + featureNamed(key[len(featurePrefix):]).name
		return s, true
	}
	s, isKnown := settings()[lower]
	return s, isKnown
}

func oneOf(values ...string) setting {
	return setting{wanted: `"` + strings.Join(values, `" or "`) + `"`, isCaseless: true, accepts: func(value string) bool {
		return slices.Contains(values, strings.ToLower(value))
	}}
}

func wholeNumber(least, most int64) setting {
	return setting{wanted: fmt.Sprintf("a whole number from %d to %d", least, most), accepts: func(value string) bool {
		number, err := strconv.ParseInt(value, 10, 64)
		return err == nil && number >= least && number <= most
	}}
}

// settings are those of DeltaConfig.scala and PROTOCOL.md, by their keys in lower case.
var settings = sync.OnceValue(func() map[string]setting {
	const largestInt = 1<<31 - 1
	all := map[string]setting{}
	add := func(s setting, keys ...string) {
		for _, key := range keys {
			s.key = key
			all[strings.ToLower(key)] = s
		}
	}
	add(oneOf("true", "false"), "delta.appendOnly", propertyChangeFeed, propertyDeletions, propertyRowTracking, propertyRowsPaused,
		propertyTimestamps, propertyWidening, propertyManifests, "delta.enableChangeDataCapture", "delta.enableExpiredLogCleanup",
		"delta.enableFullRetentionRollback", "delta.randomizeFilePrefixes", "delta.enableVariantShredding", "delta.autoOptimize",
		"delta.autoOptimize.optimizeWrite", "delta.checkpoint.writeStatsAsJson", "delta.checkpoint.writeStatsAsStruct",
		"delta.enableIcebergCompatV1", "delta.enableIcebergCompatV2", "delta.enableIcebergCompatV3",
		"delta.enableMaterializePartitionColumnsFeature", "delta.writePartitionColumnsToParquet")
	add(oneOf("true", "false", "auto", "legacy"), "delta.autoOptimize.autoCompact")
	add(oneOf("none", "name", "id"), propertyMapping)
	add(oneOf("classic", "v2"), "delta.checkpointPolicy")
	add(oneOf("uncompressed", "none", "snappy", "gzip", "lz4", "lz4_raw", "zstd"), "delta.parquet.compression.codec")
	add(wholeNumber(1, largestInt), "delta.checkpointInterval", "delta.randomPrefixLength")
	add(wholeNumber(0, largestInt), "delta.dataSkippingStringPrefixLength")
	add(wholeNumber(-1, largestInt), propertyStatsCount)
	add(wholeNumber(1, newestReader), propertyReaderVersion)
	add(wholeNumber(1, newestWriter), propertyWriterVersion)
	add(setting{
		wanted:  `a time in weeks or less, such as "interval 30 days"`,
		accepts: regexp.MustCompile(`(?i)^\s*(interval\s+)?(\d+(\.\d+)?\s+(week|day|hour|minute|(milli|micro)?second)s?\s*)+$`).MatchString,
	}, "delta.logRetentionDuration", "delta.deletedFileRetentionDuration", "delta.checkpointRetentionDuration",
		"delta.sampleRetentionDuration", "delta.setTransactionRetentionDuration", "delta.dropFeatureTruncateHistory.retentionDuration")
	add(setting{wanted: `"Serializable" or "WriteSerializable"`, accepts: func(value string) bool {
		return value == "Serializable" || value == "WriteSerializable"
	}}, "delta.isolationLevel")
	add(setting{wanted: "a list of columns with commas between them", accepts: func(value string) bool {
		_, err := parsePathList(value)
		return err == nil
	}}, propertyStatsColumns)
	add(setting{}, propertyOtherFormats, "delta.parquet.format.version", "delta.targetFileSize", "delta.tuneFileSizesForRewrites",
		propertyMaxColumnID, propertyTimestampsVersion, propertyTimestampsTime, propertyRowIDColumn, propertyRowVersionColumn,
		"delta.requireCheckpointProtectionBeforeVersion")
	return all
})

// checkProperty refuses what cannot be declared. The error does not repeat the value, since it may be sensitive.
func checkProperty(key, value string) error {
	switch s, isKnown := settingOf(key); {
	case key == meta.PropertyComment, key == "location":
		return fmt.Errorf("%q is set through the %[1]s attribute", key)
	case key == "provider", key == "table_type", key == "path":
		return fmt.Errorf("%q is set on the entry of every Delta table: remove it", key)
	case key == meta.PropertyTransactional:
		return fmt.Errorf("%q belongs to Hive's ACID tables: remove it", key)
	case isKnown && s.key != key:
		return fmt.Errorf("engines find %q only in the spelling %q", key, s.key)
	case s.accepts != nil && value != meta.Mask && !s.accepts(value):
		return fmt.Errorf("%s is %s. Delta cannot read the value that is declared", key, s.wanted)
	}
	return meta.CheckPropertyKey(key)
}

func parsePathList(text string) ([]fieldtree.Path, error) {
	return fieldtree.ParseAll(text, func(s *lex.Scanner) (paths []fieldtree.Path) {
		for more := !s.AtEnd(); more; more = s.Symbol(',') {
			paths = append(paths, fieldtree.ReadPath(s))
		}
		return paths
	})
}
