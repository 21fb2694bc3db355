package adopt_test

import (
	"context"
	"log"
	"os"
	"path/filepath"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"terraform-provider-metastore/internal/cli"
	"terraform-provider-metastore/internal/provider"
	"terraform-provider-metastore/internal/release"
	"terraform-provider-metastore/internal/testenv"
)

// TestMain also stands in for the product's binary when it is started under that name, which saves building one.
func TestMain(m *testing.M) {
	switch {
	case filepath.Base(os.Args[0]) != release.Program:
		testenv.Main(m)
	case len(os.Args) > 1:
		os.Exit(cli.Run(context.Background(), os.Args[1:], os.Stdout, os.Stderr))
	default:
		if err := providerserver.Serve(context.Background(), provider.New(release.Version), providerserver.ServeOpts{Address: release.Address}); err != nil {
			log.Fatal(err)
		}
	}
}
