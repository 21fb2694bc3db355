package catalog

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"terraform-provider-metastore/internal/catalog/driver"
	"terraform-provider-metastore/internal/model/meta"
)

func TestNoErrorQuotesFreeText(t *testing.T) {
	spec := func(secret string) meta.DataConnectorSpec {
		return meta.DataConnectorSpec{
			Name: "crm", Type: "mysql", URL: new("jdbc:mysql://db/?password=" + secret), Comment: &secret,
			Properties: map[string]string{"pw": secret + strings.Repeat("x", 100)},
		}
	}
	recorded, planned, stored := spec("hunter-1").Fields(), spec("hunter-2").Fields(), spec("hunter-3").New("ann")
	echo := fmt.Errorf("%w: cannot shrink 'hunter-2%s&' for pw, nor jdbc:mysql://db/?password=hunter-2", driver.ErrRefused, strings.Repeat("x", 40))
	for _, err := range []error{
		checkFresh(meta.Diff(recorded, planned, meta.PrivateState{}), stored, 0), CheckStored(planned, stored), hideValues(echo, planned),
	} {
		if text := fmt.Sprint(err); strings.Contains(text, "hunter") || !strings.Contains(text, "pw") {
			t.Errorf("the error is: %s", text)
		}
	}
	if !errors.Is(hideValues(echo, planned), driver.ErrRefused) {
		t.Error("hiding the values lost the cause")
	}
}
