package refactor_test

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"terraform-provider-metastore/internal/config/release"
	"terraform-provider-metastore/internal/provider"
)

// uncheckedVariable makes the test program serve the provider without its checks across resources and without holds.
// The product has no such switch.
const uncheckedVariable = "METASTORE_TEST_UNCHECKED"

type unchecked struct{ tfprotov6.ProviderServer }

func serveUnchecked() {
	if err := tf6server.Serve(release.Address, func() tfprotov6.ProviderServer {
		return unchecked{provider.Protocol(provider.New(release.Version)())}
	}); err != nil {
		panic(err)
	}
}

func (u unchecked) PlanResourceChange(ctx context.Context, req *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	resp, err := u.ProviderServer.PlanResourceChange(ctx, req)
	resp.Diagnostics = slices.DeleteFunc(resp.Diagnostics, func(d *tfprotov6.Diagnostic) bool { return strings.Contains(d.Detail, "[claimed_") })
	return resp, err
}

func (u unchecked) ReadResource(ctx context.Context, req *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	resp, err := u.ProviderServer.ReadResource(ctx, req)
	var private map[string][]byte
	if err != nil || json.Unmarshal(resp.Private, &private) != nil {
		return resp, err
	}
	private["memory"] = bytes.ReplaceAll(private["memory"], []byte(`"held":`), []byte(`"forgotten":`))
	resp.Private, err = json.Marshal(private)
	return resp, err
}
