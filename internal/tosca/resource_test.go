package tosca

import (
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/eval"
)

func TestAStructureThatIsNotFoundFailsThePlan(t *testing.T) {
	const mappings = `
inputs: {key: {}}
mappings:
  full: {0: {root: {size: 80}}, 1: {root: {}}}
  sparse: {0: {root: {size: 80}}, 1: {root: null}}
`
	for _, rootVolume := range []string{
		"{get_in_map: [full, {get_input: key}, root]}",
		"{get_in_map: [sparse, {get_input: key}, root]}",
		"{select: [{get_input: key}, [{size: 80}, {}]]}",
		"{select: [{get_input: key}, [{size: 80}, {get_input: Cloud.NoValue}]]}",
	} {
		node := "  s: {type: Cloud.ECS.CloudServer, properties: {imageId: a, flavor: a, nics: [{subnetId: a}], " +
			"rootVolume: " + rootVolume + "}}"
		var size hcl.Expression
		locals := map[string]cty.Value{}
		for _, b := range parse(t, mustConvert(t, head+node+mappings).Template).Blocks {
			for name, attribute := range b.Body.Attributes {
				if b.Type == "locals" {
					locals[name], _ = attribute.Expr.Value(nil)
				} else if name == "system_disk_size" {
					size = attribute.Expr
				}
			}
		}
		sizeFor := func(key string) (cty.Value, hcl.Diagnostics) {
			return size.Value(&hcl.EvalContext{Functions: eval.Functions(), Variables: map[string]cty.Value{
				"local": cty.ObjectVal(locals), "var": cty.ObjectVal(map[string]cty.Value{"key": cty.StringVal(key)}),
			}})
		}
		if got, diags := sizeFor("0"); !got.RawEquals(cty.NumberIntVal(80)) {
			t.Errorf("%s: the size is %#v, want 80: %v", rootVolume, got, diags)
		}
		if got, diags := sizeFor("1"); diags.HasErrors() || !got.IsNull() {
			t.Errorf("%s: a size that is left out is %#v: %v", rootVolume, got, diags)
		}
		if got, diags := sizeFor("2"); !diags.HasErrors() {
			t.Errorf("%s: a key that is not there gives %#v", rootVolume, got)
		}
	}
}
