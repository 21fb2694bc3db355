package moved

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/meta"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

// The AWS provider's types. Its one type of table holds views and Iceberg tables too.
var (
	GlueDatabases = map[string]Source{"aws_glue_catalog_database": fromGlue("name", "")}
	GlueTables    = map[string]Source{"aws_glue_catalog_table": fromGlue("database_name", "name")}
)

// fromGlue takes the attributes that name the object. The state is another provider's, so none can be counted on.
func fromGlue(databaseKey, objectKey string) Source {
	return func(_ context.Context, state attrs.Object, _ tfvalue.Private, _ *diag.Diagnostics) (Note, error) {
		database, _ := state[databaseKey].(string)
		object, _ := state[objectKey].(string)
		catalogID, _ := state["catalog_id"].(string)
		if database == "" || objectKey != "" && object == "" {
			return Note{}, errors.New("its state does not name the object. Use a removed block and an import block instead")
		}
		return Note{Name: meta.NewName(database, object), CatalogID: catalogID}, nil
	}
}

// CheckCatalog refuses a move to a provider that is known to point elsewhere, where another object may have the same name.
func (n Note) CheckCatalog(ctx context.Context, client *catalog.Client) error {
	if n.CatalogID == "" {
		return nil
	}
	server, err := client.Server(ctx)
	if err == nil && server.ID != "" && server.ID != n.CatalogID {
		err = fmt.Errorf("%s is in the Glue catalog %s, and this provider points at the catalog %s. Set catalog_id in the glue block",
			n.Name, n.CatalogID, server.ID)
	}
	return err
}
