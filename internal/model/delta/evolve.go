package delta

import (
	"cmp"
	"encoding/json"
	"iter"
	"slices"
	"strings"

	"github.com/google/uuid"

	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/engine"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/model/fieldtree"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/tags"
)

// Options qualify a change.
type Options struct {
	// Renames are those that the edit was made with.
	Renames Renames
	// Restored has the paths of new columns that take up the values of dropped ones.
	Restored []string
	Allowed  evolve.Permission
	// Readers are the engines that a widening and a higher protocol are judged for.
	Readers []evolve.Reader

	// HasRows is asked only where the answer decides. If it is nil, the table counts as having rows.
	HasRows func() bool
	// Earlier yields the versions that the log still has, the newest first, and at least the last of each Layout. If it is
	// nil, Restored is not checked and restores nothing.
	Earlier iter.Seq[*Snapshot]
}

// Create judges a table that Spec.New made, and returns its first commit. That is nil if the report has errors.
func Create(table *Table, options Options) (*Commit, evolve.Report) {
	blank := &Table{Database: table.Database, Name: table.Name, Owner: table.Owner, Location: table.Location}
	commit, report := Evolve(blank, table, options)
	report.Summary = nil
	return commit, report
}

// Evolve judges the way from a stored table to an edited clone of it, and returns what to commit. That is nil if the report
// has errors, or if only the metastore's entry changes. JudgeEntry must have seen the edit first.
func Evolve(before, after *Table, options Options) (*Commit, evolve.Report) {
	e := &evolution{Options: options, before: before, after: after.Clone(), old: fieldtree.IndexOf(before.Columns)}
	e.start()
	e.entry()
	entryChanges := len(e.Summary)
	e.comment()
	e.properties()
	e.schema()
	e.partitioning()
	e.clustering()
	if len(e.Summary) > entryChanges || e.isNew() || e.asksForProtocol() {
		e.checkSoundness()
		e.checkExpressions()
		e.raiseProtocol()
	}
	changesLog := len(e.Summary) > entryChanges || e.isNew()
	if changesLog {
		e.checkWritable()
	}
	if e.Report = e.Allow(e.Allowed); e.Err() != nil || !changesLog {
		return nil, e.Report
	}
	if !e.isNew() {
		e.Warn(finding.CodeRunningWritesFail, "", "", "The commit to the table's log fails the writes that engines have running "+
			"on it, which must then be repeated. A stream that reads the table stops if the columns change.")
	}
	e.storeTags()
	e.commit.changes = e.Summary[entryChanges:]
	return e.commit, e.Report
}

type evolution struct {
	Options
	evolve.Report
	// after is a copy, in which the new fields get their numbers and physical names.
	before, after *Table
	// old and now are the fields before and after.
	old, now fieldIndex
	// protocol is the table's before the commit.
	protocol protocol
	commit   *Commit
}

func (e *evolution) isNew() bool { return e.before.Snapshot == nil }

func (e *evolution) hasRows() bool { return !e.isNew() && (e.HasRows == nil || e.HasRows()) }

func (e *evolution) impossible(attribute, format string, args ...any) {
	e.Impossible(finding.CodeDeltaRule, attribute, format, args...)
}

// start begins a commit that changes nothing.
func (e *evolution) start() {
	e.commit = &Commit{base: e.before.Snapshot, operation: "SET TBLPROPERTIES"}
	if e.isNew() {
		e.protocol, e.commit.operation = protocol{Reader: 1, Writer: 2}, "CREATE TABLE"
		e.commit.metaData = object{}.with("id", uuid.NewString())
	} else {
		// TableOf has decoded both.
		e.protocol, _ = decodeProtocol(e.before.Snapshot.Protocol)
		_ = json.Unmarshal(e.before.Snapshot.MetaData, &e.commit.metaData)
	}
	e.commit.configuration = attrs.Merged(member[object](e.commit.metaData, "configuration"))
}

// call names the commit in the table's history, unless it creates the table.
func (e *evolution) call(operation string) {
	if !e.isNew() {
		e.commit.operation = operation
	}
}

func (e *evolution) entry() {
	if e.before.FullName() != e.after.FullName() {
		e.Note("rename to %s; no file moves", e.after.FullName())
	}
	if e.before.Owner != e.after.Owner {
		e.Note("change the owner from %s to %s", e.before.Owner, e.after.Owner)
	}
}

func (e *evolution) comment() {
	if e.before.Comment != e.after.Comment {
		e.Note("change the comment")
		e.commit.metaData = e.commit.metaData.withText("description", e.after.Comment)
	}
}

func (e *evolution) asksForProtocol() bool {
	return slices.ContainsFunc(engine.ChangedKeys(e.before.Properties, e.after.Properties), isProtocolProperty)
}

func (e *evolution) properties() {
	e.NoteTags(e.before.Properties, e.after.Properties)
	for _, key := range engine.ChangedKeys(tags.Without(e.before.Properties), tags.Without(e.after.Properties)) {
		value, stays := e.after.Properties[key]
		if name := featureBehind(key, value); stays && name != "" {
			e.impossible("properties", "The property %s turns on the feature %s, %s. Set it in an engine.", key, name, whyUnwritable(name))
		}
		switch {
		case isDerivedProperty(key):
		case stays:
			e.NoteEntry("properties", key, value)
			e.commit.set(key, value)
			e.propertySet(key, value)
		default:
			e.Note("remove properties[%q]", key)
			delete(e.commit.configuration, key)
		}
	}
	hadTimestamps := !e.isNew() && e.before.Snapshot.HasTimestamps()
	e.commit.hasTimestamp = isOn(e.after.Properties, propertyTimestamps)
	e.commit.startsTimestamps = e.commit.hasTimestamp && !hadTimestamps && !e.isNew()
	if hadTimestamps && !e.commit.hasTimestamp {
		delete(e.commit.configuration, propertyTimestampsVersion)
		delete(e.commit.configuration, propertyTimestampsTime)
	}
}

// propertySet judges the properties that say something about the rows which are stored already.
func (e *evolution) propertySet(key, value string) {
	turnsOn := strings.EqualFold(value, "true") && !isOn(e.before.Properties, key)
	switch {
	case isConstraint(key) && key != strings.ToLower(key) && e.before.Properties[strings.ToLower(key)] != "":
		e.impossible("properties", "The table has this constraint as %s, since Spark stores names in lower case. Spell it so.", strings.ToLower(key))
	case isConstraint(key) && e.hasRows():
		e.impossible("properties", "The CHECK constraint %s is new or changed, and the table has rows that only an engine can check. "+
			"Run ALTER TABLE ... ADD CONSTRAINT in Spark, and then declare it.", key[len(constraintPrefix):])
	case key == propertyOtherFormats && value != "":
		e.impossible("properties", "With %s, every commit must write another format's metadata too. Set it in an engine.", key)
	case key == propertyRowsPaused && e.hasRows():
		e.impossible("properties", "Only an engine can change %s on a table that has rows.", key)
	case key == propertyManifests && turnsOn && e.hasRows():
		e.impossible("properties", "With %s, the stored rows need their manifests. Set it in Spark, which writes them, and then declare it.", key)
	case key == propertyRowTracking && turnsOn && e.hasRows():
		e.impossible("properties", "With %s, the stored rows need ids. Set it in Spark, which gives them theirs, and then declare it.", key)
	case key == propertyRowTracking && turnsOn:
		for key, prefix := range map[string]string{propertyRowIDColumn: "_row-id-col-", propertyRowVersionColumn: "_row-commit-version-col-"} {
			e.commit.set(key, cmp.Or(e.before.Properties[key], prefix+uuid.NewString()))
		}
	}
}

// partitioning lets a partition column be renamed, and nothing more.
func (e *evolution) partitioning() {
	ids := func(names []string, fields fieldIndex) []int {
		return attrs.Convert(partitionPaths(names), func(path fieldtree.Path) int {
			if field := fields.ByPath[path.Key()]; field != nil {
				return field.ID
			}
			return 0
		})
	}
	now := ids(e.after.PartitionBy, e.now)
	switch missing := slices.Index(now, 0); {
	case missing >= 0:
		e.impossible("columns", "The table is partitioned by %s, so it must have that column.", e.after.PartitionBy[missing])
	case !e.isNew() && !slices.Equal(ids(e.before.PartitionBy, e.old), now):
		e.impossible("partition_by", "The table is partitioned by %s, and Delta changes that only by rewriting every file. "+
			"Do that in an engine, or declare it as it is.", listed(e.before.PartitionBy))
	default:
		e.commit.metaData = e.commit.metaData.with("partitionColumns", attrs.Convert(now, func(id int) string { return e.now.ByID[id].Name }))
	}
}

func listed(names []string) string { return cmp.Or(strings.Join(names, ", "), "nothing") }
