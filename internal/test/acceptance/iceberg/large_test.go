package iceberg_test

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"terraform-provider-metastore/internal/backend"
	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/filestore"
	. "terraform-provider-metastore/internal/test/acctest"
)

// BenchmarkAChangeToLargeMetadata reports what one change allocates, and its time as a multiple of copying and hashing the file.
func BenchmarkAChangeToLargeMetadata(b *testing.B) {
	lake := New(b).WithDatabase()
	client, err := backend.Open(Settings(b, lake.URI), catalog.Config{})
	lake.Must(err)
	defer client.Close()
	tables, from := client.Iceberg(filestore.New(filestore.Settings{})), spec(lake, "orders", "id bigint")
	_, err = tables.Create(b.Context(), from)
	lake.Must(err)
	commitOutside(lake, "orders", func(d document) {
		snapshots := make([]document, 100_000)
		for i := range snapshots {
			snapshots[i] = document{"snapshot-id": i + 1, "manifest-list": "list.avro", "summary": document{"note": strings.Repeat("x", 560)}}
		}
		d["snapshots"] = snapshots
	})

	var before, after runtime.MemStats
	for b.Loop() {
		start := time.Now()
		content, err := os.ReadFile(localPath(pointer(lake, "orders")))
		lake.Must(err)
		copied := filepath.Join(b.TempDir(), fmt.Sprintf("%x", sha256.Sum256(content)))
		lake.Must(filestore.New(filestore.Settings{}).Create(b.Context(), copied, content))
		plain := time.Since(start)

		to := from
		to.Comment = new(time.Now().String())
		runtime.ReadMemStats(&before)
		start = time.Now()
		_, err = tables.Update(b.Context(), change(from, to))
		lake.Must(err)
		b.ReportMetric(float64(time.Since(start))/float64(plain), "times-a-copy")
		runtime.ReadMemStats(&after)
		b.ReportMetric(float64(len(content))/1e6, "MB-file")
		b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/1e6, "MB-allocated")
		from = to
	}
}
