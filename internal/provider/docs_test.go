package provider_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

// A docPage is a page of the reference.
type docPage struct {
	schema *tfprotov6.Schema
	// examples are the patterns by which tfplugindocs finds the files that the page shows.
	examples []string
}

// docPages are keyed by their directory under examples/.
func docPages(t *testing.T) map[string]docPage {
	t.Helper()
	server, err := factory()
	if err != nil {
		t.Fatal(err)
	}
	served, err := server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	if err != nil || len(served.Diagnostics) > 0 {
		t.Fatalf("reading the schemas: %v %+v", err, served)
	}
	pages := map[string]docPage{"provider": {served.Provider, []string{"provider*.tf"}}}
	for name, schema := range served.ResourceSchemas {
		pages["resources/"+name] = docPage{
			schema, []string{"resource*.tf", importCommand, importByID, importByIdentity},
		}
	}
	for name, schema := range served.DataSourceSchemas {
		pages["data-sources/"+name] = docPage{schema, []string{"data-source*.tf"}}
	}
	for name, action := range served.ActionSchemas {
		pages["actions/"+name] = docPage{action.Schema, []string{"action*.tf"}}
	}
	for name, schema := range served.ListResourceSchemas {
		pages["list-resources/"+name] = docPage{schema, []string{"list-resource*.tfquery.hcl"}}
	}
	return pages
}

var pageTitle = regexp.MustCompile(`page_title: (".+")`)

// guideTitle returns the title of a guide in quotes, which is how a message refers to it.
func guideTitle(t *testing.T, guide string) string {
	t.Helper()
	page, err := os.ReadFile("../../templates/guides/" + guide + ".md.tmpl")
	mustSucceed(t, err)
	title := pageTitle.FindSubmatch(page)
	if title == nil {
		t.Fatalf("the guide %s has no title", guide)
	}
	return string(title[1])
}

func TestDocsHaveExamplesForEveryType(t *testing.T) {
	t.Parallel()
	for dir, page := range docPages(t) {
		for _, pattern := range page.examples {
			if found, _ := filepath.Glob(filepath.Join(examplesDir, dir, pattern)); len(found) == 0 {
				t.Errorf("examples/%s has no %s", dir, pattern)
			}
		}
	}
}

func TestDocsDescribeEveryTypeAndAttribute(t *testing.T) {
	t.Parallel()
	for dir, page := range docPages(t) {
		expectDescribedBlock(t, dir, page.schema.Block)
	}
}

func TestDocsDescribeEveryIdentity(t *testing.T) {
	t.Parallel()
	server, err := factory()
	if err != nil {
		t.Fatal(err)
	}
	served, err := server.GetResourceIdentitySchemas(t.Context(), &tfprotov6.GetResourceIdentitySchemasRequest{})
	if err != nil || len(served.IdentitySchemas) == 0 {
		t.Fatalf("reading the identities: %v %+v", err, served)
	}
	for name, identity := range served.IdentitySchemas {
		for _, attribute := range identity.IdentityAttributes {
			expectDescription(t, name+" identity."+attribute.Name, attribute.Description)
		}
	}
}

func expectDescribedBlock(t *testing.T, path string, block *tfprotov6.SchemaBlock) {
	t.Helper()
	// The framework's timeouts block takes no description of its own.
	if !strings.HasSuffix(path, ".timeouts") {
		expectDescription(t, path, block.Description)
	}
	expectDescribedAttributes(t, path, block.Attributes)
	for _, nested := range block.BlockTypes {
		expectDescribedBlock(t, path+"."+nested.TypeName, nested.Block)
	}
}

func expectDescribedAttributes(t *testing.T, path string, attributes []*tfprotov6.SchemaAttribute) {
	t.Helper()
	for _, attribute := range attributes {
		expectDescription(t, path+"."+attribute.Name, attribute.Description)
		if attribute.NestedType != nil {
			expectDescribedAttributes(t, path+"."+attribute.Name, attribute.NestedType.Attributes)
		}
	}
}

func expectDescription(t *testing.T, path, description string) {
	t.Helper()
	if strings.TrimSpace(description) == "" {
		t.Errorf("%s has no description", path)
	}
}
