package tosca

import (
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/eval"
)

// argumentFor evaluates the last argument of a name in a template's blocks, for a value of the variable key.
func argumentFor(t *testing.T, template, name string, key cty.Value) (cty.Value, hcl.Diagnostics) {
	t.Helper()
	ctx := &hcl.EvalContext{Functions: eval.Functions(), Variables: map[string]cty.Value{
		"var":   cty.ObjectVal(map[string]cty.Value{"key": key}),
		"count": cty.ObjectVal(map[string]cty.Value{"index": cty.Zero}),
	}}
	var found *hclsyntax.Attribute
	locals := map[string]cty.Value{}
	for _, b := range parse(t, template).Blocks {
		if b.Type == "locals" {
			for local, attribute := range b.Body.Attributes {
				locals[local], _ = attribute.Expr.Value(ctx)
			}
		} else if attribute := b.Body.Attributes[name]; attribute != nil {
			found = attribute
		}
	}
	if found == nil {
		t.Fatalf("no block has %s:\n%s", name, template)
	}
	ctx.Variables["local"] = cty.ObjectVal(locals)
	return found.Expr.Value(ctx)
}

func expectArgument(t *testing.T, template, name string, key, want cty.Value) {
	t.Helper()
	if got, diags := argumentFor(t, template, name, key); diags.HasErrors() || !got.RawEquals(want) {
		t.Errorf("for %#v, %s is %#v, want %#v: %v\n%s", key, name, got, want, diags, template)
	}
}

func databaseUser(dbUser string) string {
	return "  user: {type: Cloud.RDS.MySQL.User, properties: {instanceId: a, dbUser: " + dbUser + "}}\n"
}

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
		template := mustConvert(t, head+node+mappings).Template
		expectArgument(t, template, "system_disk_size", cty.StringVal("0"), cty.NumberIntVal(80))
		expectArgument(t, template, "system_disk_size", cty.StringVal("1"), cty.NullVal(cty.DynamicPseudoType))
		if got, diags := argumentFor(t, template, "system_disk_size", cty.StringVal("2")); !diags.HasErrors() {
			t.Errorf("%s: a key that is not there gives %#v", rootVolume, got)
		}
	}
}

func TestAPasswordThatTheTemplateShowsGetsAWarning(t *testing.T) {
	const sections = `
inputs: {key: {}}
mappings: {m: {a: {password: hunter2, user: {name: a, userPassword: hunter2}}}}
`
	withPassword := func(password string) string { return "{name: a, userPassword: " + password + "}" }
	oneOf := func(item string) string { return "{select: [{get_input: key}, [" + item + "]]}" }
	for dbUser, wantsWarning := range map[string]bool{
		withPassword("{get_in_map: [m, {get_input: key}, password]}"): true,
		withPassword("{concat: [x, {get_in_map: [m, a, password]}]}"): true,
		withPassword("{base64_encode: hunter2}"):                      true,
		withPassword(oneOf("hunter2")):                                true,
		oneOf(withPassword("hunter2")):                                true,
		"{get_in_map: [m, a, user]}":                                  true,
		withPassword("{concat: [x, {get_input: key}]}"):               false,
		oneOf(withPassword("{get_input: key}")):                       false,
	} {
		warnings := strings.Join(mustConvert(t, head+databaseUser(dbUser)+sections).Warnings, "\n")
		if strings.Contains(warnings, "userPassword can be read") != wantsWarning {
			t.Errorf("%s gives the warnings %q", dbUser, warnings)
		}
	}
}

func TestNoValueLeavesAnItemOut(t *testing.T) {
	const (
		sections = "inputs: {key: {type: boolean}}\nconditions: {c: {get_input: key}}"
		noValue  = "{get_input: Cloud.NoValue}"
		optional = "{cond_if: [c, {name: a}, " + noValue + "]}"
	)
	convert := func(databases string) string {
		user := databaseUser("{name: a, userPassword: a, userDatabase: " + databases + "}")
		return mustConvert(t, head+user+sections).Template
	}
	for _, databases := range []string{
		"[" + noValue + ", {name: b}]",
		"[" + optional + ", {name: b}]",
		"{cond_if: [c, [], [" + noValue + ", " + optional + ", {name: b}]]}",
	} {
		template := convert(databases)
		expectArgument(t, template, "count", cty.False, cty.NumberIntVal(1))
		expectArgument(t, template, "db_name", cty.False, cty.StringVal("b"))
	}
	expectArgument(t, convert("["+optional+"]"), "count", cty.False, cty.Zero)
	expectArgument(t, convert("["+optional+"]"), "count", cty.True, cty.NumberIntVal(1))
	if template := convert("[" + noValue + "]"); strings.Contains(template, "database_privilege") {
		t.Errorf("a user without databases gets a privilege:\n%s", template)
	}
}

func TestYesIsTextUntilABooleanIsNeeded(t *testing.T) {
	const sections = "\ninputs: {key: {default: yes}}\nmappings: {m: {a: {b: On}}}"
	convert := func(dhcpEnable string) string {
		return mustConvert(t, head+"  s: {type: Cloud.VPC.Subnet, properties: "+
			"{vpcId: a, cidr: a, gateway: a, name: {get_input: key}, dhcpEnable: "+dhcpEnable+"}}"+sections).Template
	}
	yes := cty.StringVal("yes")
	for _, dhcpEnable := range []string{"{get_input: key}", "{cond_eq: [{get_input: key}, true]}"} {
		template := convert(dhcpEnable)
		expectArgument(t, template, "default", yes, yes)
		expectArgument(t, template, "name", yes, yes)
		expectArgument(t, template, "dhcp_enable", yes, cty.True)
		expectArgument(t, template, "dhcp_enable", cty.True, cty.True)
		expectArgument(t, template, "dhcp_enable", cty.StringVal("no"), cty.False)
		if got, diags := argumentFor(t, template, "dhcp_enable", cty.StringVal("perhaps")); !diags.HasErrors() {
			t.Errorf("%s takes other text for %#v", dhcpEnable, got)
		}
	}
	expectArgument(t, convert("{cond_eq: [{get_input: key}, yes]}"), "dhcp_enable", yes, cty.True)
	expectArgument(t, convert("{get_in_map: [m, a, b]}"), "dhcp_enable", yes, cty.True)
}
