package provider_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// refusedTemplates are the real templates that Terraform or RFS does not accept, with a phrase of the error.
var refusedTemplates = map[string]string{
	"elb-across-vpcs-bom-crlf": "template_body:31: Missing attribute",
	"basic-multifile":          `"metadata"`,
	"cluster-multifile":        "filebase64",
	"landing-zone-accounts":    "var.var is not declared",
}

// corpusStack makes a stack of a file or folder in the corpus. An edit is added to its template.
func corpusStack(t *testing.T, w *acctest.Workspace, source, name string, edited bool) string {
	t.Helper()
	var arguments []string
	values, err := os.ReadFile(filepath.Join("testdata", "corpus", name+".tfvars"))
	if !errors.Is(err, fs.ErrNotExist) {
		mustSucceed(t, err)
		arguments = append(arguments, "vars_body = "+hclQuoted(string(values)))
	}

	if filepath.Ext(source) == "" {
		dir := filepath.Join("templates", name)
		if edited {
			w.Write(filepath.Join(dir, "edit.tf"), "locals { edited = true }")
		} else {
			mustSucceed(t, os.CopyFS(filepath.Join(w.Dir, dir), os.DirFS(source)))
		}
		return stackBlock(name, append(arguments, fmt.Sprintf("template_dir = %q", filepath.Join(w.Dir, dir)))...)
	}
	body := fmt.Sprintf("file(%q)", source)
	switch {
	case edited && filepath.Ext(source) == ".json":
		body = fmt.Sprintf(`replace(%s, "/^\\s*\\{/", "{\"//\": \"edited\",")`, body)
	case edited:
		body = fmt.Sprintf(`"${%s}\nlocals { edited = true }"`, body)
	}
	return stackBlock(name, append(arguments, "template_body = "+body)...)
}

func TestStackRealTemplates(t *testing.T) {
	t.Parallel()
	corpus := os.Getenv("RFS_TEMPLATE_CORPUS")
	if corpus == "" {
		t.Skip("RFS_TEMPLATE_CORPUS does not name a folder of templates")
	}
	entries, err := os.ReadDir(corpus)
	mustSucceed(t, err)
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	sources, deployments := map[string]string{}, map[string]int{}
	for _, entry := range entries {
		name, extension, _ := strings.Cut(entry.Name(), ".")
		source := filepath.Join(corpus, entry.Name())
		if says, refused := refusedTemplates[name]; refused {
			t.Run(name, func(t *testing.T) {
				w := acctest.StartMock(t).Workspace(factory)
				w.Config(corpusStack(t, w, source, name, false))
				w.TryApply().Fails(says)
			})
		} else if extension != "md" {
			sources[name], deployments[name] = source, 2
		}
	}
	configure := func(edited bool) {
		for name, source := range sources {
			w.Write(name+".tf", corpusStack(t, w, source, name, edited))
		}
	}

	configure(false)
	w.Apply()
	listed := 0
	for name := range sources {
		if expectListingHeld(t, m, w, "rfs_stack."+name) {
			listed++
		}
	}
	if listed < len(sources)*3/4 {
		t.Errorf("the plan listed the resources of only %d of %d stacks", listed, len(sources))
	}
	expectQuietRefresh(t, m, w, len(sources))
	configure(true)
	w.Apply().DoesNotSay("No preview")
	expectDeployments(t, m, deployments)
	w.Destroy()
	if runs := m.Runs(rfsmock.Deletion); len(runs) != len(sources) || len(m.Stacks()) > 0 {
		t.Errorf("%d deletions left %d stacks", len(runs), len(m.Stacks()))
	}
}
