package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"

	"terraform-provider-metastore/internal/backend/glue"
	"terraform-provider-metastore/internal/config/connection"
)

func checkGlue(ctx context.Context, settings connection.Settings, stdout io.Writer) error {
	client := glue.New(settings)
	defer client.Close()
	return runChecks(ctx, stdout, []checkStep{
		{"Server", client.DescribeServer},
		{"Login", client.DescribeLogin},
		{"Catalog", func(ctx context.Context) (string, error) {
			databases, err := client.DatabaseNames(ctx)
			return fmt.Sprintf("%s; databases: %d", cmp.Or(settings.Glue.CatalogID, "the login's own account"), len(databases)), err
		}},
	})
}
