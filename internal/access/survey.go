package access

import (
	"context"
	"fmt"
	"slices"

	"terraform-provider-metastore/internal/catalog"
	"terraform-provider-metastore/internal/model/attrs"
	"terraform-provider-metastore/internal/model/finding"
	"terraform-provider-metastore/internal/model/mask"
	"terraform-provider-metastore/internal/model/meta"
)

// CheckShown fails if the survey may lack tagged columns in a policy's databases.
func CheckShown(survey mask.Survey, p mask.Policy) error {
	inside := slices.DeleteFunc(slices.Concat(survey.Hidden, survey.OnHidden), func(name meta.Name) bool { return !p.HasDatabase(name.Database) })
	if len(inside) == 0 {
		return nil
	}
	return fmt.Errorf("a mask policy covers %s, whose tags are not known: the provider cannot read %s. Let it read them",
		someNames(inside), someNames(survey.Hidden))
}

// CheckSurvey is CheckShown, and warns of what else may lack a mask. A hidden view in another database only might inherit a tag.
func CheckSurvey(ctx context.Context, survey mask.Survey, p mask.Policy) error {
	for _, place := range survey.Stray {
		if p.HasDatabase(place.Table.Database) {
			finding.Notify(ctx, finding.Finding{Code: finding.CodeMaskLeft, Object: place.Table.String(), Message: "The table has a tag for the column " +
				place.Column + ", and no such column. If an engine has renamed it, it has no mask until its new name is tagged."})
		}
	}
	err := CheckShown(survey, p)
	if err == nil && len(survey.Hidden) > 0 {
		finding.Notify(ctx, finding.Finding{Code: finding.CodeViewNotAnalysed, Object: "masks", Message: "The server would not show these, so " +
			"views among them or on them may lack a mask: " + someNames(survey.Hidden) + "."})
	}
	return err
}

func someNames(names []meta.Name) string {
	return catalog.SomeNames(Set(attrs.Convert(names, meta.Name.String)))
}
