// Command terraform-provider-metastore serves the provider when Terraform or OpenTofu starts it, and otherwise runs
// one of the commands in [cli].
package main

import (
	"log"
	"os"

	"terraform-provider-metastore/internal/cli"
	"terraform-provider-metastore/internal/config/release"
	"terraform-provider-metastore/internal/provider"
)

// handshakeVariable is set for every plugin that Terraform or OpenTofu starts.
const handshakeVariable = "TF_PLUGIN_MAGIC_COOKIE"

func main() {
	serve, startedByTerraform := provider.Serve, len(os.Args) == 1 && os.Getenv(handshakeVariable) != ""
	debugging := len(os.Args) == 2 && (os.Args[1] == "-debug" || os.Args[1] == "--debug")
	if debugging {
		serve = provider.Debug
	}
	if startedByTerraform || debugging {
		if err := serve(provider.New(release.Version)); err != nil {
			log.Fatal(err)
		}
		return
	}
	os.Exit(cli.Main())
}
