// Command terraform-provider-metastore serves the provider when Terraform or OpenTofu starts it, and otherwise runs
// one of the commands in [cli].
package main

import (
	"context"
	"log"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"

	"terraform-provider-metastore/internal/cli"
	"terraform-provider-metastore/internal/provider"
	"terraform-provider-metastore/internal/release"
)

// handshakeVariable is set for every plugin that Terraform or OpenTofu starts.
const handshakeVariable = "TF_PLUGIN_MAGIC_COOKIE"

func main() {
	if len(os.Args) == 1 && os.Getenv(handshakeVariable) != "" {
		if err := serve(); err != nil {
			log.Fatal(err)
		}
		return
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := cli.Run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

// serve cuts two costs that the plugin framework has for each attribute of each resource.
func serve() error {
	// It would write trace lines that Terraform, unless it was asked for a log, parses and discards.
	if !slices.ContainsFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "TF_LOG") }) {
		if err := os.Setenv("TF_LOG_SDK", "off"); err != nil {
			return err
		}
	}
	// It makes much garbage and keeps little, so the collector would run all the time. This block, which is never
	// touched, spaces the runs out, and unlike a higher GOGC it does not multiply a large heap.
	defer runtime.KeepAlive(make([]byte, 32<<20))
	return providerserver.Serve(context.Background(), provider.New(release.Version), providerserver.ServeOpts{Address: release.Address})
}
