package policy_test

import (
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/policy"
)

const passing = "package policy\n\n# 全部通过\nhook_result := {\"is_passed\": true}\n"

func check(data []byte) error {
	p, err := policy.Decode("hook", data)
	if err != nil {
		return err
	}
	return p.Check()
}

func zipped(t *testing.T, files template.Archive) []byte {
	t.Helper()
	data, err := files.Zip("test")
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func TestCheckAcceptsEveryWayToDefineTheResult(t *testing.T) {
	for name, rules := range map[string]string{
		"rego.v1": "import rego.v1\nhook_result := {\"is_passed\": ok, \"err_msg\": \"no\"} if ok := input.x == 1",

		"older Rego": `hook_result = {"is_passed": false} { input.x }`,

		"default": "default hook_result := {\"is_passed\": true}\nhook_result := {\"is_passed\": false} if input.x",

		"computed":       "verdict := {\"is_passed\": true}\nhook_result := verdict",
		"field by field": "hook_result.is_passed := count(input.x) == 0\nhook_result.err_msg := \"no\"",
		"computed keys":  `hook_result[key] := true if key := "is_passed"`,
		"else":           `hook_result := {"is_passed": true} if { input.x } else := {"is_passed": false}`,
	} {
		if err := check([]byte("package policy\n" + rules)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	split := template.Archive{
		"a.rego": "package lib\nlimit := 3\n", "dir/b.rego": passing, "._a.rego": "\x00\x05", "data.json": "{}",
	}
	if err := check(zipped(t, split)); err != nil {
		t.Errorf("a zip: %v", err)
	}
}

func TestCheckRefusesWhatRFSWouldIgnore(t *testing.T) {
	for text, want := range map[string]string{
		"package policy\nallow := true": "hook: there is no rule hook_result",
		"package policy\n# hook_result := {\"is_passed\": true}\nx := \"hook_result\"": "hook: there is no rule " +
			"hook_result",

		"package policy\nhook_result(x) := {\"is_passed\": x}": "hook: there is no rule hook_result",

		"package policy\nhook_result.err_msg := \"no\"": "hook: there is no rule hook_result that sets is_passed",

		"\npackage main\nhook_result := {\"is_passed\": true}": "hook:2: hook_result must " +
			"be in package policy, not main",
		"package policy.vpc\nhook_result := {\"is_passed\": true}": "hook:1: hook_result must " +
			"be in package policy, not policy.vpc",

		"package policy\nhook_result := false": "hook:2: hook_result must be an object",

		"package policy\nhook_result if input.x": "hook:2: hook_result must be an object",

		"package policy\nhook_result contains \"no\" if input.x": "not a set",
		"package policy\nhook_result := {\"passed\": false}":     "has no is_passed",
		"package policy\nhook_result := {\"is_passed\": \"false\"}": "is_passed must be true " +
			"or false, not of type string",
		"package policy\nhook_result := {\"is_passed\": true} if { input.x }\nelse := {}": "hook:3: hook_result must " +
			"be an object",
		"package policy\nold[x] { x := 1 }\n\nhook_result := {\"is_passed\" true}": "hook:4: ",
		"package policy\nx := \"\xb2\xdf\"":                                        "hook:2: the file is not UTF-8",
		"":                                                                         "empty module",
		strings.Repeat("#", template.MaxBytes+1):                                   "limit of 1 MB",
		"package policy\nx := " + strings.Repeat("[", 5000):                        "hook:",
	} {
		err := check([]byte(text))
		if err == nil || !strings.Contains(err.Error(), want) || len(err.Error()) > 300 {
			t.Errorf("%.80q: got %.400v, want a short message with %q", text, err, want)
		}
	}
}

func TestSpellingsOfOnePolicyAreEqual(t *testing.T) {
	clean, err := policy.Decode("hook", []byte(passing))
	if err != nil {
		t.Fatal(err)
	}
	windows := "\ufeff" + strings.TrimSpace(strings.ReplaceAll(passing, "\n", "\r\n"))
	for name, data := range map[string][]byte{"Windows": []byte(windows),
		"zipped": zipped(t, template.Archive{"any.rego": windows})} {
		p, err := policy.Decode("hook", data)
		if err != nil {
			t.Fatal(err)
		}
		if text, ok := p.Text(); !ok || text != passing || p.SHA256() != clean.SHA256() {
			t.Errorf("%s: got %q with hash %s, want the clean policy", name, text, p.SHA256())
		}
	}

	withData, err := policy.Decode("hook", zipped(t, template.Archive{"main.rego": passing, "data.json": "{}"}))
	if err != nil {
		t.Fatal(err)
	}
	if _, ok := withData.Text(); ok || withData.SHA256() == clean.SHA256() {
		t.Error("a zip with a second file passes for its Rego file alone")
	}
}
