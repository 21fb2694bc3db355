package glue_test

import (
	"testing"

	"terraform-provider-metastore/internal/catalog/catalogtest"
	"terraform-provider-metastore/internal/glue"
	"terraform-provider-metastore/internal/glue/gluetest"
)

func TestMain(m *testing.M) { gluetest.Main(m) }

func TestConformance(t *testing.T) {
	t.Parallel()
	catalogtest.Run(t, glue.New(gluetest.Settings(t, gluetest.Start(t).URL)))
}
