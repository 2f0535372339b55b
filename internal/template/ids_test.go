package template

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
)

const idResources = `
resource "vpc" "one" {}
resource "subnet" "counted" { count = 2 }
resource "subnet" "keyed" { for_each = var.subnets }
data "vpc" "found" {}
locals {
  ids     = { vpc = vpc.one.id, subnets = local.subnets }
  subnets = subnet.counted[*].id
  name    = vpc.one.name
  loop    = [local.loop]
}
`

func idsOf(rest, expression string) *IDExpression {
	return parse(rest + "\noutput \"o\" {\n  value = " + expression + "\n}").Outputs()[0].IDs
}

func TestOutputsBuiltFromIDs(t *testing.T) {
	t.Parallel()
	digests := map[string]string{}
	for expression, resources := range map[string]string{
		`[1, -1, "1", true, null, {}]`:                "",
		`vpc.one.id`:                                  "vpc.one",
		`"urn:${vpc.one.id}"`:                         "vpc.one",
		`[vpc.one.id]`:                                "vpc.one",
		`vpc.one[*].id`:                               "vpc.one",
		`{ (vpc.one.id) = subnet.counted[0].id }`:     "subnet.counted vpc.one",
		`subnet.counted[0].id`:                        "subnet.counted",
		`subnet.counted[1].id`:                        "subnet.counted",
		`subnet.counted[*].id`:                        "subnet.counted",
		`subnet.keyed["a"].id`:                        "subnet.keyed",
		`values(subnet.keyed)[*].id`:                  "subnet.keyed",
		`[for s in subnet.keyed : s.id]`:              "subnet.keyed",
		`{ for k, s in subnet.keyed : k => s.id }`:    "subnet.keyed",
		`{ for k, s in subnet.keyed : s.id => k }`:    "subnet.keyed",
		`{ for k, s in subnet.keyed : k => s.id... }`: "subnet.keyed",
		`local.ids`:                                   "subnet.counted vpc.one",
		`local.ids.subnets[0]`:                        "subnet.counted vpc.one",
	} {
		ids := idsOf(idResources, expression)
		if ids == nil {
			t.Errorf("%s is not recognised", expression)
			continue
		}
		wantEqual(t, strings.Join(ids.Resources, " "), resources)
		if other, taken := digests[ids.Digest]; taken {
			t.Errorf("%s and %s have one digest", expression, other)
		}
		digests[ids.Digest] = expression
	}
}

func TestOutputsThatMayChangeWithoutTheirIDs(t *testing.T) {
	t.Parallel()
	for _, expression := range []string{
		`vpc.one`, `vpc.one.name`, `vpc.one.id.more`, `vpc.missing.id`, `var.vpc.id`, `data.vpc.found.id`, `module.m.id`,
		`"${vpc.one.id}-${timestamp()}"`, `[vpc.one.id, path.module]`, `{ (var.key) = vpc.one.id }`, `var.on ? vpc.one.id : ""`,
		`local.name`, `local.loop`, `local.missing`, `subnet.counted[var.i].id`, `subnet.counted[*].cidr`,
		`vpc.one["peer"].id`, `vpc.one.peers[*].id`, `subnet.keyed.id`, `subnet.keyed[*].id`, `values(vpc.one)[*].id`,
		`[for k, v in vpc.one : k]`, `[for s in subnet.keyed : s]`, `[for s in subnet.keyed : s.cidr]`,
		`[for s in subnet.keyed : s.id if s.public]`, `[for vpc in subnet.keyed : vpc.one.id]`,
		`[for local in subnet.keyed : local.subnets]`, `[for subnet in subnet.keyed : subnet.counted[*].id]`,
	} {
		if ids := idsOf(idResources, expression); ids != nil {
			t.Errorf("%s is taken for ids of %v", expression, ids.Resources)
		}
	}
	for _, block := range []string{"moved", "removed", "import"} {
		if idsOf(idResources+block+" {}", "vpc.one.id") != nil {
			t.Errorf("ids are trusted beside a %s block", block)
		}
	}
}

func TestDigestIsBlindToSpellingButCoversLocals(t *testing.T) {
	t.Parallel()
	want := idsOf(idResources, `{ a = [vpc.one.id, 1], b = subnet.counted[*].id, c = "x" }`)
	wantEqual(t, idsOf(idResources, "{\n \"a\" : [ \"${vpc.one.id}\", 1.0, ] # note\n b = (subnet.counted.*.id)\n c = \"\\u0078\"\n}"), want)

	inJSON := func(value string) *IDExpression {
		return parse(fmt.Sprintf(`{"resource": {"vpc": {"one": {}}, "subnet": {"counted": {"count": 2}}}, "output": {"o": {"value": %s}}}`, value)).Outputs()[0].IDs
	}
	wantEqual(t, inJSON(`{"a": ["${vpc.one.id}", 1], "b": "${subnet.counted[*].id}", "c": "x"}`), want)
	wantEqual(t, inJSON(string(must(json.Marshal([]string{"${vpc.one.id}", "${vpc.one.name}"})))), nil)

	edited := strings.Replace(idResources, "counted[*]", "counted[0]", 1)
	if idsOf(edited, "local.ids").Digest == idsOf(idResources, "local.ids").Digest {
		t.Error("an edit two locals away does not change the digest")
	}
	wantEqual(t, idsOf(edited, "vpc.one.id"), idsOf(idResources, "vpc.one.id"))
}
