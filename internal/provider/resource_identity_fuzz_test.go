package provider

import (
	"maps"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// FuzzImportID checks that an id is either refused by name, or gives a whole address that is written back as the same.
func FuzzImportID(f *testing.F) {
	for _, id := range []string{
		"", "/", "network", "cn-north-4/网络", "cn-north-4/network/review", "a//b", "a/b/c/d", "network,",
		"baseline,call_identity=DELEGATED_ADMIN", "a/b,call_identity=x=/y", "a,call_identity=", "a,region=b",
		"\x00\xff",
	} {
		f.Add(id)
	}
	f.Fuzz(func(t *testing.T, id string) {
		checkImportID(t, stackResource, id)
		checkImportID(t, executionPlanResource, id)
		checkImportID(t, stackSetResource, id)
	})
}

func checkImportID[M any](t *testing.T, resource *resourceType[M], id string) {
	address, err := resource.parseImportID(id)
	if err != nil {
		if !strings.Contains(err.Error(), strconv.Quote(id)) {
			t.Errorf("the error does not show the id %q: %v", id, err)
		}
		return
	}
	for _, name := range resource.identity {
		if address[name] == "" || strings.ContainsAny(address[name], "/,") {
			t.Errorf("%q gives the %s the %s %q", id, resource.noun, name, address[name])
		}
	}
	attributes := map[string]tftypes.Value{}
	for name, value := range address {
		attributes[name] = tftypes.NewValue(tftypes.String, value)
	}
	written := resource.importID(tfsdk.State{
		Raw: tftypes.NewValue(tftypes.Map{ElementType: tftypes.String}, attributes),
	})
	if again, err := resource.parseImportID(written); err != nil || !maps.Equal(again, address) {
		t.Errorf("%q is written back as %q, which gives %v, %v", id, written, again, err)
	}
}
