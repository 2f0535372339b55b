package template

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// TestCorpus reads published templates, one file or directory each, from the folder in RFS_TEMPLATE_CORPUS.
func TestCorpus(t *testing.T) {
	t.Parallel()
	corpus := os.Getenv("RFS_TEMPLATE_CORPUS")
	if corpus == "" {
		t.Skip("RFS_TEMPLATE_CORPUS is not set")
	}
	const caller = "vpc-module-with-caller/examples/simple_vpc_subnets"
	refused := map[string][]string{
		"elb-across-vpcs-bom-crlf.tf.json": {"elb-across-vpcs-bom-crlf.tf.json:31:", "comma"},
		"cluster-multifile":                {"main.tf:", "filebase64"},
	}
	names := []string{caller}
	for _, entry := range must(os.ReadDir(corpus)) {
		if entry.IsDir() || isConfig(entry.Name()) {
			names = append(names, entry.Name())
		}
	}
	for _, name := range names {
		t.Run(name, func(t *testing.T) {
			load := LoadDir
			if isConfig(name) {
				load = func(name string) (*Template, error) { return Parse(name, must(os.ReadFile(name))) }
			}
			tpl, err := load(filepath.Join(corpus, name))
			if err := refusal(tpl, err); refused[name] != nil {
				wantError(t, err, refused[name]...)
				return
			} else if err != nil {
				t.Fatal(err)
			}
			text, inline := tpl.Inline()
			wantEqual(t, inline, name != caller)
			wantEqual(t, inline && !strings.Contains(text, "\n"), name == "sap-s4hana-ha-large.tf.json")
			if resources, _ := tpl.ResourceNames(); len(resources) == 0 {
				t.Error("no resources were found")
			}
			wantOneHash(t, tpl)
		})
	}
}
