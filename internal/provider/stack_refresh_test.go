package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

// expectQuietRefresh checks that a plan is empty and reads each stack once at most,
// and that a refresh leaves state as it is.
func expectQuietRefresh(t *testing.T, m *acctest.Mock, w *acctest.Workspace, stacks int) {
	t.Helper()
	m.ClearRequests()
	w.ExpectNoChanges()
	calls := map[string]int{}
	for _, request := range m.Requests() {
		if strings.HasPrefix(request.URL.Path, "/v1/") {
			calls[request.Operation]++
		}
	}
	// A page may hold only stacks that have already been read, so pages can come on top of the reads.
	limits := map[string]int{"GetStackMetadata": stacks, "ListStacks": stacks / 3}
	for operation, count := range calls {
		if count > limits[operation] {
			t.Errorf("a plan of %d stacks called %v", stacks, calls)
		}
	}
	if len(calls) == 0 {
		t.Errorf("a plan of %d stacks called nothing", stacks)
	}
	w.ExpectQuietRefresh()
}

func TestStackChangesMadeElsewhere(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying)
	w := m.Workspace(factory)
	colleague := m.Colleague()
	deploy := func(content rfsmock.Content) func(string) error {
		return func(name string) error { return colleague.Deploy(name, content) }
	}
	stories := []struct {
		name        string
		change      func(name string) error
		action      string
		deployments int // once the plan has been applied
	}{
		{"untouched", func(string) error { return nil }, "", 1},
		{
			"template",
			deploy(rfsmock.Content{Template: vpcTemplate + "# edited in the console\n", VarsBody: `name = "first"`}),
			"update", 3,
		},
		{"changed_variable", deploy(vpcContent("theirs")), "update", 3},
		{
			"added_variable",
			deploy(rfsmock.Content{Template: vpcTemplate, Vars: map[string]string{"name": "first", "mtu": "9000"}}),
			"update", 3,
		},
		{"reformatted", deploy(rfsmock.Content{
			Template: strings.TrimSpace(strings.ReplaceAll(vpcTemplate, "\n", "\r\n")),
			Vars:     map[string]string{"name": "first", "mtu": "1500"}, // as the console sends a default
		}), "", 2},
		{"settings", func(name string) error {
			return colleague.UpdateSettings(name, func(settings *rfsmock.Settings) {
				*settings = rfsmock.Settings{
					Description:        "theirs",
					DeletionProtection: true,
					Agencies:           map[string]string{"huaweicloud": "theirs"},
				}
			})
		}, "update", 1},
		{"failed", func(name string) error {
			m.SetRules(name, failingOn(engine.OpRead, "first", "the VPC service is down"))
			defer m.SetRules(name, engine.Rules{})
			if colleague.Deploy(name, vpcContent("first")) == nil {
				return fmt.Errorf("the deployment of %s should have failed", name)
			}
			return nil
		}, "update", 3},
	}
	w.Config(stackBlock("body", bodyArgument(vpcTemplate), `vars_body = "# ours\nmtu = 9000\nname = \"first\""`))
	for _, story := range stories {
		w.Write(story.name+".tf", vpcStack(story.name, "first"))
	}
	w.Apply()
	expectQuietRefresh(t, m, w, len(stories)+1)

	mustSucceed(t, colleague.Deploy("body", vpcContent("first")))
	for _, story := range stories {
		mustSucceed(t, story.change(story.name))
	}
	plan := w.Plan()
	plan.Says(
		"- # edited in the console", `"theirs" -> "first"`, `- mtu = "9000"`,
		"enable_deletion_protection = true -> false",
	)
	actions, deployments := plannedActions(plan), map[string]int{"body": 3}
	for _, story := range stories {
		if actions[story.name] != story.action {
			t.Errorf("%s: planned %q, want %q", story.name, actions[story.name], story.action)
		}
		deployments[story.name] = story.deployments
	}
	w.Apply(plan.File)
	expectDeployments(t, m, deployments)
	settings := heldStack(t, m, "settings").Settings
	if settings.Description != "" || settings.DeletionProtection || len(settings.Agencies) > 0 {
		t.Errorf("the settings were left as %+v", settings)
	}
	expectQuietRefresh(t, m, w, len(stories)+1)
}

func TestStackCanIgnoreAnotherTemplateDeployedElsewhere(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t, `vars = { zone = "b" }`, "lifecycle { ignore_changes = [template_body, vars] }")
	mustSucceed(t, m.Colleague().Deploy("shop", vpcContent("theirs")))
	w.ExpectNoChanges()
}

func TestStackIsGoneOnlyWhenRFSSaysSo(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying, func(config *rfsmock.Config) { config.PageSize = 1 })
	w := m.Workspace(factory)
	w.Config(vpcStack("network", "first"))
	w.Apply()
	// Newer stacks push ours off the first page of the list.
	mustSucceed(t, m.Colleague().CreateStack("newer", rfsmock.Settings{}))
	m.Inject(rfsmock.Fault{Operation: "GetStackMetadata", Kind: rfsmock.InternalError})
	m.Inject(rfsmock.Fault{Operation: "GetStackMetadata", Kind: rfsmock.Throttled, Count: 2})
	w.ExpectNoChanges()
	m.Inject(rfsmock.Fault{Operation: "GetStackMetadata", Kind: rfsmock.GatewayNotFound, Count: rfsmock.Always})
	w.TryApply().Fails(`Cannot read stack "network"`, "APIGW.0101")
	m.ClearFaults()

	const otherAccount = "ffffffffffffffffffffffffffffffff"
	w.Use(m.As(m.AddCredential(rfsmock.Credential{DomainID: otherAccount})))
	w.TryApply().Fails("credentials are for project " + rfsmock.ProjectID(otherAccount, rfsmock.Region))
	w.TryApply("-destroy", "-refresh=false").Fails("credentials are for project")
	if !strings.Contains(w.Read("terraform.tfstate"), heldStack(t, m, "network").ID) {
		t.Fatal("the stack has left state")
	}

	// Another stack of the same name is not ours, and is left alone.
	w.Use(m.Service)
	mustSucceed(t, m.Colleague().Delete("network"))
	mustSucceed(t, m.Colleague().CreateStack("network", rfsmock.Settings{}))
	w.Destroy().Says("0 destroyed")
	expectDeployments(t, m, map[string]int{"network": 0, "newer": 0})
}

func TestStackThatIsBusy(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying)
	w := m.Workspace(factory)
	w.Config(vpcStack("network", "first") + networkNameOutput)
	w.Apply()

	release := m.Hold("network", rfsmock.Deployment)
	mustSucceed(t, m.Colleague().StartDeploy("network", vpcContent("theirs")))
	awaitDeployment(t, m, "network")
	w.Plan().Says(`stack "network" is busy`, "1 to change")

	m.ClearRequests()
	w.Config(vpcStack("network", "second", `description = "ours"`) + networkNameOutput)
	apply := w.Start("apply", "-auto-approve")
	reader := m.Workspace(factory)
	reader.Config(`
data "rfs_stack" "network" { name = "network" }
output "settled" {
  value = data.rfs_stack.network.status == "DEPLOYMENT_COMPLETE" && data.rfs_stack.network.outputs.name != "first"
}`)
	read := reader.Start("apply", "-auto-approve")
	awaitCondition(t, "both wait", func() bool { return len(m.Requests("GetStackMetadata", "ListStacks")) > 8 })
	release()
	read.Wait().Succeeds().Says("settled = true")
	apply.Wait().Succeeds().Says(`name = "second"`)
	expectDeployments(t, m, map[string]int{"network": 3})
}

func TestStackInAnotherRegion(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying)
	w := m.Workspace(factory)
	w.Config(vpcStack("home", "first") + vpcStack("away", "first", `region = "ap-southeast-3"`) + `
data "rfs_stacks" "away" {
  region     = "ap-southeast-3"
  depends_on = [rfs_stack.home, rfs_stack.away]
}
output "away" { value = [rfs_stack.away.project_id, data.rfs_stacks.away.stacks[*].name] }`)
	w.Apply()
	expectEncoding(t, "the stack that is away", w.Outputs()["away"],
		fmt.Sprintf(`[%q,["away"]]`, rfsmock.ProjectID(rfsmock.DomainID, "ap-southeast-3")))

	// A stack stays where it is when the provider's default changes, and moves when its own region does.
	w.Use(m.With("region", `"cn-east-3"`))
	w.Config(vpcStack("home", "first") + vpcStack("away", "first", `region = "cn-east-3"`))
	w.Apply().Says("1 added, 0 changed, 1 destroyed", `stack "home"`, `region = "cn-north-4"`)
	regions := map[string]string{}
	for _, stack := range m.Stacks() {
		regions[stack.Region] = stack.Name
	}
	expectEncoding(t, "stacks by region", regions, `{"cn-east-3":"away","cn-north-4":"home"}`)
}

func TestStackUnderProviderSettingsThatAreNotKnownYet(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying)
	w := m.Workspace(factory)
	w.Use(m.With("access_key", "terraform_data.keys.output"))
	config := func(vpcName string) string {
		return vpcStack("network", vpcName) + vpcStack("steady", "first") + fmt.Sprintf(`
resource "terraform_data" "keys" {
  input            = %q
  triggers_replace = %q
}
output "name" { value = rfs_stack.network.outputs.name }`, rfsmock.AccessKey, vpcName)
	}
	w.Config(config("first"))
	w.Apply()
	w.Config(config("second"))
	w.Apply().Says("not known until apply", `name = "second"`)
	expectDeployments(t, m, map[string]int{"network": 2, "steady": 1})
}

func TestNotFoundFromAnyOtherCallDoesNotMeanThatTheStackIsGone(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	notFound := func(operation string) {
		m.ClearFaults()
		m.Inject(rfsmock.Fault{
			Operation: operation, Kind: rfsmock.Refused, Status: 404, Code: "RF.10013001", Count: rfsmock.Always,
		})
	}
	notFound("ListStackResources")
	w.TryApply("-destroy").Fails("it is not known what that would destroy")

	mustSucceed(t, m.Colleague().Deploy("shop", rfsmock.Content{Template: shopTemplate, VarsBody: `note = "theirs"`}))
	notFound("ListStackOutputs")
	w.TryApply().Fails(`Cannot read stack "shop"`)

	m.ClearFaults()
	m.SetRules("shop", failingOn(engine.OpDelete, "db", "the group is in use"))
	w.Apply("-refresh-only")
	notFound("ListStackEvents")
	w.TryApply("-destroy").Fails()
	if _, kept := w.State()["rfs_stack.shop"]; !kept {
		t.Error("the stack has left state")
	}
}
