package deltalog_test

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"testing"
	"testing/synctest"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/delta"
	"terraform-provider-metastore/internal/model/evolve"
	"terraform-provider-metastore/internal/test/deltalogtest"
	"terraform-provider-metastore/internal/test/memory"
)

var mapped = map[string]string{"delta.columnMapping.mode": "name"}

func TestACommitIsMadeOnceWhateverIsLost(t *testing.T) {
	for name, c := range map[string]struct {
		fault   func(l lake)
		version int
	}{
		"the reply":   {func(l lake) { l.files.At("Create").LoseReply() }, 1},
		"the request": {func(l lake) { l.files.At("Create").LoseRequest() }, 1},
		"the race":    {func(l lake) { l.files.At("Create").Before(func() { l.put(1, appended); l.put(2, appended) }) }, 3},
		"the reply, and that of the reading": {func(l lake) {
			l.files.At("Create").LoseReply()
			l.files.At("ReadAt").On(numbered(1, "json")).LoseReply()
		}, 1},
		"the request, and then the race": {func(l lake) {
			l.files.At("Create").LoseRequest()
			l.files.At("ReadAt").On(numbered(1, "json")).Before(func() { l.put(1, appended) })
		}, 2},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				l := declared(t, "a int", nil)
				c.fault(l)
				l.MustChange(withColumns("a int, b int"))
				equal(t, "the table", []any{l.Current().Snapshot.Version, l.ColumnList()}, []any{c.version, "a:int,b:int"})
				for version := 1; version < c.version; version++ {
					equal(t, "the other writer's commit", l.content(t, numbered(version, "json")), appended)
				}
			})
		})
	}
}

func TestAnUnknownOutcomeIsSaidToBeSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := declared(t, "a int", nil)
		l.files.At("Create").Always().LoseRequest()
		_, err := l.Change(withColumns("a int, b int"), delta.Options{})
		mustFail(t, err, nil, "not known whether", "00000000000000000001.json")
	})
}

func TestALostRaceIsJudgedAgain(t *testing.T) {
	l := declared(t, "a int", nil)
	outside := deltalogtest.At(t, l.files.Outside(), location)
	l.files.At("Create").Before(func() { outside.MustChange(delta.Spec{Properties: map[string]string{"theirs": "1"}}) })
	l.MustChange(delta.Spec{Properties: map[string]string{"ours": "1"}})
	equal(t, "the properties", l.Current().Adopt(nil).Properties, "map[ours:1 theirs:1]")

	l.files.At("Create").Before(func() { l.put(3, appended) })
	_, err := l.Change(withColumns("a int not null"), delta.Options{})
	mustFail(t, err, nil, "has rows")
}

func TestAnInCommitTimestampRisesAfterACheckpointOfTheNewestVersion(t *testing.T) {
	const ahead = 4102444800000 // of a writer whose clock is ahead of this one
	l := declared(t, "a int", map[string]string{"delta.enableInCommitTimestamps": "true"})
	l.put(1, fmt.Sprintf(`{"commitInfo":{"inCommitTimestamp":%d}}`, int64(ahead)), appended)
	l.putCheckpoint(appended)
	l.MustChange(withColumns("a int, b int"))
	equal(t, "the timestamp", l.Current().Snapshot.Timestamp, int64(ahead+1))
}

func TestRowsThatCannotBeCountedAreNotNone(t *testing.T) {
	l := checkpointed(t, "v2-json")
	l.files.RemoveAll(folder + "_sidecars")
	_, err := l.Change(delta.Spec{Properties: map[string]string{"delta.constraints.c": "id > 0"}}, delta.Options{Allowed: evolve.AllowIf(true)})
	mustFail(t, err, nil, "is damaged", "_sidecars/")
}

func TestCreateNeverWritesIntoALog(t *testing.T) {
	commit, _ := delta.Create(withColumns("z int").New(""), delta.Options{})
	_, err := checkpointed(t, "single").Create(t.Context(), commit)
	mustFail(t, err, fs.ErrExist)

	l := newLake(t)
	created, err := l.Create(t.Context(), commit)
	must(t, err)
	l.put(1, appended)
	must(t, l.Discard(t.Context(), created))
	equal(t, "the files of a table that is in use", len(l.files.Under(location)), 2)
	l.files.RemoveAll(numbered(1, "json"))
	must(t, l.Discard(t.Context(), created))
	equal(t, "the files after Discard", len(l.files.Under(location)), 0)
}

func TestOnS3AChangeNeedsTheSetting(t *testing.T) {
	files := memory.NewFiles()
	table := deltalogtest.At(t, files, "s3a://lake/visits").Declared(withColumns("a int"))
	_, err := table.Change(withColumns("a int"), delta.Options{})
	must(t, err)
	_, err = table.Change(withColumns("a int, b int"), delta.Options{})
	mustFail(t, err, nil, "[delta_commits]")
	files.ConditionalDeltaCommits = true
	table.MustChange(withColumns("a int, b int"))
}

func TestADroppedColumnComesBack(t *testing.T) {
	const columns = "a int, b string, s struct<x:int,y:array<struct<z:int>>>"
	physicalNames := func(l lake) int { return strings.Count(string(l.Current().Snapshot.MetaData), `physicalName\":\"col-`) }
	l := declared(t, columns, nil)
	l.put(1, appended)
	l.MustChange(delta.Spec{Columns: deltalogtest.Columns("a int, s struct<x:int>"), Properties: mapped})
	for version := 3; version < 200; version++ {
		if l.put(version, appended); version%10 == 0 {
			l.putCheckpoint(appended)
		}
	}
	_, err := l.Change(withColumns("a int, b date, s struct<x:int>"), delta.Options{Restored: []string{"b"}})
	mustFail(t, err, nil, "was string when it was dropped")
	_, err = l.Change(withColumns("a int, c date, s struct<x:int>"), delta.Options{Restored: []string{"c"}})
	mustFail(t, err, nil, "no dropped column c")

	l.files.Reset()
	l.MustChange(withColumns(columns), "B", "s.y")
	equal(t, "few of the commits are read", l.files.Count("ReadAt") < 60, true)
	equal(t, "the new physical names", physicalNames(l), 0)

	l.MustChange(withColumns("a int, s struct<x:int>"))
	report := l.MustChange(withColumns(columns))
	equal(t, "the warnings of old values", strings.Count(fmt.Sprint(report.Findings), "[old_values]"), 2)
	equal(t, "the new physical names", physicalNames(l), 3)

	l.MustChange(withColumns("a int"))
	l.files.At("ReadAt").On(numbered(0, "json")).Fail(driver.ErrNoAccessToStorage)
	_, err = l.Change(withColumns("a int, b string"), delta.Options{Restored: []string{"b"}})
	equal(t, "a failed read of the history fails the change", errors.Is(err, driver.ErrNoAccessToStorage), true)
}
