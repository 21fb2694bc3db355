package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/diag"

	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/provider/diagnose"
	"terraform-provider-metastore/internal/provider/tfvalue"
)

// addProblems reports each problem at its path, unless the value there is not known yet.
func addProblems(diags *diag.Diagnostics, config tfvalue.Object, problems finding.List) {
	for _, problem := range problems {
		if config.KnownAt(problem.Path...) {
			diagnose.Invalid(diags, diagnose.Path(problem.Path), problem)
		}
	}
}
