package walk_test

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"pgregory.net/rapid"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/catalog/walk"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/syntax/hivetype"
	"terraform-provider-metastore/internal/test/memory"
)

const root = "s3a://lake/t"

// table takes keys such as "dt string".
func table(keys ...string) *meta.Table {
	return &meta.Table{Location: root, PartitionKeys: attrs.Convert(keys, func(key string) meta.Column {
		name, keyType, _ := strings.Cut(key, " ")
		return meta.Column{Name: name, Type: keyType}
	})}
}

// storage has a file for each name, or a folder for one that ends in a slash.
func storage(names ...string) *memory.Files {
	files := memory.NewFiles()
	for _, name := range names {
		if strings.HasSuffix(name, "/") {
			files.MakeFolder(root + "/" + name)
		} else {
			files.Put(root+"/"+name, "rows")
		}
	}
	return files
}

func equal(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %q, want %q", what, got, want)
	}
}

func TestEachFolderIsAPartitionOrIsSkippedWithItsReason(t *testing.T) {
	files := storage(
		"dt=a%2Fb/hr=1/f", "DT=up/Hr=02/f", "dt=M%C3%BCnchen/hr=1/f", "dt=100%/hr=1/f", "dt=a+b c/hr=-1/", "dt=x=y/hr=__HIVE_DEFAULT_PARTITION__/f",
		"dt=2/hr=03/f", "dt=2/hr=3/f", "DT=2/hr=3/f", "dt=2/hr=noon/f", "dt=2/hr=2147483648/f", "dt=/hr=1/f", "dt=2/min=1/f", "hr=1/dt=2/f",
		"old/f", "dt=3/f", "f", "dt=\xff/hr=1/f", "_SUCCESS", "_temporary/0/f", ".hive-staging/dt=9/hr=1/f", "dt=2/_tmp/f", "dt=4/f._COPYING_",
	)
	layout, err := walk.Partitions(t.Context(), files, table("dt string", "hr int"))
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "partitions", layout.Partitions, []walk.Partition{
		{"dt=100%25/hr=1", "dt=100%/hr=1"}, {"dt=2/hr=3", "dt=2/hr=3"}, {"dt=München/hr=1", "dt=M%C3%BCnchen/hr=1"}, {"dt=a%2Fb/hr=1", "dt=a%2Fb/hr=1"},
		{"dt=a+b c/hr=-1", "dt=a+b c/hr=-1"}, {"dt=up/hr=2", "DT=up/Hr=02"},
		{"dt=x%3Dy/hr=__HIVE_DEFAULT_PARTITION__", "dt=x=y/hr=__HIVE_DEFAULT_PARTITION__"},
	})
	equal(t, "skipped", attrs.Convert(layout.Skipped, func(s walk.Skipped) string { return s.Folder + " " + string(s.Reason) }), []string{
		" wrong_depth", "DT=2/hr=3 second_folder", "dt= wrong_value", "dt=2/hr=03 second_folder", "dt=2/hr=2147483648 wrong_value",
		"dt=2/hr=noon wrong_value", "dt=2/min=1 wrong_key", "dt=3 wrong_depth", "dt=\xff wrong_value", "hr=1 wrong_key", "old wrong_key",
	})
}

func TestAnyValueComesBackFromTheFolderThatHiveWouldWrite(t *testing.T) {
	keyed := table("_key string")
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringOfN(rapid.OneOf(rapid.RuneFrom([]rune(`%/=:+ .2FC3BC`)), rapid.Rune()), 1, 20, -1).Draw(t, "value")
		name := keyed.PartitionName([]string{value})
		layout, err := walk.Partitions(t.Context(), storage(name+"/f"), keyed)
		if err != nil || len(layout.Partitions) != 1 || layout.Partitions[0].Name != name || walk.Values(name)[0] != value {
			t.Fatalf("%q: got %q, %v", name, layout, err)
		}
	})
}

func TestValuesFitTheirTypes(t *testing.T) {
	for keyType, c := range map[string]struct{ fit, misfit string }{
		"tinyint":      {"127,-128,007,+1", "128,1.0, 1,0x1,1_0"},
		"bigint":       {"9223372036854775807", "9223372036854775808,null"},
		"double":       {"1.5,1e3,NaN", "0x1p2,1_0,a"},
		"decimal(4,2)": {"12.34,-0.5,.5,0012,1.230", "123,1.234,1e1,.,-,1.2.3,--1"},
		"boolean":      {"true,FALSE", "1,yes"},
		"date":         {"2026-01-05,2026-1-5", "20260105,2026-02-30,2026-01-05 10:00:00"},
		"timestamp":    {"2026-01-05,2026-01-05 10:00,2026-01-05 10:00:00.123456", "2026-01-05T10:00:00,10:00:00,2026-01-05 25:00:00"},
		"varchar(2)":   {"ab,üü", "abc"},
	} {
		for values, want := range map[string]bool{c.fit + "," + walk.NullValue: true, c.misfit: false} {
			for value := range strings.SplitSeq(values, ",") {
				if walk.Fits(value, hivetype.Of(keyType)) != want {
					t.Errorf("%q as %s: want %v", value, keyType, want)
				}
			}
		}
	}
}

func TestAFailedListingIsNeverAnEmptyOrAMissingFolder(t *testing.T) {
	outage, keyed := errors.New("outage"), table("dt string", "hr int")
	folders := []string{root + "/dt=1", root + "/dt=2/hr=1", root + "/dt=3"}
	for name, look := range map[string]func(driver.Files) error{
		"Partitions":  func(f driver.Files) error { _, err := walk.Partitions(t.Context(), f, keyed); return err },
		"SampleFiles": func(f driver.Files) error { _, err := walk.SampleFiles(t.Context(), f, keyed, 5); return err },
		"EachFile":    func(f driver.Files) error { return walk.EachFile(t.Context(), f, root, func(walk.File) {}) },
		"Missing":     func(f driver.Files) error { _, err := walk.Missing(t.Context(), f, folders); return err },
	} {
		for call := 0; ; call++ {
			files := storage("dt=1/hr=1/f", "dt=2/hr=1/")
			fault := files.At("List").Skip(call).Fail(outage)
			if err := look(files); fault.Hits() == 0 {
				break
			} else if !errors.Is(err, outage) {
				t.Errorf("%s with a fault at call %d: got %v", name, call, err)
			}
		}
	}
}

func TestEachFileEntersSubfoldersAndPassesOverWhatIsNoData(t *testing.T) {
	var got []string
	files := storage("a/2", "a/1", "a/union/3", "a/_SUCCESS", "a/.x/4")
	if err := walk.EachFile(t.Context(), files, root+"/a", func(f walk.File) { got = append(got, f.Folder+":"+f.Name) }); err != nil {
		t.Fatal(err)
	}
	equal(t, "files", got, []string{":1", ":2", "union:3"})
}

func TestMissingTellsEmptyFromMissing(t *testing.T) {
	got, err := walk.Missing(t.Context(), storage("a/1", "b/", "file"), []string{root + "/a", root + "/b/", root + "/c", root + "/file", "s3a://other"})
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "missing", got, map[string]bool{root + "/c": true})
}

func TestASampleIsBoundedAndReachesTheLastPartition(t *testing.T) {
	names := []string{"stray", "old/f"}
	for day := range 60 {
		names = append(names, fmt.Sprintf("dt=%02d/hr=1/a", day), fmt.Sprintf("dt=%02d/hr=1/b", day))
	}
	files := storage(names...)
	sample, err := walk.SampleFiles(t.Context(), files, table("dt string", "hr int"), 3)
	if err != nil || sample.Complete || sample.Missing || len(sample.Skipped) != 2 || files.Count("List") != 7 {
		t.Errorf("got %+v and %v in %d listings", sample, err, files.Count("List"))
	}
	equal(t, "folders", attrs.Convert(sample.Files, func(f walk.File) string { return f.Folder }), []string{"dt=00/hr=1", "dt=30/hr=1", "dt=59/hr=1"})

	sample, err = walk.SampleFiles(t.Context(), storage("a", "b", "c", "x/d"), table(), 10)
	if err != nil || !sample.Complete || len(sample.Files) != 4 || !slices.Equal(sample.Folders, []string{"x"}) {
		t.Errorf("got %+v and %v", sample, err)
	}
	if sample, err = walk.SampleFiles(t.Context(), storage(), table(), 10); err != nil || !sample.Missing {
		t.Errorf("got %+v and %v", sample, err)
	}
}

func TestADiskIsTrustedOnlyIfItHasTheDatabase(t *testing.T) {
	files := memory.NewFiles()
	files.MakeFolder("file:/here/t")
	for places, want := range map[[2]string]bool{
		{"file:/here", "file:/gone"}: true, {"file:/there", "file:/here/t"}: false, {"file:/there", root}: true,
		{root, "file:/here/t"}: true, {root, "file:/gone"}: false, {"", "file:/gone"}: false,
	} {
		if err := walk.CheckVisible(files, places[0], places[1]); (err == nil) != want || err != nil && !errors.Is(err, driver.ErrNoAccessToStorage) {
			t.Errorf("%v: got %v", places, err)
		}
	}
}

// farFiles counts the listings that wait for it at once.
type farFiles struct {
	driver.Files
	waiting, most atomic.Int64
}

func (f *farFiles) List(ctx context.Context, folder string) iter.Seq2[driver.File, error] {
	f.waiting.Add(1)
	time.Sleep(15 * time.Millisecond)
	f.most.Store(f.waiting.Load())
	time.Sleep(15 * time.Millisecond)
	f.waiting.Add(-1)
	return f.Files.List(ctx, folder)
}

func TestManyListingsAreInFlight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var names []string
		for day := range 2 * walk.InFlight {
			names = append(names, fmt.Sprintf("dt=%d/hr=1/", day))
		}
		files := &farFiles{Files: storage(names...)}
		if _, err := walk.Partitions(t.Context(), files, table("dt string", "hr int")); err != nil || files.most.Load() < 16 {
			t.Errorf("%d at once: %v", files.most.Load(), err)
		}
	})
}
