package deploy

import (
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

func TestAFirstDeploymentTellsImportsFromCreations(t *testing.T) {
	t.Parallel()
	const keyed = "variable \"late\" {}\nresource \"a\" \"b\" { for_each = toset([\"1\", \"北\"]) }\n"
	importOf := func(target string) string { return "import {\n to = " + target + "\n id = \"x\"\n}\n" }
	for _, test := range []struct {
		text, summary, says string
		complete            bool
	}{
		{keyed + importOf(`a.b[ "\u5317" ]`), "1 to import, 1 to add", `<= a.b["北"]`, true},
		{keyed + importOf(`a.b[1]`), "2 to add", "so they are not imported:\n\n  a.b[1]", true},
		{keyed + importOf(`a.b[var.late]`), "2 to add", "computes its target", false},
		{keyed + `resource "a" "c" { count = var.late }` + "\n" + importOf(`a.c[0]`) + importOf(`a.d`),
			"at least 1 to import, 2 to add", "not imported:\n\n  a.d", false},
		{`module "m" { source = "rf://m" }` + "\n" + importOf(`module.m.a.b`),
			"at least 1 to import, 0 to add", "<= module.m.a.b", false},
		{`{"resource": {"a": {"b": {"count": 2}}}, "import": [{"to": "a.b[1]", "id": "x"}]}`,
			"1 to import, 1 to add", "  + a.b[0]\n <= a.b[1]", true},
	} {
		parsed, err := template.Parse("main", []byte(test.text))
		if err != nil {
			t.Fatal(err)
		}
		found := firstDeploymentOf(parsed.Evaluate(template.Values{"late": cty.DynamicVal}, false))
		asWanted := strings.HasPrefix(found.summary(), test.summary) && strings.Contains(found.String(), test.says)
		if !asWanted || found.complete() != test.complete {
			t.Errorf("%s\ngives %s (complete: %t):\n%s", test.text, found.summary(), found.complete(), found)
		}
	}
}

func TestAnImportThatIsUpdatedShowsAsBoth(t *testing.T) {
	t.Parallel()
	changes := changesIn([]rfs.PlanItem{{Type: "a", Name: "b", Action: rfs.ActionUpdate, Imported: true}})
	const want = "1 to import, 0 to add, 1 to change, 0 to destroy  ~ a.b, once imported"
	if got := changes.Summary() + changes.String(); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
