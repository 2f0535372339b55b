package provider_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

func previewBlock(label string, arguments ...string) string {
	return fmt.Sprintf("data \"rfs_preview\" %q {\n  %s\n}\n", label, strings.Join(arguments, "\n  "))
}

const onShop = `stack_name = "shop"`

func driftOf(resourceType string, set map[string]any) engine.Drift {
	return engine.Drift{Selector: engine.Selector{Type: resourceType}, Set: set, Vanished: set == nil}
}

// backdate runs a step with the mock's clock set back.
func backdate(m *acctest.Mock, by time.Duration, step func()) {
	m.Configure(func(config *rfsmock.Config) { config.Now = func() time.Time { return time.Now().Add(-by) } })
	defer m.Configure(func(config *rfsmock.Config) { config.Now = time.Now })
	step()
}

// killPlan kills a plan once RFS has made its execution plan.
func killPlan(m *acctest.Mock, w *acctest.Workspace) {
	started := make(chan *acctest.Command, 1)
	m.Inject(rfsmock.Fault{Operation: "GetExecutionPlan", Callback: func() { (<-started).Kill() }})
	command := w.Start("plan", "-lock=false")
	started <- command
	command.Wait()
}

func TestACheckBlockReportsDriftAndNeverPassesUnseen(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	mustSucceed(t, m.Colleague().CreateStack("network", rfsmock.Settings{}))
	w := m.Workspace(factory)
	check, _, _ := strings.Cut(readExample(t, "data-sources/rfs_preview").files["data-source.tf"], "# Have RFS")
	w.Config(check)
	w.Plan().Says("has never been deployed")

	mustSucceed(t, m.Colleague().Deploy("network", rfsmock.Content{Template: shopTemplate}))
	w.Plan().DoesNotSay("Warning")

	m.SetRules("network", engine.Rules{Drift: []engine.Drift{
		driftOf("huaweicloud_networking_secgroup", map[string]any{"description": "by hand"}),
		driftOf("huaweicloud_rds_instance", nil),
	}})
	w.Plan().Says("Changed outside RFS: huaweicloud_networking_secgroup.db, " + shopDatabase + ".")

	w.Use(m.As(m.AddCredential(rfsmock.Credential{Rights: rfsmock.DeployByPlan})))
	w.Plan().Says("Cannot read the preview", "you may not delete execution plans")
	expectEncoding(t, "the plans that are left", len(heldStack(t, m, "network").Plans), "0")
	expectDeployments(t, m, map[string]int{"network": 1})
}

func TestAPreviewKeepsSensitiveVariablesOutOfState(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, func(config *rfsmock.Config) {
		config.Readings.SensitiveAttributesInClear, config.Readings.MaskedVars = true, false
	})
	const app = rfsProviders + `
variable "name" { default = "first" }
variable "password" { sensitive = true }
variable "token" {
  sensitive = true
  default   = "pl4nted-default"
}
resource "huaweicloud_compute_instance" "app" {
  name        = var.name
  description = "${upper(var.password)} ${var.token}"
}`
	mustSucceed(t, m.Colleague().Deploy("shop", rfsmock.Content{Template: app, VarsBody: `password = "pl4nted-held"`}))
	m.SetRules("shop", engine.Rules{Drift: []engine.Drift{
		driftOf("huaweicloud_compute_instance", map[string]any{"name": "by hand", "description": "pl4nted-by-hand"}),
	}})
	w := m.Workspace(factory)
	w.Config(previewBlock("drift", onShop) +
		previewBlock("held", onShop, bodyArgument(app), `vars = { name = "second" }`) +
		previewBlock("given", onShop, bodyArgument(app), `vars_body = "password = \"pl4nted-new\""`) +
		previewBlock("new", bodyArgument(app), `vars = { password = sensitive("pl4nted-new") }`))
	result := w.Apply()

	kept := result.Output + result.Log + w.Read("terraform.tfstate")
	if strings.Contains(strings.ToLower(kept), "pl4nted") {
		t.Errorf("a secret is kept:\n%s", w.Read("terraform.tfstate"))
	}
	const update = `[{"action":"update","address":"huaweicloud_compute_instance.app",` +
		`"after":{"description":"(sensitive value)","name":%q},"attributes":["description","name"],` +
		`"before":{"description":"(sensitive value)","name":%q}}]`
	state := w.State()
	drift, held := state["data.rfs_preview.drift"].Attributes, state["data.rfs_preview.held"].Attributes
	expectEncoding(t, "drift", drift["drift"], fmt.Sprintf(update, "by hand", "first"))
	expectEncoding(t, "changes", held["changes"], fmt.Sprintf(update, "second", "by hand"))
	expectDeployments(t, m, map[string]int{"shop": 1})

	m.Configure(func(config *rfsmock.Config) { config.Readings.MaskedVars = true })
	w.Config(previewBlock("drift", onShop) + previewBlock("held", onShop, bodyArgument(app)))
	result = w.Run("plan").Fails(`RFS does not reveal the variable "password"`)
	expectEncoding(t, "the errors", strings.Count(result.Output, "Cannot read the preview"), "2")
}

func TestAPreviewLeavesSavedPlansAloneAndClearsUpAfterAKill(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	w.Config(shop(`vars = { zone = "b" }`))
	saved := w.Plan()
	w.Plan()
	reader := m.Workspace(factory)
	reader.Config(previewBlock("shop", onShop))
	killPlan(m, reader)
	w.Plan()
	plans := func() (ids []string) {
		for _, plan := range shopStack(t, m).Plans {
			ids = append(ids, plan.ID)
		}
		return ids
	}
	before := plans()
	expectEncoding(t, "three previews and their receipt", len(before), "4")

	backdate(m, 11*time.Minute, func() { killPlan(m, reader) })
	expectEncoding(t, "the plans that the kill has left", len(plans())-len(before), "1")

	t.Log("someone's tidying takes the preview away before it is read")
	m.Inject(rfsmock.Fault{Operation: "GetExecutionPlan", Callback: func() {
		_ = m.Colleague().DeletePlan("shop", shopStack(t, m).Plans[0].Name)
	}})
	reader.Plan()
	if after := plans(); fmt.Sprint(after) != fmt.Sprint(before) {
		t.Fatalf("the plans were %v, and are %v", before, after)
	}
	w.Apply(saved.File)
	expectDeleted(t, m, shopDatabase)
}

func TestATemplateIsValidatedAndPricedOnAScratchStack(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	w.Config(previewBlock("new", bodyArgument(shopTemplate), `agencies = { huaweicloud = "deployer" }`) + `
output "found" {
  value = {
    zone   = nonsensitive(data.rfs_preview.new.changes[1].after.availability_zone)
    added  = data.rfs_preview.new.changes[*].address
    priced = anytrue([for price in data.rfs_preview.new.prices : price.sale_price > 0 if price.sale_price != null])
  }
}`)
	w.Apply().DoesNotSay("Warning")
	expectEncoding(t, "the preview", w.Outputs()["found"],
		`{"added":["huaweicloud_networking_secgroup.db","huaweicloud_rds_instance.main"],"priced":true,"zone":"a"}`)

	t.Log("an agency that does not work")
	repair := m.BreakAgency("deployer")
	w.Run("plan").Fails("RFS could not plan the template")
	repair()
	expectDeployments(t, m, map[string]int{})

	const unknownCount = rfsProviders + `resource "huaweicloud_vpc" "a" { count = length(uuid()) }`
	w.Config(previewBlock("new", bodyArgument(unknownCount)))
	w.Run("plan").Fails("RFS could not plan the template", "count")
	expectDeployments(t, m, map[string]int{})
	expectCalls(t, m, map[string]int{"DeployStack": 0, "ApplyExecutionPlan": 0})

	w.Config(previewBlock("none") + previewBlock("both", onShop, "agencies = {}"))
	w.Run("validate").Fails("At least one attribute out of", `"stack_name" cannot be specified when "agencies"`)
}

func TestALaterRunClearsOnlyTheScratchStacksThatWereAbandoned(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	w.Config(previewBlock("new", bodyArgument(shopTemplate)))
	killPlan(m, w)
	young, colleague := m.Stacks()[0], m.Colleague()
	backdate(m, 26*time.Minute, func() {
		for _, name := range []string{young.Name + "-old", young.Name + "-deployed", "copy"} {
			mustSucceed(t, colleague.CreateStack(name, young.Settings))
		}
		mustSucceed(t, colleague.CreateStack("tf-scratch-mine", rfsmock.Settings{}))
		mustSucceed(t, colleague.CreateStack(young.Name+"-late", young.Settings))
	})
	mustSucceed(t, colleague.Deploy(young.Name+"-deployed", vpcContent("a")))

	t.Log("one of them is deployed just after it has been listed")
	m.Inject(rfsmock.Fault{Operation: "GetStackMetadata", Stack: young.Name + "-late", Callback: func() {
		_ = colleague.Deploy(young.Name+"-late", vpcContent("a"))
	}})
	w.Plan()
	expectDeployments(t, m, map[string]int{
		young.Name: 0, young.Name + "-deployed": 1, young.Name + "-late": 1, "copy": 0, "tf-scratch-mine": 0,
	})
}
