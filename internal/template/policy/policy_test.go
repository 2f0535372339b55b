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
	const (
		header    = "package policy\n"
		result    = `hook_result := {"is_passed": true}`
		noRule    = "hook: there is no rule hook_result that sets is_passed"
		notObject = "hook_result must be an object"
	)
	for _, test := range []struct{ text, want string }{
		{header + "allow := true", noRule},
		{header + "# " + result + "\nx := \"hook_result\"", noRule},
		{header + `hook_result(x) := {"is_passed": x}`, noRule},
		{header + `hook_result.err_msg := "no"`, noRule},
		{"\npackage main\n" + result, "hook:2: hook_result must be in package policy, not main"},
		{"package policy.vpc\n" + result, "hook:1: hook_result must be in package policy, not policy.vpc"},
		{header + "hook_result := false", "hook:2: " + notObject},
		{header + "hook_result if input.x", "hook:2: " + notObject},
		{header + result + " if { input.x }\nelse := {}", "hook:3: " + notObject},
		{header + `hook_result contains "no" if input.x`, "not a set"},
		{header + `hook_result := {"passed": false}`, "has no is_passed"},
		{header + `hook_result := {"is_passed": "false"}`, "is_passed must be true or false, not of type string"},
		{header + "old[x] { x := 1 }\n\n" + `hook_result := {"is_passed" true}`, "hook:4: "},
		{header + "x := \"\xb2\xdf\"", "hook:2: the file is not UTF-8"},
		{header + "x := " + strings.Repeat("[", 5000), "hook:"},
		{"", "empty module"},
		{strings.Repeat("#", template.MaxBytes+1), "limit of 1 MB"},
	} {
		err := check([]byte(test.text))
		if err == nil || !strings.Contains(err.Error(), test.want) || len(err.Error()) > 300 {
			t.Errorf("%.80q: got %.400v, want a short message with %q", test.text, err, test.want)
		}
	}
}

func TestSpellingsOfOnePolicyAreEqual(t *testing.T) {
	clean, err := policy.Decode("hook", []byte(passing))
	if err != nil {
		t.Fatal(err)
	}
	windows := "\ufeff" + strings.TrimSpace(strings.ReplaceAll(passing, "\n", "\r\n"))
	for name, data := range map[string][]byte{
		"Windows": []byte(windows),
		"zipped":  zipped(t, template.Archive{"any.rego": windows}),
	} {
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
