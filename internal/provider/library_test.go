package provider_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// libraryAddresses are the resources of everyLibrary.
var libraryAddresses = []string{
	"rfs_template.main", "rfs_private_hook.main", "rfs_private_module.main", "rfs_private_module_version.main",
	"rfs_private_provider.main", "rfs_private_provider_version.next",
}

// everyLibrary configures one resource of each type. The edition sets the content of the template and the hook.
func (s libraryStory) everyLibrary(edition string) (config, moduleLink string) {
	moduleLink = s.mock.PutPublicObject("files", "greeter.zip", s.zip(nestedGreeting("module")))
	return libraryTemplate("greeting", bodyArgument(greetingTemplate(edition)), `description = "Greets"`) +
		privateHook("WARN", policyBodyAgainst(edition)) +
		privateModule(`name = "greeter"`, fmt.Sprintf("module_uri = %q", moduleLink)) +
		privateProvider("admin", "1.0.0", functionURN("v1")), moduleLink
}

func TestLibrariesOutlastLostReplies(t *testing.T) {
	t.Parallel()
	s := newLibraryStory(t)
	for _, family := range []string{"Template", "PrivateHook", "PrivateModule", "PrivateProvider"} {
		operations := []string{
			"Create" + family, "Create" + family + "Version", "Delete" + family, "Delete" + family + "Version",
		}
		for _, operation := range operations {
			s.mock.Inject(rfsmock.Fault{Operation: operation, Kind: rfsmock.ResetAfter})
		}
	}
	for _, edition := range []string{"first", "second"} {
		config, _ := s.everyLibrary(edition)
		s.Config(config)
		s.Apply()
	}
	s.ExpectNoChanges()
	s.called(8, "CreateTemplate", "CreateTemplateVersion", "CreatePrivateHook", "CreatePrivateHookVersion",
		"CreatePrivateModule", "CreatePrivateModuleVersion", "CreatePrivateProvider", "CreatePrivateProviderVersion")

	// Another account has no such entries, which does not mean that ours are gone.
	s.Use(s.mock.As(s.mock.AddCredential(rfsmock.Credential{DomainID: strings.Repeat("b", 32)})))
	s.Run("plan").Fails("use the credentials of the account that holds it").DoesNotSay("will be created")
	s.TryApply("-destroy", "-refresh=false").Fails("use the credentials of the account that holds it")
	if left := len(s.State()); left != len(libraryAddresses) {
		t.Errorf("%d resources are left in state", left)
	}
	s.Use(s.mock.Service)
	s.Destroy()

	// Only the search for a new entry goes by its name alone.
	project := "/v1/" + rfsmock.ProjectID(rfsmock.DomainID, rfsmock.Region)
	for _, request := range s.mock.Requests() {
		_, entryPath, _ := strings.Cut(strings.TrimPrefix(request.URL.Path, project), "s/")
		isOnEntry := strings.HasPrefix(request.URL.Path, "/v1/") && entryPath != ""
		hasID := strings.Contains(request.URL.RawQuery, "_id=") || strings.Contains(string(request.Body), `_id"`)
		isMetadata := strings.Count(entryPath, "/") == 1 && strings.HasSuffix(entryPath, "/metadata")
		isSearch := request.Method == http.MethodGet && isMetadata
		if isOnEntry && !hasID && !isSearch {
			t.Errorf("%s %s carries no id", request.Method, request.URL)
		}
	}
}

func TestLibrariesAreImported(t *testing.T) {
	t.Parallel()
	for how, arguments := range map[string][]string{
		"id": {
			`"greeting"`, `"cn-north-4/guard"`, `"greeter"`, `"greeter/1.2.0"`, `"inventory"`,
			`"cn-north-4/inventory/2.0.0"`,
		},
		"identity": {
			`{ name = "greeting" }`, `{ name = "guard", region = "cn-north-4" }`, `{ name = "greeter" }`,
			`{ module_name = "greeter", version = "1.2.0" }`, `{ name = "inventory" }`,
			`{ provider_name = "inventory", version = "2.0.0" }`,
		},
	} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			if how == "identity" {
				acctest.Require(t, acctest.Identity)
			}
			s := newLibraryStory(t)
			config, _ := s.everyLibrary("first")
			s.Config(config)
			s.Apply()
			created := s.State()

			s.Workspace = s.mock.Workspace(factory)
			for i, address := range libraryAddresses {
				config += fmt.Sprintf("import {\n  to = %s\n  %s = %s\n}\n", address, how, arguments[i])
			}
			s.Config(config)
			s.mock.ClearRequests()
			// RFS cannot say which link a module came from, nor which version a provider's resource names.
			s.Apply().Says("6 imported, 0 added, 2 changed, 0 destroyed")
			s.wroteNothing()
			s.expectState(created)
			s.ExpectNoChanges()
		})
	}
}

func (s libraryStory) expectState(want map[string]acctest.Instance) {
	s.t.Helper()
	for address, instance := range want {
		for name, value := range instance.Attributes {
			s.shows(address, name, fmt.Sprint(value))
		}
	}
}

func TestLibrariesMoveFromTheOfficialProvider(t *testing.T) {
	t.Parallel()
	acctest.Require(t, acctest.MovedAcrossTypes)
	s := newLibraryStory(t)
	config, moduleLink := s.everyLibrary("first")
	s.Config(config)
	s.Apply()
	created := s.State()
	id := func(address string) any { return created[address].Attributes["id"] }

	official := []map[string]any{
		{
			"id": "greeting", "template_name": "greeting", "template_id": id("rfs_template.main"),
			"template_description": "Greets",
			"template_body":        greetingTemplate("first"), "template_uri": nil, "version_description": nil,
			"latest_version_id": "V1",
		},
		{
			"id": id("rfs_private_hook.main"), "name": "guard", "description": "", "version": "1.0.0",
			"version_description": "",
			"policy_body":         policyAgainst("first"),
			"configuration":       []any{map[string]any{"target_stacks": "ALL", "failure_mode": "WARN"}},
		},
		{
			"id":                 "greeter",
			"module_name":        "greeter",
			"module_id":          id("rfs_private_module.main"),
			"module_description": "",
		},
		{
			"id": "greeter/1.2.0", "module_name": "greeter", "module_id": id("rfs_private_module.main"),
			"module_version": "1.2.0",
			"module_uri":     moduleLink, "version_description": "",
		},
		{
			"id": "inventory", "provider_name": "inventory", "provider_id": id("rfs_private_provider.main"),
			"provider_version":   "1.0.0",
			"function_graph_urn": functionURN("v1"), "provider_agency_name": "admin", "provider_agency_urn": "",
		},
		{
			"id": "inventory/2.0.0", "provider_name": "inventory", "provider_id": id("rfs_private_provider.main"),
			"provider_version":   "2.0.0",
			"function_graph_urn": functionURN("v2"),
		},
	}
	state := map[string]map[string]any{}
	for i, address := range libraryAddresses {
		official[i]["region"], official[i]["enable_force_new"] = rfsmock.Region, nil
		state["huaweicloud_"+address] = official[i]
		config += fmt.Sprintf("moved {\n  from = huaweicloud_%s\n  to   = %s\n}\n", address, address)
	}

	s.Workspace = s.mock.Workspace(factory)
	s.OfficialState(state)
	s.Config(config)
	s.mock.ClearRequests()
	s.Apply().Says("0 added, 0 changed, 0 destroyed")
	s.wroteNothing()
	s.expectState(created)
}

func TestLibraryMistakesAreFoundBeforeAnythingIsSent(t *testing.T) {
	t.Parallel()
	s := newLibraryStory(t)
	const configuration = `configuration = { target_stacks = "ALL", failure_mode = "FAIL" }`
	var resources, messages []string
	for i, mistake := range [][]string{
		{"private_hook", `The argument "configuration" is required`, policyBodyAgainst("x")},
		{
			"private_hook", "there is no rule hook_result", configuration,
			`policy_body = "package policy\nallow := true"`,
		},
		{
			"private_hook", "policy_body:1: hook_result must be in package policy", configuration,
			`policy_body = "package main\nhook_result := {}"`,
		},
		{"private_hook", `"1.0" is not a semantic version`, configuration, policyBodyAgainst("x"), `version = "1.0"`},
		{
			"private_hook", "to a .rego or .zip file", configuration,
			`policy_uri = "` + s.mock.URL() + `/files/policy.txt"`,
		},
		{"private_provider", "is not the URN of a function", `version = "1.0.0"`, `function_graph_urn = "inventory"`},
		{"private_provider", `"function_graph_urn" must be specified`, `version = "1.0.0"`},
		{"private_provider", "must be an agency's name", `agency = "iam:admin"`},
		{"template", "template_body:2:", `template_body = "\noutput {"`},
		{"template", "No attribute specified"},
	} {
		resources = append(resources, fmt.Sprintf("resource \"rfs_%s\" \"n%d\" {\n  name = \"n%d\"\n  %s\n}\n",
			mistake[0], i, i, strings.Join(mistake[2:], "\n  ")))
		messages = append(messages, mistake[1])
	}
	s.Write("code/main.tf", "\noutput {")
	s.Config(strings.Join(resources, "") + privateModule(`name = "broken"`, `module_dir = abspath("code")`))
	s.Run("validate").Fails(append(messages, "main.tf:2:")...)
	s.called(0)

	known := rfs.Entry[rfs.TemplateDetails]{Ref: rfs.Ref{Name: "known"}}
	s.did(s.colleague.Templates().Create(t.Context(), known, rfs.Draft{Body: greetingTemplate("x")}))
	s.Config(privateProvider("admin", "1.0.0", strings.Replace(functionURN("v1"), "cn-north-4", "cn-east-3", 1)) + `
data "rfs_template" "version" {
  name    = "known"
  version = "V7"
}
data "rfs_private_module" "name" { name = "unknown" }
`)
	s.Run("plan").Fails(
		"the function is in cn-east-3", `has no version "V7"; its highest is V1`, "unknown does not exist",
	)
}

// Content that is unknown at plan time adds a version only if it turns out to differ.
func TestLibraryContentThatIsKnownOnlyAtApply(t *testing.T) {
	t.Parallel()
	s := newLibraryStory(t)
	for run, edition := range []string{"first", "first", "second"} {
		s.Config(lateValue("late", fmt.Sprintf("[%q, %q]", greetingTemplate(edition), policyAgainst(edition)), run) +
			libraryTemplate("late", "template_body = terraform_data.late.output[0]") +
			privateHook("WARN", "policy_body = terraform_data.late.output[1]"))
		s.Apply()
	}
	expectVersions(s, s.colleague.Templates(), "late", "V1", "V2")
	expectVersions(s, s.colleague.Hooks(), "guard", "1.0.0", "1.0.1")
}

// Until apply, such a plan cannot read links, nor tell whether a bucket will carry the .extension file.
func TestLibraryEditsWhileTheProvidersSettingsAreUnknown(t *testing.T) {
	t.Parallel()
	s := newLibraryStory(t)
	s.mock.CreateBucket("artifacts", rfsmock.Region)
	s.Use(s.mock.Service, "artifact_bucket = terraform_data.bucket.output")
	s.Write("stack/main.tf", greetingTemplate("same"))
	for run, edition := range []string{"first", "second", "second"} {
		s.Write("stack/.extension", edition)
		s.mock.PutObject("files", "main.tf", []byte(greetingTemplate(edition)))
		s.mock.PutObject("files", "main.rego", []byte(policyAgainst(edition)))
		link := func(key string) string { return s.mock.SignedLink("files", key, time.Duration(run+1)*time.Hour) }
		description := fmt.Sprintf(`description = "Run %d"`, run)
		s.Config(lateValue("bucket", `"artifacts"`, run) +
			fmt.Sprintf("resource \"rfs_template\" \"linked\" {\n  name = \"linked\"\n  template_uri = %q\n  %s\n}\n",
				link("main.tf"), description) +
			libraryTemplate("form", `template_dir = abspath("stack")`, description) +
			privateHook("WARN", fmt.Sprintf("policy_uri = %q", link("main.rego")), description))
		s.Apply()
	}
	expectVersions(s, s.colleague.Templates(), "form", "V1", "V2")
	expectVersions(s, s.colleague.Templates(), "linked", "V1", "V2")
	expectVersions(s, s.colleague.Hooks(), "guard", "1.0.0", "1.0.1")
}
