package provider_test

import (
	"encoding/base64"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

func TestARenamedResourceGetsAdviceOnMovedBlocks(t *testing.T) {
	t.Parallel()
	_, w := deployedShop(t)
	const late = `data "rfs_stacks" "all" {}` + "\n"
	w.Config(late +
		strings.Replace(shop("depends_on = [data.rfs_stacks.all]"), `"rfs_stack" "shop"`, `"rfs_stack" "store"`, 1))
	w.Plan().Says("add a moved block", `stack "shop" deletes 2 resources`).DoesNotSay("taint")
}

func TestAMissingOutputIsExplained(t *testing.T) {
	t.Parallel()
	w := acctest.StartMock(t).Workspace(factory)
	const use = `output "used" { value = rfs_stack.it.outputs.login }`
	w.Config(stackBlock("it", bodyArgument(loginTemplate), `vars = { name = "admin", password = "secret" }`) + use)
	w.Run("plan").Fails("RFS does not reveal sensitive outputs", "lack login")
	w.Config(stackBlock("it") + use)
	w.Run("plan").Fails("never deployed has no outputs")
}

func TestCreateBeforeDestroyIsNamedAsTheCauseOfATakenName(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying)
	w := m.Workspace(factory)
	m.SetRules("", failingOn(engine.OpCreate, "first", "out of addresses"))
	w.Config(vpcStack("network", "first") + `
resource "terraform_data" "dependent" {
  input = rfs_stack.network.id
  lifecycle { create_before_destroy = true }
}`)
	w.TryApply().Fails("out of addresses")
	w.TryApply().Fails("create_before_destroy")
}

func TestImportingAStackWithModulesSaysHowToExportIt(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	mustSucceed(t, m.Colleague().Deploy("nested", rfsmock.Content{
		Files:    map[string][]byte{"main.tf": []byte(moduleCaller), "modules/vpc/main.tf": []byte(vpcTemplate)},
		VarsBody: `name = "first"`,
	}))
	w := m.Workspace(factory)
	w.Config(stackBlock("nested") + importStack("nested", "nested"))
	w.Apply().Says(`The template of stack "nested" was not imported`, "local modules", guideTitle(t, "migration"))
	w.ExpectNoChanges().DoesNotSay("was not imported")
}

func TestEachErrorOfADeploymentIsPrintedOnce(t *testing.T) {
	t.Parallel()
	w := acctest.StartMock(t).Workspace(factory)
	w.Config(stackBlock("broken", bodyArgument(`
output "a" { value = tonumber("first mistake") }
output "b" { value = tonumber("second mistake") }
`)))
	output := strings.Join(strings.Fields(w.TryApply().Fails("The deployment failed").Output), " ")
	for _, cause := range []string{`cannot convert "first mistake"`, `cannot convert "second mistake"`} {
		if count := strings.Count(output, cause); count != 1 {
			t.Errorf("%s is printed %d times:\n%s", cause, count, output)
		}
	}
}

func TestAFailureIsGivenAsTheReasonForDeployingAgain(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	m.SetRules("shop", failingOn(engine.OpRead, "db", "the service is down"))
	mustFail(t, m.Colleague().Deploy("shop", rfsmock.Content{Template: shopTemplate}))
	m.SetRules("shop", engine.Rules{})
	w.Plan().Says("because its last deployment has failed").DoesNotSay("only outputs")
}

func TestADamagedRecordIsAnErrorAndNoTaint(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	state := w.Read("terraform.tfstate")
	encode := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	damaged := fmt.Sprintf(`{"record":%q}`, encode(`{"revision":[]}`))
	tooNew := fmt.Sprintf(`{"record":%q,"record_version":%q}`, encode("{}"), encode("99"))
	field := regexp.MustCompile(`"private": ?"[^"]*"`)
	for private, says := range map[string]string{
		damaged: "private record in state is damaged",
		tooNew:  "A later release of the provider",
	} {
		w.Write("terraform.tfstate", field.ReplaceAllString(state, fmt.Sprintf(`"private": %q`, encode(private))))
		w.Run("plan").Fails(says).DoesNotSay("taint")
		w.TryApply("-destroy", "-refresh=false").Fails(says)
	}
	expectDeleted(t, m)
}

func TestADataSourceWaitsForABusyStackOnlyUntilItsTimeout(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying)
	defer m.Hold("network")()
	mustSucceed(t, m.Colleague().StartDeploy("network", vpcContent("first")))
	awaitDeployment(t, m, "network")
	w := m.Workspace(factory)
	w.Config(`
data "rfs_stack" "network" {
  name = "network"
  timeouts { read = "1s" }
}`)
	w.Run("plan").Fails("timeouts")
}
