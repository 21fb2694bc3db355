package adopt_test

import (
	"testing"

	"terraform-provider-metastore/internal/test/acctest"
)

func TestMain(m *testing.M) { acctest.Main(m) }
