package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

const twoSecretsTemplate = rfsProviders + `
variable "name" {}
variable "password" {
  sensitive = true
  default   = null
}
variable "token" {
  sensitive = true
  default   = null
}

resource "huaweicloud_rds_account" "admin" {
  description = var.name
  password    = var.password
}

output "secrets" {
  value     = [var.password, var.token]
  sensitive = true
}
`

const twoSecretVariables = passwordVariable + `
variable "token" {
  type      = string
  ephemeral = true
  default   = null
}
`

const twoSecretsArgument = "vars_wo = { password = var.password, token = var.token }"

// login is the configuration of a stack of twoSecretsTemplate.
func login(name string, version int, arguments ...string) string {
	return twoSecretVariables + stackBlock("login", append(arguments, bodyArgument(twoSecretsTemplate),
		fmt.Sprintf("vars = { name = %q }", name), twoSecretsArgument, fmt.Sprint("vars_wo_version = ", version))...)
}

// revealingVars is the reading under which a held secret can be sent again.
func revealingVars(config *rfsmock.Config) { config.Readings.MaskedVars = false }

func deployedLogin(t *testing.T, args ...string) (*acctest.Mock, *acctest.Workspace) {
	t.Helper()
	acctest.Require(t, acctest.WriteOnlyArguments)
	m := acctest.StartMock(t, revealingVars)
	w := m.Workspace(factory)
	w.Config(login("admin", 1))
	w.Apply(args...)
	return m, w
}

func expectSecrets(t *testing.T, m *acctest.Mock, want string) {
	t.Helper()
	expectEncoding(t, "the password and the token", heldStack(t, m, "login").Outputs["secrets"], want)
}

func TestOnlyANewVersionChangesASecret(t *testing.T) {
	t.Parallel()
	m, w := deployedLogin(t, "-var=password=p1", "-var=token=t1")

	t.Log("other values, or none, with the same version")
	w.Config(login("second", 1))
	w.Apply("-var=password=fresh", "-var=token=fresh")
	expectSecrets(t, m, `["p1","t1"]`)
	w.Config(login("third", 1))
	w.Apply()
	expectSecrets(t, m, `["p1","t1"]`)

	t.Log("a new version with one of the two")
	w.Config(login("third", 2))
	w.Apply("-var=password=p2")
	expectSecrets(t, m, `["p2","t1"]`)

	t.Log("a name leaves vars_wo, first without a new version")
	withoutToken := strings.NewReplacer(", token = var.token", "")
	w.Config(withoutToken.Replace(login("fourth", 2)))
	w.Apply()
	expectSecrets(t, m, `["p2","t1"]`)
	w.Config(withoutToken.Replace(login("fourth", 3)))
	w.Apply()
	expectSecrets(t, m, `["p2",null]`)
	w.ExpectNoChanges()
}

func TestASecretThatRFSMasksMustBeGiven(t *testing.T) {
	t.Parallel()
	acctest.Require(t, acctest.WriteOnlyArguments)
	m := acctest.StartMock(t, func(config *rfsmock.Config) { config.Readings.MaskedVars = true })
	w := m.Workspace(factory)
	w.Config(login("admin", 1))
	w.Apply("-var=password=p1", "-var=token=t1")

	w.Config(login("second", 2))
	w.TryApply("-var=password=p2").Fails(`"token"`, "would drop it")
	w.Config(login("second", 1))
	w.Apply("-var=password=p1", "-var=token=t1").Says("sent as given")
	expectSecrets(t, m, `["p1","t1"]`)
}

func TestASecretThatWasNullIsDeployedOnceItIsGiven(t *testing.T) {
	t.Parallel()
	m, w := deployedLogin(t, "-var=token=t1")
	w.ExpectNoChanges()

	w.Apply("-var=password=p1", "-var=token=fresh")
	expectSecrets(t, m, `["p1","t1"]`)
	w.ExpectNoChanges("-var=password=fresh")
}

func TestDriftIsCheckedWithTheHeldSecretOrNotAtAll(t *testing.T) {
	t.Parallel()
	m, w := deployedLogin(t, "-var=password=p1")
	w.Config(login("admin", 1, "detect_drift = true"))
	m.SetRules("login", engine.Rules{
		Drift: []engine.Drift{{Set: map[string]any{"description": "edited in the console"}}},
	})
	w.Apply().Says("changed outside RFS")
	expectSecrets(t, m, `["p1",null]`)
	w.ExpectNoChanges()

	w.Use(m.As(m.AddCredential(rfsmock.Credential{Rights: rfsmock.ReadOnly})))
	w.Run("plan").Fails("cannot be checked for drift")
}

func TestAnExecutionPlanMadeWithoutTheSecretKeepsTheHeldOne(t *testing.T) {
	t.Parallel()
	acctest.Require(t, acctest.WriteOnlyArguments)
	m := acctest.StartMock(t, revealingVars)
	w := m.Workspace(factory)
	w.Write("shop.hcl", twoSecretsTemplate)
	release := func(name string, args ...string) {
		w.Config(twoSecretVariables +
			reviewedShop(fmt.Sprintf("vars = { name = %q }", name), twoSecretsArgument, "vars_wo_version = 1"))
		w.Apply(args...)
		w.Apply(approval(w))
	}
	release("first", "-var=password=p1")
	release("second")
	expectDeployments(t, m, map[string]int{"shop": 2})
	expectEncoding(t, "the secrets", shopStack(t, m).Outputs["secrets"], `["p1",null]`)
}

func TestAFailedExecutionPlanDoesNotLetASecretChange(t *testing.T) {
	t.Parallel()
	acctest.Require(t, acctest.WriteOnlyArguments)
	m := acctest.StartMock(t, revealingVars)
	w := m.Workspace(factory)
	plan := func(template, password string) *acctest.Result {
		w.Write("shop.hcl", twoSecretsTemplate+template)
		return w.TryApply("-var=password=" + password)
	}
	w.Config(twoSecretVariables + reviewedShop(`vars = { name = "admin" }`, twoSecretsArgument, "vars_wo_version = 1"))
	plan("", "p1").Succeeds()
	w.Apply(approval(w))
	plan(`output "size" { value = tonumber("large") }`, "fresh").Fails("could not plan")
	plan("resource \"terraform_data\" \"size\" {\n input = 1\n}", "fresher").Succeeds()
	w.Apply(approval(w))
	expectEncoding(t, "the secrets", shopStack(t, m).Outputs["secrets"], `["p1",null]`)

	t.Log("with no record of the last plan, another value is announced")
	mustSucceed(t, m.Colleague().DeletePlan("shop", "release"))
	plan("", "freshest").Succeeds().Says("sent as given", `"password"`)
}

func TestARunThatForgetsASecretIsStopped(t *testing.T) {
	t.Parallel()
	m, w := deployedLogin(t, "-var=password=p1")
	w.Run("plan", "-replace=rfs_stack.login").Fails("a new stack cannot take over", `"password"`)
	w.Config(login("admin", 2))
	w.Run("plan").Fails("vars_wo_version has changed, but this run gives no secret")

	w.Config(twoSecretVariables +
		stackBlock("login", bodyArgument(strings.ReplaceAll(loginTemplate, "password\" {", "renamed\" {")+
			`variable "password" { default = "" }`), `vars = { name = "admin", password = "" }`,
			"vars_wo = { renamed = var.password }", "vars_wo_version = 1"))
	w.Run("plan").Fails(`"renamed" is new and has no default`)
	expectSecrets(t, m, `["p1",null]`)
}
