package meta_test

import (
	"maps"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/test/testenv"
)

func TestMain(m *testing.M) { testenv.Main(m) }

var someProperties = rapid.MapOf(rapid.SampledFrom([]string{"a", "b", "c", `d"]`}), rapid.SampledFrom([]string{"", "x", "y"}))

func fieldsOf(properties map[string]string) meta.Fields[meta.Database] {
	return meta.DatabaseSpec{Name: "shop", Properties: properties}.Fields()
}

func ids[T any](fields meta.Fields[T]) []meta.FieldID {
	var all []meta.FieldID
	for _, f := range fields {
		all = append(all, f.ID)
	}
	slices.Sort(all)
	return all
}

func TestAnEditReachesThePlanAndTouchesNothingElse(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		recorded, planned, others := someProperties.Draw(t, "recorded"), someProperties.Draw(t, "planned"), someProperties.Draw(t, "others")
		imported := rapid.Bool().Draw(t, "imported")
		server := fieldsOf(recorded).WriteTo(&meta.Database{Properties: maps.Clone(others)})
		memory := meta.Observe(meta.PrivateState{}, 0, server.Spec().Fields(), fieldsOf(recorded))
		if imported {
			memory.Adopted = meta.Undeclared(fieldsOf(recorded), nil)
		}
		want := maps.Clone(server.Properties)
		for key := range recorded {
			if !imported {
				delete(want, key)
			}
		}
		maps.Copy(want, planned)

		edit := meta.Diff(fieldsOf(recorded), fieldsOf(planned), memory)
		if conflicts := edit.Conflicts(server); len(conflicts) > 0 {
			t.Fatalf("conflicts on an unchanged server: %v", ids(conflicts))
		}
		if got := edit.Changes.WriteTo(server).Properties; !maps.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
		if conflicts := edit.Conflicts(server); len(conflicts) > 0 {
			t.Fatalf("conflicts once applied: %v", ids(conflicts))
		}
	})
}

func TestAThirdValueConflictsOnlyOnADeclaredField(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		recorded, planned := someProperties.Draw(t, "recorded"), someProperties.Draw(t, "planned")
		server := fieldsOf(recorded).WriteTo(&meta.Database{Properties: map[string]string{}})
		edit := meta.Diff(fieldsOf(recorded), fieldsOf(planned), meta.Observe(meta.PrivateState{}, 0, server.Spec().Fields(), fieldsOf(recorded)))
		server.Properties["a"] = "theirs"
		var want []meta.FieldID
		_, wasDeclared := recorded["a"]
		if _, isDeclared := planned["a"]; wasDeclared || isDeclared {
			want = []meta.FieldID{`properties["a"]`}
		}
		if got := ids(edit.Conflicts(server)); !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestQualifyingALocationAsTheServerDidIsNoChange(t *testing.T) {
	at := func(location string) meta.Fields[meta.Database] {
		return meta.DatabaseSpec{Location: &location}.Fields()
	}
	memory := meta.Observe(meta.PrivateState{}, 0, at("hdfs://nn:8020/lake"), at("/lake"))
	if edit := meta.Diff(at("/lake"), at("hdfs://nn:8020/lake/"), memory); !edit.Empty() {
		t.Errorf("the same location changes %v", ids(edit.Changes))
	}
	if meta.Diff(at("/lake"), at("s3a://bucket/lake"), memory).Empty() {
		t.Error("another file system is no change")
	}
}
