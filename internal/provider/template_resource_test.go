package provider_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

func libraryTemplate(name string, arguments ...string) string {
	return fmt.Sprintf(
		"resource \"rfs_template\" \"main\" {\n  name = %q\n  %s\n}\n", name, strings.Join(arguments, "\n  "),
	)
}

func TestLibraryTemplateKeepsItsHistory(t *testing.T) {
	t.Parallel()
	s := newLibraryStory(t)
	templates, ref := s.colleague.Templates(), rfs.Ref{Name: "问候"}
	const fromFile = `template_body = file("stack/main.tf")`

	s.Write("stack/main.tf", greetingTemplate("hello"))
	s.Config(libraryTemplate("问候", fromFile, `description = "Greets"`, `version_description = "first"`))
	s.Apply()
	s.shows("rfs_template.main", "version", "V1")

	s.Write("stack/main.tf", greetingTemplate("hi"))
	s.Config(libraryTemplate("问候", fromFile, `version_description = "shorter"`))
	s.Apply().Says("1 changed, 0 destroyed")
	s.mock.ClearRequests()
	s.ExpectNoChanges()
	s.called(0, "ShowTemplateVersionContent")

	// The same content, saved on Windows and given in another way.
	s.Write("stack/main.tf", "\ufeff"+strings.TrimSpace(strings.ReplaceAll(greetingTemplate("hi"), "\n", "\r\n")))
	s.Config(libraryTemplate("问候", `template_dir = abspath("stack")`, `version_description = "only a note"`))
	s.Apply()
	s.wroteNothing()

	s.did(templates.AddVersion(t.Context(), ref, rfs.Draft{Body: greetingTemplate("yo")}))
	s.Config(libraryTemplate("问候", `template_dir = abspath("stack")`, `version_description = "restored"`) + `
data "rfs_template" "first" {
  name    = rfs_template.main.name
  version = "V1"
}
data "rfs_template" "latest" {
  name = rfs_template.main.name
  id   = rfs_template.main.id
}
data "rfs_templates" "all" { depends_on = [rfs_template.main] }
resource "rfs_stack" "first" {
  name          = "first"
  template_body = data.rfs_template.first.template_body
  template_uri  = data.rfs_template.first.template_uri
}
output "deployed" { value = rfs_stack.first.outputs.greeting }
output "history" { value = data.rfs_template.latest.versions[*].description }
output "listed" { value = [for t in data.rfs_templates.all.templates : [t.name, t.latest_version, t.description]] }
output "same" {
  value = [
    data.rfs_template.latest.template_sha256 == rfs_template.main.template_sha256,
    data.rfs_template.first.template_sha256 == rfs_stack.first.template_sha256,
  ]
}
`)
	s.Apply()
	s.outputs("map[deployed:hello history:[first shorter <nil> restored] listed:[[问候 V4 <nil>]] same:[true true]]")

	s.Run("taint", "rfs_template.main").Succeeds()
	s.Plan().Says(`The template "问候" exists already, and replacing it deletes its 4 versions, V1 to V4`)
	s.Run("untaint", "rfs_template.main").Succeeds()

	s.Config(libraryTemplate("renamed", `template_dir = abspath("stack")`))
	s.Plan().Says(`Replacing template "问候" deletes its 4 versions, V1 to V4`, "must be replaced")
	s.Destroy().Says(`Destroying template "问候" deletes its 4 versions`)
	if left, err := rfs.Collect(templates.List(t.Context())); len(left) > 0 || err != nil {
		t.Errorf("left behind: %v, %v", left, err)
	}
}

func TestLibraryTemplateWithModulesAndAConsoleForm(t *testing.T) {
	t.Parallel()
	s := newLibraryStory(t)
	s.Write("stack/main.tf", greetingTemplate("flat"))
	s.Write("stack/.extension", `{"variables": {}}`)
	s.Config(libraryTemplate("nested", `template_dir = abspath("stack")`))
	s.Apply().Says("is stored without its .extension file")

	for path, text := range nestedGreeting("nested") {
		s.Write("stack/"+path, text)
	}
	s.Run("plan").Fails("artifact_bucket")

	s.useBucket()
	s.Config(libraryTemplate("nested", `template_dir = abspath("stack")`) + `
data "rfs_template" "latest" {
  name    = rfs_template.main.name
  version = rfs_template.main.version
}
resource "rfs_stack" "main" {
  name          = "main"
  template_body = data.rfs_template.latest.template_body
  template_uri  = data.rfs_template.latest.template_uri
}
output "deployed" { value = rfs_stack.main.outputs.greeting }
`)
	s.Apply()
	s.outputs("map[deployed:nested]")
	time.Sleep(time.Second) // a signature changes with each second
	s.ExpectNoChanges()

	s.Write("stack/.extension", `{"variables": {"edited": {}}}`)
	s.Apply()
	data, err := s.colleague.Templates().Content(t.Context(), rfs.Ref{Name: "nested"}, "V3")
	s.must(err)
	if files, _ := template.ReadArchive("V3", data); !strings.Contains(files[".extension"], "edited") {
		t.Errorf("V3 holds %v", files)
	}
	if runs := s.mock.Runs(rfsmock.Deployment); len(runs) != 1 {
		t.Errorf("%d deployments, want 1", len(runs))
	}
}

func TestLibraryTemplateFromALink(t *testing.T) {
	t.Parallel()
	s := newLibraryStory(t)
	use := func(link string) { s.Config(libraryTemplate("linked", fmt.Sprintf("template_uri = %q", link))) }
	link := s.mock.PutObject("files", "main.tf", []byte(greetingTemplate("one")))
	use(link)
	s.hides(link, s.Apply())

	link = s.mock.SignedLink("files", "main.tf", 2*time.Hour)
	use(link)
	s.hides(link, s.ExpectNoChanges())

	s.mock.PutObject("files", "main.tf", []byte(greetingTemplate("two")))
	saved := s.Plan()
	s.mock.PutObject("files", "main.tf", []byte(greetingTemplate("three")))
	s.hides(link, saved.Result, s.TryApply(saved.File).Exits(1), s.Apply())
	expectVersions(s, s.colleague.Templates(), "linked", "V1", "V2")

	// A link that has expired is no change, until the library no longer holds its content.
	link = s.mock.SignedLink("files", "main.tf", -time.Minute)
	use(link)
	s.hides(link, s.ExpectNoChanges().Says("Cannot read the template_uri"))
	theirs := rfs.Draft{Body: greetingTemplate("theirs")}
	s.did(s.colleague.Templates().AddVersion(t.Context(), rfs.Ref{Name: "linked"}, theirs))
	s.hides(link, s.TryApply().Fails("template_uri cannot be read"))
	expectVersions(s, s.colleague.Templates(), "linked", "V1", "V2", "V3")

	// A replacement would delete the history, and then find that it cannot add a version.
	s.hides(link, s.TryApply("-replace=rfs_template.main").Fails("link has expired"))
	expectVersions(s, s.colleague.Templates(), "linked", "V1", "V2", "V3")
	s.Destroy()
	s.Plan().Says("1 to add") // an error here would also stop a destroy that has other resources left
}

func TestLibraryTemplateNoticesAReusedVersionAndAReusedName(t *testing.T) {
	t.Parallel()
	s := newLibraryStory(t)
	ctx, templates, ref := t.Context(), s.colleague.Templates(), rfs.Ref{Name: "shared"}
	s.did(templates.Create(ctx, rfs.Entry[rfs.TemplateDetails]{Ref: ref}, rfs.Draft{Body: greetingTemplate("theirs")}))
	s.did(templates.AddVersion(ctx, ref, rfs.Draft{Body: greetingTemplate("ours")}))
	config := libraryTemplate("shared", fmt.Sprintf("template_body = %q", greetingTemplate("ours")))
	s.Config(config)
	s.TryApply().Fails("import {", "to = rfs_template.NAME", `id = "cn-north-4/shared"`)
	s.Run("import", "rfs_template.main", "cn-north-4/shared").Succeeds()

	s.mock.Configure(func(c *rfsmock.Config) { c.Now = func() time.Time { return time.Now().Add(time.Minute) } })
	s.must(templates.DeleteVersion(ctx, ref, "V2"))
	s.did(templates.AddVersion(ctx, ref, rfs.Draft{Body: greetingTemplate("again")}))
	s.Plan().Says(`"again"`, `"ours"`, "1 to change")

	s.must(templates.Delete(ctx, ref))
	s.did(templates.Create(ctx, rfs.Entry[rfs.TemplateDetails]{Ref: ref}, rfs.Draft{Body: greetingTemplate("theirs")}))
	s.Destroy("-refresh=false")
	expectVersions(s, templates, "shared", "V1")
}

func TestLibraryTemplatesAreFoundByQuery(t *testing.T) {
	t.Parallel()
	acctest.Require(t, acctest.ListResources)
	s := newLibraryStory(t, func(c *rfsmock.Config) { c.PageSize = 1 })
	cases := map[string]string{
		"first": greetingTemplate("$${a}"), "第二": `{"output": {"b": {"value": 1}, "a": {"value": 2}}}`,
	}
	for name, body := range cases {
		entry := rfs.Entry[rfs.TemplateDetails]{Ref: rfs.Ref{Name: name}, Description: "From the console"}
		s.did(s.colleague.Templates().Create(t.Context(), entry, rfs.Draft{Body: body, Description: "note"}))
	}
	s.mock.ClearRequests()
	s.Write("find.tfquery.hcl", "list \"rfs_template\" \"all\" {\n  provider = rfs\n}\n")
	s.Run("query", "-generate-config-out=found.tf").Succeeds().Says("first", "第二")
	s.Apply().Says("2 imported, 0 added, 0 changed")
	s.wroteNothing()
}

func TestLibraryTemplateVariables(t *testing.T) {
	t.Parallel()
	s := newLibraryStory(t)
	s.Write("stack/main.tf", `
variable "zones" {
  default = ["a", "b"]
}
variable "password" {
  type      = string
  default   = "hunter2"
  sensitive = true
}
variable "cidr" {
  type        = string
  description = "网段"
  nullable    = false
  validation {
    condition     = length(var.cidr) > 0
    error_message = "Give a range."
  }
}
`)
	s.Config(`
data "rfs_template_variables" "main" { template_dir = abspath("stack") }
output "variables" {
  value = [
    for v in data.rfs_template_variables.main.variables :
    [v.name, v.description, v.default_json, v.sensitive, v.nullable]
  ]
}
output "validations" { value = flatten(data.rfs_template_variables.main.variables[*].validations) }
`)
	s.Apply()
	s.outputs(`map[validations:[map[condition:length(var.cidr) > 0 error_message:Give a range.]] ` +
		`variables:[[cidr 网段 <nil> false false] [password <nil> <nil> true true] [zones <nil> ["a","b"] false true]]]`)
	if strings.Contains(s.Read("terraform.tfstate"), "hunter2") {
		t.Error("a sensitive default is in state")
	}
}
