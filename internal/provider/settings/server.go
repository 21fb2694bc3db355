package settings

import (
	"context"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-metastore/internal/provider/tfvalue"
)

// serverKey is where private state keeps the id of the server on which a resource's objects were last seen.
const serverKey = "server"

// serverID is empty if the server has none, or cannot be asked.
func (d *Data) serverID(ctx context.Context) string {
	client, err := d.Catalog()
	if err != nil {
		return ""
	}
	server, _ := client.Server(ctx)
	return server.ID
}

// RememberServer records which server has a resource's objects.
func (d *Data) RememberServer(ctx context.Context, private tfvalue.Private, diags *diag.Diagnostics) {
	if id := d.serverID(ctx); id != "" {
		tfvalue.SavePrivate(ctx, private, serverKey, id, diags)
	}
}

// WarnIfAnotherServer is for a refresh that finds all of a resource's objects missing. It only warns, since a catalog may
// really have moved.
func (d *Data) WarnIfAnotherServer(ctx context.Context, private tfvalue.Private, missing string, diags *diag.Diagnostics) {
	recorded := tfvalue.LoadPrivate[string](ctx, private, serverKey, diags)
	if current := d.serverID(ctx); recorded != "" && current != "" && current != recorded {
		diags.AddWarning("This is another metastore", fmt.Sprintf("The server lacks %s, and it is not the one that state knows: "+
			"its id is %s, and the recorded one is %s. Check the provider's uris before you apply. An apply would create everything "+
			"anew here, and state would forget the objects on the other server.", missing, current, recorded))
	}
}
