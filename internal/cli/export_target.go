package cli

import (
	"errors"
	"flag"
	"strings"

	"terraform-provider-metastore/internal/config/connection"
	"terraform-provider-metastore/internal/export"
)

func (r *exportRun) bindTarget(flags *flag.FlagSet) {
	flags.Func("target", "`catalog` that the configuration is for: same, which imports what is there (default), or glue, which creates it "+
		"anew in the Glue catalog that the --glue flags describe", func(target string) error {
		r.options.Target = map[string]*export.Target{"glue": export.Glue}[strings.ToLower(target)]
		if r.options.Target == nil && !strings.EqualFold(target, "same") {
			return errors.New("use same or glue")
		}
		return nil
	})
}

// aimAtGlue moves the Glue settings from the connection to the provider block.
func (r *exportRun) aimAtGlue() error {
	if a := r.access; a.grants || a.pathACLs || a.needsNoDatabase() {
		return usageError("--target glue carries no access rules over. Export those in a run of their own")
	}
	target := r.settings.Glue
	if target == (connection.Glue{}) {
		target.Enabled = new(true)
	}
	if _, err := (connection.Settings{Glue: target}).Resolve(); err != nil {
		return err
	}
	r.options.Provider = []export.Attribute{export.GlueSettings(target)}
	r.settings.Glue = connection.Glue{Enabled: new(false)}
	return nil
}
