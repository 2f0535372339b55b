package provider_test

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// A lifecycle is what `make testacc-live` does with a type of resource. It needs no control of the service, and makes
// nothing that costs money.
type lifecycle struct {
	// config declares the resource as "this". NAME stands for a name of the test's own, EDITION for "1" and then "2",
	// and the other capitals for what is in lifecycleWords.
	config   string
	importID string
	// shows is an attribute, and becomes is a part of its value in the second edition.
	shows, becomes string
}

var lifecycles = map[string]lifecycle{
	"rfs_stack": {`resource "rfs_stack" "this" {
		name         = "NAME"
		template_dir = "DIRECTORY"
		vars         = { edition = "EDITION" }
	}`, "NAME", "outputs", "edition-2"},

	"rfs_execution_plan": {`resource "rfs_stack" "empty" {
		name = "NAME"
	}
	resource "rfs_execution_plan" "this" {
		name         = "plan-EDITION"
		stack_name   = rfs_stack.empty.name
		template_dir = "DIRECTORY"
		vars         = { edition = "EDITION" }
	}`, "NAME/plan-2", "status", "AVAILABLE"},

	"rfs_stack_set": {`resource "rfs_stack_set" "this" {
		name                  = "NAME"
		administration_agency = "ADMINISTRATION"
		managed_agency        = "MANAGED"
		template_dir          = "DIRECTORY"
		vars                  = { edition = "EDITION" }
		targets               = { own = { regions = ["REGION"], domain_ids = ["ACCOUNT"] } }
	}`, "NAME", "instances", "REGION/ACCOUNT"},

	"rfs_template": {`resource "rfs_template" "this" {
		name          = "NAME"
		template_body = "output \"edition\" {\n  value = EDITION\n}\n"
	}`, "NAME", "version", "V2"},

	"rfs_private_hook": {`resource "rfs_private_hook" "this" {
		name          = "NAME"
		policy_body   = "package policy\n\nhook_result := {\"is_passed\": true, \"err_msg\": \"edition-EDITION\"}\n"
		configuration = { target_stacks = "NONE", failure_mode = "WARN" }
	}`, "NAME", "policy_body", "edition-2"},

	"rfs_private_module": {`resource "rfs_private_module" "this" {
		name        = "NAME"
		description = "edition-EDITION"
	}`, "NAME", "description", "edition-2"},

	"rfs_private_module_version": {`resource "rfs_private_module" "parent" {
		name = "NAME"
	}
	resource "rfs_private_module_version" "this" {
		module_name = rfs_private_module.parent.name
		module_id   = rfs_private_module.parent.id
		version     = "EDITION.0.0"
		module_dir  = "DIRECTORY"
	}`, "NAME/2.0.0", "module_source", "2.0.0"},

	"rfs_private_provider": {`resource "rfs_private_provider" "this" {
		name               = "NAME"
		description        = "edition-EDITION"
		version            = "EDITION.0.0"
		function_graph_urn = "` + unusedFunction + `"
	}`, "NAME", "provider_source", "private-provider/NAME"},

	"rfs_private_provider_version": {`resource "rfs_private_provider" "parent" {
		name               = "NAME"
		version            = "0.1.0"
		function_graph_urn = "` + unusedFunction + `"
	}
	resource "rfs_private_provider_version" "this" {
		provider_name      = rfs_private_provider.parent.name
		provider_id        = rfs_private_provider.parent.id
		version            = "EDITION.0.0"
		function_graph_urn = "` + unusedFunction + `"
	}`, "NAME/2.0.0", "version", "2.0.0"},
}

// unusedFunction need not exist, since RFS checks only the form and the region of a URN.
const unusedFunction = "urn:fss:REGION:0123456789abcdef0123456789abcdef:function:default:unused:latest"

// lifecycleWords come from these variables in a real account.
var lifecycleWords = map[string]struct{ variable, inMock string }{
	"REGION":         {"HW_REGION_NAME", rfsmock.Region},
	"ACCOUNT":        {"RFS_LIVE_ACCOUNT", rfsmock.DomainID},
	"ADMINISTRATION": {"RFS_LIVE_ADMINISTRATION_AGENCY", "admin"},
	"MANAGED":        {"RFS_LIVE_MANAGED_AGENCY", "member"},
}

const editionTemplate = `variable "edition" {
  type = string
}

resource "terraform_data" "edition" {
  input = "edition-${var.edition}"
}

output "edition" {
  value = terraform_data.edition.output
}
`

func TestEveryResourceTypeHasALifecycle(t *testing.T) {
	t.Parallel()
	server, err := factory()
	mustSucceed(t, err)
	schemas, err := server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	mustSucceed(t, err)
	types, have := slices.Sorted(maps.Keys(schemas.ResourceSchemas)), slices.Sorted(maps.Keys(lifecycles))
	if !slices.Equal(types, have) {
		t.Errorf("the provider has\n%v, and there are lifecycles for\n%v", types, have)
	}
}

func TestLifecycle(t *testing.T) {
	t.Parallel()
	for resourceType, l := range lifecycles {
		t.Run(resourceType, func(t *testing.T) {
			t.Parallel()
			service := acctest.StartService(t)
			if strings.Contains(l.config, "module_dir") {
				service = service.WithBucket()
			}
			words := []string{"NAME", service.Name("lifecycle")}
			for word, source := range lifecycleWords {
				if strings.Contains(l.config, word) {
					words = append(words, word, service.Given(source.variable, source.inMock))
				}
			}
			w, address := service.Workspace(factory), resourceType+".this"
			w.Write("template/main.tf", editionTemplate)
			directory := filepath.ToSlash(filepath.Join(w.Dir, "template"))
			fill := strings.NewReplacer(append(words, "DIRECTORY", directory)...).Replace

			for _, edition := range []string{"1", "2"} {
				w.Config(fill(strings.ReplaceAll(l.config, "EDITION", edition)))
				w.Apply().DoesNotSay("No changes")
			}
			w.ExpectNoChanges()
			attributes := w.State()[address].Attributes
			if got := fmt.Sprint(attributes[l.shows]); !strings.Contains(got, fill(l.becomes)) {
				t.Errorf("%s is %s, want %s in it", l.shows, got, fill(l.becomes))
			}

			w.Run("import", "-state=imported.tfstate", address, fill(l.importID)).Succeeds()
			if id := fmt.Sprint(attributes["id"]); !strings.Contains(w.Read("imported.tfstate"), id) {
				t.Errorf("the import has not found %s", id)
			}
			w.Destroy()
			// The object or its parent is non-existent, or does not exist.
			w.Run("import", "-state=destroyed.tfstate", address, fill(l.importID)).Fails("exist")
		})
	}
}
