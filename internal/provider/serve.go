package provider

import (
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6/tf6server"

	"terraform-provider-metastore/internal/config/release"
)

// Serve answers the Terraform that started this process, until it hangs up. It cuts two costs that the plugin framework
// has for each attribute of each resource.
func Serve(factory func() provider.Provider) error {
	// It would write trace lines that Terraform, unless it was asked for a log, parses and discards.
	if !slices.ContainsFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "TF_LOG") }) {
		if err := os.Setenv("TF_LOG_SDK", "off"); err != nil {
			return err
		}
	}
	// It makes much garbage and keeps little, so the collector would run all the time. This block, which is never
	// touched, spaces the runs out, and unlike a higher GOGC it does not multiply a large heap.
	defer runtime.KeepAlive(make([]byte, 32<<20))
	return tf6server.Serve(release.Address, func() tfprotov6.ProviderServer { return Protocol(factory()) })
}

// Debug serves every Terraform that has the TF_REATTACH_PROVIDERS which it prints, until it is interrupted.
func Debug(factory func() provider.Provider) error {
	return tf6server.Serve(release.Address, func() tfprotov6.ProviderServer { return Protocol(factory()) }, tf6server.WithManagedDebug())
}
