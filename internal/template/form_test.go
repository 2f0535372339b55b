package template

import (
	"strings"
	"testing"
)

func TestConsoleFormWarnings(t *testing.T) {
	t.Parallel()
	const good = "{\n  \"variables\": [{\"name\": \"网络\", \"prompt\": \"hwc:vpc:myVpcs\", \"query\": {}}]\n}\n"
	for form, want := range map[string]string{
		good: "",
		byteOrderMark + strings.ReplaceAll(good, "\n", "\r\n"): "",
		"":                                "",
		`{"variables": {"grouping": {}}}`: "",
		`{"i18n": [], "variables": [{"name": "网络"}]}`: "",

		strings.Replace(good, "}]", "},]", 1):          ".extension:2: is not valid JSON",
		"{\n\"variables\": [":                          ".extension:2: is not valid JSON",
		strings.Repeat("[", 100_000):                   ".extension:1: is not valid JSON",
		"[]":                                           "is not a JSON object",
		strings.Replace(good, "网络", "vpc", 1):          `does not declare the variable "vpc"`,
		strings.Replace(good, "myVpcs", "myvpcs", 1):   `unknown prompt "hwc:vpc:myvpcs"`,
		`{"variables": [{"name": "网络", "prompt": 1}]}`: "unknown prompt 1",
		`{"variables": [{"name": "网络"}, "网络"]}`:        "entry 2 of variables has no name",
	} {
		read := must(Decode("zip", must(Archive{"main.tf": `variable "网络" {}`, ".extension": form}.Zip("zip"))))
		got := read.ConsoleFormWarnings().Error()
		if !strings.Contains(got, want) || want == "" && got != "" || read.Check() != nil {
			t.Errorf("%.80q gives %q and %v, want %q", form, got, read.Check(), want)
		}
	}
}
