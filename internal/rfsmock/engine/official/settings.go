package official

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/msgpack"
)

// Settings are a provider block that is safe to configure the provider with.
type Settings []byte

// planSettings are the arguments of a provider block that change plans. The others concern keys and endpoints.
var planSettings = []string{"default_tags", "enable_force_new", "ignore_tags"}

// SettingsFor takes from a template's provider block only what changes plans.
func (p *Provider) SettingsFor(block *tfprotov6.DynamicValue) (Settings, error) {
	schema := p.schemas.provider
	given, err := msgpack.Unmarshal(block.MsgPack, schema.Type())
	if err != nil {
		return nil, err
	}
	// These leave the provider nothing to look up when it starts.
	const id = "00000000000000000000000000000000"
	chosen := map[string]cty.Value{
		"access_key": cty.StringVal("mock"), "secret_key": cty.StringVal("mock"),
		"domain_id": cty.StringVal(id), "project_id": cty.StringVal(id), "region": cty.StringVal("cn-north-4"),
		"auth_url": cty.StringVal(p.fence.URL() + "/v3"), "max_retries": cty.Zero,
		"skip_check_upgrade": cty.True, "skip_check_website_type": cty.True,
	}
	for name, value := range given.AsValueMap() {
		if slices.Contains(planSettings, name) && value.IsWhollyKnown() {
			chosen[name] = value
		}
	}
	settings := schema.Empty().AsValueMap()
	maps.DeleteFunc(chosen, func(name string, _ cty.Value) bool { return !schema.Type().HasAttribute(name) })
	maps.Copy(settings, chosen)
	return msgpack.Marshal(cty.ObjectVal(settings), schema.Type())
}
