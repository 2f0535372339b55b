package tosca

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// head has three lines, the last with a node that other parts can refer to.
const head = `tosca_definitions_version: cloud_tosca_version_1_0
node_templates:
  vpc: {type: Cloud.VPC.VPC, properties: {name: a, cidr: b}}
`

func mustConvert(t testing.TB, text string) Result {
	t.Helper()
	result, err := Convert(text)
	if err != nil {
		t.Fatal(err)
	}
	return result
}

// expectText ignores how phrases are aligned and broken into lines.
func expectText(t *testing.T, text string, phrases ...string) {
	t.Helper()
	words := strings.Join(strings.Fields(text), " ")
	for _, phrase := range phrases {
		if !strings.Contains(words, phrase) {
			t.Errorf("%q is missing from:\n%s", phrase, text)
		}
	}
}

func documentDatabase(password string) string {
	return `  db:
    type: Cloud.DDS.CommunityReplicaSetOrSingle
    properties: {mode: a, availabilityZone: a, vpcId: a, subnetId: a, securityGroupId: a,
      dataStore: {dbtype: a, version: {get_input: v}}, flavor: {nodeOneset: {nodeType: a, num: 1, specCode: a}},
      dbRootPassword: ` + password + "}\n"
}

func TestConversions(t *testing.T) {
	for name, test := range map[string]struct {
		text string
		want []string
	}{
		"names that collide": {
			"inputs: {a-b: {}, a_b: {}, a.b: {}, a_b_2: {}}\n" +
				"outputs: {o: {value: [{get_input: a-b}, {get_input: a_b}, {get_input: a.b}]}}",
			[]string{"[var.a_b_3, var.a_b, var.a_b_4]", `# The blueprint calls this "a-b". variable "a_b_3"`},
		},
		"names that Terraform refuses": {
			"inputs: {1st: {}, version: {}, 区域: {}, '': {}}",
			[]string{`"input_1st"`, `"input_version"`, `variable "区域"`, `"input_"`},
		},
		"an input called region":  {"inputs: {region: {}}", []string{"region = var.region_2"}},
		"a mapping and condition": {"mappings: {x: {}}\nconditions: {x: true}", []string{"x = {}", "x_2 = true"}},
		"the later input counts": {
			"inputs: {a: {default: 1}, a: {default: 2}}", []string{`variable "a" { default = 2 }`},
		},
		"numbers keep their text": {
			"outputs: {o: {value: [4.0, 1.10, 007, 1e3, 0x1F, 2.5, -3, 2024-01-02, yes, True]}}",
			[]string{`["4.0", "1.10", "007", "1e3", "0x1F", 2.5, -3, "2024-01-02", "yes", true]`},
		},
		"defaults take the input's type": {
			"inputs: {a: {type: string, default: 4.0}, b: {type: integer, default: '3'}, " +
				"c: {type: boolean, default: 'no'}}",
			[]string{`default = "4.0"`, "default = 3 ", "default = false"},
		},
		"an enum of numbers": {
			"inputs: {a: {type: enum, constraints: {valid_values: [1, 2]}}}",
			[]string{"type = number", "contains([1, 2], var.a)"},
		},
		"a password from inputs": {
			documentDatabase("{concat: [x, {cond_if: [c, {get_input: p}, y]}]}") +
				"inputs: {p: {}, v: {default: 4.0}}\nconditions: {c: {cond_eq: [{get_input: v}, 4.0]}}",
			[]string{
				`variable "p" { sensitive = true }`, `variable "v" { default = "4.0" }`, `tostring(var.v) == "4.0"`,
			},
		},
		"a password that is written out": {
			documentDatabase("hunter2") + "inputs: {v: {}}", []string{"# Warning: dbRootPassword can be read"},
		},
		"a structure with a password": {
			databaseUser("{get_input: u}") + "inputs: {u: {}}\noutputs: {o: {value: {get_attribute: [user, refName]}}}",
			[]string{`variable "u" { sensitive = true }`, "user.name sensitive = true"},
		},
		"outputs that reveal a secret": {
			"  b: {type: Cloud.OBS.Bucket, properties: {name: {get_input: s}}}\ninputs: {s: {invisible: true}}\n" +
				"conditions: {c: {cond_eq: [{get_input: s}, '']}}\n" +
				"outputs: {a: {value: {cond_if: [c, 1, 2]}}, b: {value: {get_reference: b}}, " +
				"c: {value: {get_reference: vpc}}}",
			[]string{"local.c ? 1 : 2 sensitive = true", "b.bucket sensitive = true", "vpc.id }"},
		},
		"a structure by condition": {
			"  e: {type: Cloud.VPC.EIP, properties: {publicIP: {type: a}, instances: 2,\n" +
				"    bandwidth: {cond_if: [c, {size: 9, shareType: WHOLE}, {size: 1}]}}}\n" +
				"conditions: {c: true}\noutputs: {o: {value: {select: [1, {get_attribute: [e, ipList]}]}}}",
			[]string{`share_type = local.c ? "WHOLE" : "PER" size = local.c ? 9 : 1`, "eip.e[1].address"},
		},
		"derived names": {
			"  a-b: {type: Cloud.VPC.SecurityGroup}\n  A-b: {type: Cloud.VPC.SecurityGroup}",
			[]string{`"${var.stack_name}-a-b"`, `"${var.stack_name}-a-b-`},
		},
		"a retired default": {
			"  d: {type: Cloud.EVS.NonSharedVolume, " +
				"properties: {availabilityZone: a, size: 1, volumeType: {get_input: t}}}\n" +
				"inputs: {t: {default: SATA}}",
			[]string{"# Warning: volumeType is SATA"},
		},
		"a description": {`description: "a\rb\nresource {"`, []string{"# a b # resource { terraform {"}},
	} {
		t.Run(name, func(t *testing.T) {
			expectText(t, mustConvert(t, head+test.text).Template, test.want...)
		})
	}
}

func TestErrors(t *testing.T) {
	output := func(value string) string { return "outputs: {o: {value: " + value + "}}" }
	node := func(kind, properties string) string {
		return "  n: {type: Cloud." + kind + ", properties: {" + properties + "}}\n"
	}
	const server = "imageId: a, flavor: a, nics: [{subnetId: a}], "
	for _, test := range []struct{ text, want string }{
		{"resources: {}", `"resources" is not a known section`},
		{"  vpc: {}", `"vpc" is already given in line 3`},
		{"  n: {}", `the node "n" needs a type`},
		{"  n: {type: HuaweiCloud.VPC.VPC}", `types begin with "Cloud."`},
		{"  n: {type: Cloud.CCI.Job}", `the type "Cloud.CCI.Job" cannot be converted: too little`},
		{"  n: {type: Cloud.OBS.Bucket, condition: c}", `there is no condition "c"`},
		{"  n: {type: Cloud.OBS.Bucket, metadata: {owner: a}}", `"owner" is not a known key of metadata`},
		{"  n: {type: Cloud.OBS.Bucket, requirements: [{dependency: {node: x}}]}", `there is no node "x"`},
		{"  n: {type: Cloud.OBS.Bucket, requirements: [{dependency: {node: n}}]}", `wait for each other`},
		{
			"  n: {type: Cloud.OBS.Bucket, requirements: [{dependency: {node: vpc, relationship: R}}]}",
			`"R" is not a known relationship`,
		},
		{node("VPC.VPC", ""), "Cloud.VPC.VPC needs the property cidr"},
		{node("VPC.VPC", "cidr: [a]"), "cidr must be text"},
		{node("OBS.Bucket", "get_input: Cloud.NoValue"), "not for all of them"},
		{node("NAT.Instance", "vpcId: a, subnetId: a, flavor: huge"), "flavor must be large, middle, small or xlarge"},
		{node("ULB.Member", "poolId: a, subnetId: a, port: 1"), "needs the property address or serverId"},
		{
			node("ULB.Member", "poolId: a, subnetId: a, port: 1, address: a, serverId: a"),
			"takes only one of address and serverId",
		},
		{node("ULB.LoadBalancer", "subnetId: {get_reference: vpc}"), `"neutron_subnet_id" is not a known attribute`},
		{node("ECS.CloudServer", server+"instances: 1.5"), "instances must be a whole number"},
		{node("ECS.CloudServer", server+"instances: {get_reference: vpc}"), "cannot decide which resources there are"},
		{node("ECS.CloudServer", server+"rootVolume: {size: 010}"), "size must be a number"},
		{
			node("ECS.CloudServer", server+"dataVolumes: [{volumeType: a, size: 1, x: 1}]"),
			`"x" is not a known property of dataVolumes`,
		},
		{
			node("ECS.CloudServer", server+"mountedVolumes: []"),
			`"mountedVolumes" of Cloud.ECS.CloudServer cannot be converted`,
		},
		{
			"policies: [{type: Cloud.APM.Pinpoint, targets: [vpc]}]",
			`the policy "Cloud.APM.Pinpoint" cannot be converted`,
		},
		{"policies: {shield: {type: Cloud.AntiDDos.Service}}", `the policy "shield" cannot be converted`},
		{"inputs: {a: {type: text}}", `"text" is not a known type of input`},
		{"inputs: {a: {type: enum}}", "needs the constraint valid_values"},
		{"inputs: {a: {hidden: true}}", `"hidden" is not a known key of an input`},
		{"inputs: {a: {type: integer, default: hunter2}}", "the default must be a number"},
		{"inputs: {a: {default: {get_input: a}}}", "must be a constant"},
		{"inputs: {a: {constraints: {pattern: a}}}", `"pattern" is not a known constraint`},
		{"inputs: {a: {constraints: {regex: '(?=a)'}}}", "only RE2 patterns"},
		{"inputs: {a: {constraints: {in_range: 1}}}", "in_range takes [MIN, MAX]"},
		{"conditions: {a: {cond_not: b}, b: a}", "wait for each other"},
		{"outputs: {o: {description: a}}", `the output "o" has no value`},
		{output("{get_input: a}"), `there is no input "a"`},
		{output("{get_input: Cloud.PeriodNum}"), "prepaid billing"},
		{output("{get_property: [vpc, cidr]}"), `"get_property" is not a known function`},
		{output("{get_attribute: [vpc, cidr]}"), `"cidr" is not a known attribute of Cloud.VPC.VPC`},
		{output("{select: [2, [a, b]]}"), "out of range"},
		{output("{split: a}"), "split takes [DELIMITER, STRING]"},
		{output("{get_in_map: [m, a, b]}"), `there is no mapping "m"`},
		{output("{get_in_map: [m, a, c]}") + "\nmappings: {m: {a: {b: 1}, z: {c: 1}}}", `has no key "c"`},
		{output("{join: [a, b]}"), `"join" is not a known function`},
		{"conditions: {c: {cond_eq: [{getinput: a}, b]}}", `"getinput" is not a known function`},
		{output("{get_reference: vpc, description: a}"), `"get_reference" must be the only key`},
		{output("!hunter2 "), "a YAML tag has no meaning"},
		{"outputs: &o {a: *o}", "nested deeper than the limit"},
	} {
		_, err := Convert(head + test.text)
		got := fmt.Sprint(err)
		onlyError := strings.HasPrefix(got, "blueprint:4: ") && !strings.Contains(got, "\n")
		if !onlyError || !strings.Contains(got, test.want) || strings.Contains(got, "hunter2") {
			t.Errorf("%s\ngot:  %s\nwant: one error in line 4, with %s", test.text, got, test.want)
		}
	}
}

func TestAllErrorsComeAtOnce(t *testing.T) {
	_, err := Convert(head + `  cache: {type: Cloud.Cache}
  server:
    type: Cloud.ECS.CloudServer
    properties:
      imageId: {get_reference: cache}
      flavour: a
      nics: [{subnetId: a}]
      rootVolume: {get_in_map: [disks, a, root]}
mappings:
  disks: {a: {root: {sise: 40}}}
`)
	want := []string{
		`blueprint:4: "Cloud.Cache" is not a known type`,
		`blueprint:8: Cloud.ECS.CloudServer needs the property flavor`,
		`blueprint:9: "flavour" is not a known property of Cloud.ECS.CloudServer; expected instances, name, ` +
			`imageId, flavor, availabilityZone, sshKeyName, vpcId, nics, rootVolume, dataVolumes or mountedVolumes`,
		`blueprint:13: "sise" is not a known property of rootVolume; expected volumeType or size`,
	}
	if diff := cmp.Diff(want, strings.Split(fmt.Sprint(err), "\n")); diff != "" {
		t.Error(diff)
	}
}

func TestTextThatIsNoBlueprint(t *testing.T) {
	bomb := []string{"a0: &a0 [x, x]"}
	for i := range 40 {
		bomb = append(bomb, fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]", i+1, i))
	}
	for _, test := range []struct{ text, want string }{
		{"", "is empty"},
		{"network.yaml", "has no tosca_definitions_version"},
		{"a: [", "is neither YAML nor JSON: line"},
		{"a: *hunter2", "blueprint: has a YAML alias without an anchor"},
		{"a: \xff", "not UTF-8"},
		{"tosca_definitions_version: simple", "must be cloud_tosca_version_1_0 or huaweicloud_tosca_version_1_0"},
		{strings.Split(head, "\n")[0], "needs at least one node"},
		{head + "---\n" + head, "blueprint:5: a second YAML document"},
		{head + strings.Repeat("#", 1<<20), "larger than the limit of 1 MB"},
		{strings.Join(bomb, "\n"), "once its aliases are written out"},
		{strings.Repeat("[", 60) + strings.Repeat("]", 60), "nested deeper"},
		{
			"{\n\"tosca_definitions_version\": \"cloud_tosca_version_1_0\",\n" +
				"\"node_templates\": {\"a\":\n\n{\"type\": \"Cloud.X\"}}}",
			`blueprint:5: "Cloud.X"`,
		},
	} {
		if _, err := Convert(test.text); !strings.Contains(fmt.Sprint(err), test.want) {
			t.Errorf("%.60q: got %v, want %s", test.text, err, test.want)
		}
	}
}

func TestAFileGivesOneTemplateHoweverItIsSaved(t *testing.T) {
	text := readFile(t, "testdata/language.yaml")
	want := mustConvert(t, text)
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	for _, saved := range []string{"\uFEFF" + text, crlf, text + "---\n", strings.TrimSpace(text)} {
		if diff := cmp.Diff(want, mustConvert(t, saved)); diff != "" {
			t.Error(diff)
		}
	}
}

func TestJSONThatIsNotYAML(t *testing.T) {
	text := "\uFEFF{\r\n\t\"tosca_definitions_version\"\r\n\t: \"cloud_tosca_version_1_0\",\r\n" +
		`"node_templates": {"b": {"type": "Cloud.OBS.Bucket"}}, ` +
		`"outputs": {"o": {"value": ["\ud83d\ude00\/", 4.0, 4, null, true]}}}`
	expectText(t, mustConvert(t, text).Template, `["😀/", "4.0", 4, null, true]`)
}

func BenchmarkConvert(b *testing.B) {
	for _, nodes := range []int{10, 1000, 5000} {
		var text strings.Builder
		text.WriteString(head)
		for i := range nodes - 1 {
			fmt.Fprintf(&text, "  subnet-%d:\n    type: Cloud.VPC.Subnet\n    requirements: [{vpcId: {node: vpc}}]\n"+
				"    properties: {vpcId: {get_reference: vpc}, cidr: 10.0.0.0/24, gateway: 10.0.0.1}\n", i)
		}
		b.Run(fmt.Sprint(nodes, " nodes"), func(b *testing.B) {
			for b.Loop() {
				mustConvert(b, text.String())
			}
		})
	}
}
