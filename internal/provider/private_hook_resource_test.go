package provider_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

func privateHook(mode string, arguments ...string) string {
	return fmt.Sprintf(`
resource "rfs_private_hook" "main" {
  name          = "guard"
  configuration = { target_stacks = "ALL", failure_mode = %q }
  %s
}
`, mode, strings.Join(arguments, "\n  "))
}

func policyBodyAgainst(word string) string {
	return fmt.Sprintf("policy_body = %q", policyAgainst(word))
}

func TestPrivateHookActivatesEachNewPolicy(t *testing.T) {
	t.Parallel()
	s := newLibraryStory(t)
	hooks, ref := s.colleague.Hooks(), rfs.Ref{Name: "guard"}
	s.Config(privateHook("WARN", policyBodyAgainst("one")))
	s.Apply()

	// The version is added, but activating it fails. The next apply adds no second one.
	s.mock.Inject(rfsmock.Fault{
		Operation: "UpdatePrivateHookMetadata", Kind: rfsmock.Refused, Status: 403, Code: "RF.10012507",
	})
	s.Config(privateHook("FAIL", policyBodyAgainst("two")))
	s.TryApply().Fails("RF.10012507")
	s.shows("rfs_private_hook.main", "version", "1.0.0", "policy_body", policyAgainst("one"))
	s.Apply()
	s.shows("rfs_private_hook.main", "version", "1.0.1")

	s.mock.ClearRequests()
	savedOnWindows := "\ufeff" + strings.ReplaceAll(policyAgainst("two"), "\n", "\r\n")
	s.Config(privateHook("FAIL", fmt.Sprintf("policy_body = %q", savedOnWindows)))
	s.Apply()
	s.wroteNothing()

	s.Config(privateHook("FAIL", policyBodyAgainst("three"), `version = "1.0.0"`))
	s.Run("plan").Fails("1.0.0 exists already with other content")
	s.Config(privateHook("FAIL", policyBodyAgainst("one"), `version = "1.0.0"`))
	s.Apply()
	expectVersions(s, hooks, "guard", "1.0.0", "1.0.1")

	// Someone activates a policy of their own, and switches the hook off.
	s.did(hooks.AddVersion(t.Context(), ref, rfs.Draft{Number: "1.10.0", Body: policyAgainst("theirs")}))
	s.must(s.colleague.ConfigureHook(t.Context(), ref, rfs.HookDetails{DefaultVersion: "1.10.0"}))
	s.Config(privateHook("FAIL", policyBodyAgainst("one")) + `
data "rfs_private_hook" "active" { name = rfs_private_hook.main.name }
data "rfs_private_hook" "old" {
  name    = rfs_private_hook.main.name
  version = "1.0.1"
}
data "rfs_private_hooks" "all" { depends_on = [rfs_private_hook.main] }
output "versions" { value = data.rfs_private_hook.active.versions[*].version }
output "listed" { value = [for h in data.rfs_private_hooks.all.hooks : [h.name, h.active_version, h.configuration]] }
`)
	s.Apply().Says("不允许 theirs", `"NONE" -> "ALL"`)
	s.outputs(
		"map[listed:[[guard 1.10.1 map[failure_mode:FAIL target_stacks:ALL]]] versions:[1.0.0 1.0.1 1.10.0 1.10.1]]",
	)
	s.shows("data.rfs_private_hook.active", "version", "1.10.1", "policy_body", policyAgainst("one"))
	s.shows("data.rfs_private_hook.old", "active_version", "1.10.1", "policy_body", policyAgainst("two"))
	s.ExpectNoChanges()
}

func TestPrivateHookRefusalReachesTheStacksUser(t *testing.T) {
	t.Parallel()
	s := newLibraryStory(t)
	policy := template.Archive{"main.rego": policyAgainst("rude"), "lib.rego": "package lib\n"}
	link := s.mock.PutObject("files", "policy.zip", s.zip(policy))
	config := func(mode, greeting string) string {
		return privateHook(mode, fmt.Sprintf("policy_uri = %q", link)) + fmt.Sprintf(`
resource "rfs_stack" "main" {
  name          = "main"
  template_body = %q
  depends_on    = [rfs_private_hook.main]
}
`, greetingTemplate(greeting))
	}
	s.Config(config("FAIL", "rude"))
	s.hides(link, s.TryApply().Fails("Private hook guard: 不允许 rude"))

	s.Run("untaint", "rfs_stack.main").Succeeds()
	s.Config(config("WARN", "rude"))
	s.hides(link, s.Apply())
	s.shows("rfs_stack.main", "status", "DEPLOYMENT_COMPLETE")
	expectVersions(s, s.colleague.Hooks(), "guard", "1.0.0")

	policy = template.Archive{"main.rego": "package main\nhook_result := {\"is_passed\": false}\n"}
	s.mock.PutObject("files", "policy.zip", s.zip(policy))
	s.hides(link, s.Run("plan").Fails("hook_result must be in package policy, not main"))
}

func TestPrivateHookWithAFreshLinkAndANumberThatIsKnownOnlyAtApply(t *testing.T) {
	t.Parallel()
	s := newLibraryStory(t)
	s.mock.PutObject("files", "main.rego", []byte(policyAgainst("one")))
	for run, number := range []string{"1.0.0", "1.0.0", "2.0.0"} {
		link := s.mock.SignedLink("files", "main.rego", time.Duration(run+1)*time.Hour)
		s.Config(lateValue("late", hclQuoted(number), run) +
			privateHook("WARN", fmt.Sprintf("policy_uri = %q", link), "version = terraform_data.late.output"))
		s.Apply()
		if run == 2 {
			sent := s.mock.Requests("CreatePrivateHookVersion")
			expires := regexp.MustCompile(`Expires=\d+`).FindString(link)
			if len(sent) != 1 || !strings.Contains(string(sent[0].Body), expires) {
				t.Errorf("RFS was not sent the link with %s: %v", expires, sent)
			}
		}
	}
	expectVersions(s, s.colleague.Hooks(), "guard", "1.0.0", "2.0.0")
}

func TestPrivateHookReportsADescriptionThatStays(t *testing.T) {
	t.Parallel()
	s := newLibraryStory(t, func(c *rfsmock.Config) { c.Readings.DescriptionsStick = true })
	s.Config(privateHook("FAIL", policyBodyAgainst("one"), `description = "Guards"`))
	s.Apply()

	s.Config(privateHook("FAIL", policyBodyAgainst("two")))
	s.TryApply().Fails(`RFS did not remove the description "Guards"`)
	s.shows("rfs_private_hook.main", "description", "Guards", "version", "1.0.1")

	s.mock.Configure(func(c *rfsmock.Config) { c.Readings.DescriptionsStick = false })
	s.Apply()
	s.shows("rfs_private_hook.main", "description", "<nil>", "version", "1.0.1")
}
