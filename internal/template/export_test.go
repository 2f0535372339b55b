package template

import (
	"maps"
	"strings"
	"testing"
)

func TestExportHasWhatADeploymentReads(t *testing.T) {
	t.Parallel()
	want := Archive{"main.tf": call("./网络 a"), "网络 a/主.tf": "locals {}\r\n", ".extension": "{}\n"}
	held := Archive{".git/hooks/pre-commit": "x", "unused/main.tf": "locals {}", "logo.png": "\x89PNG\xff"}
	maps.Copy(held, want)
	wantEqual(t, must(must(Decode("held", must(held.Zip("held")))).Export()), want)
	wantEqual(t, must(must(Decode("held", []byte("{}"))).Export()), Archive{"main.tf.json": "{}"})
}

func TestNoExportedPathLeavesItsDirectory(t *testing.T) {
	t.Parallel()
	for name, want := range map[string]string{
		"../a.tf":       "does not allow the path",
		`..\a.tf`:       "does not allow the path",
		"/etc/a.tf":     "does not allow the path",
		"m/../../a.tf":  "does not allow the path",
		".. /a.tf":      "not safe",
		"C:a.tf":        "not safe",
		"a\n:b.tf":      "not safe",
		"a\rb.tf":       "not safe",
		"\xcd\xf8.tf":   "not safe",
		"MAIN.tf":       "one file on some systems",
		"cafe\u0301.tf": "one file on some systems",
	} {
		files := Archive{"main.tf": call("./.. "), "caf\u00e9.tf": "", name: "locals {}"}
		held, err := Decode("held", must(files.Zip("held")))
		if err == nil {
			_, err = held.Export()
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %s", name, err, want)
		}
	}
}
