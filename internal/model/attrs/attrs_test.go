package attrs_test

import (
	"testing"

	"terraform-provider-metastore/internal/model/attrs"
)

func TestAWrongNameNeverPassesInSilence(t *testing.T) {
	o := attrs.Values{"force_destroy": true}.Object()
	for what, use := range map[string]func(){
		"Flag":    func() { o.Flag("forced_destroy") },
		"IsNull":  func() { o.IsNull("forced_destroy") },
		"KnownAt": func() { o.KnownAt("forced_destroy") },
		"Set":     func() { o.Set("forced_destroy", true) },
		"a type":  func() { o.Text("force_destroy") },
	} {
		t.Run(what, func(t *testing.T) {
			defer func() {
				if recover() == nil {
					t.Error("the mistake passed")
				}
			}()
			use()
		})
	}
}

func TestNullEmptyAndUnknownStayApart(t *testing.T) {
	o := attrs.Values{
		"null": []string(nil), "empty": []string{}, "count": 3.0, "pointer": new("x"),
		"list": []any{attrs.Values{"name": "a"}, attrs.Unknown},
	}.Object()
	if !o.IsNull("null") || o.Strings("empty") == nil || o.Int("count") != 3 || o.Text("pointer") != "x" {
		t.Errorf("the values are %v", o)
	}
	if !o.IsKnown("list") || o.Known("list") || !o.KnownAt("list", 0, "name") || o.KnownAt("list", 1, "name") {
		t.Errorf("what is known of %v is misjudged", o["list"])
	}
}
