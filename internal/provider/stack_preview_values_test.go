package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

func TestPreviewValuesShowAllButWhatComesFromASensitiveVariable(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, func(config *rfsmock.Config) { config.Readings.SensitiveAttributesInClear = true })
	w := m.Workspace(factory)
	w.Use(m.Service, "preview_values = true")
	deploy := func(script, note, password string) *acctest.Result {
		w.Write("shop.hcl", shopTemplate+fmt.Sprintf(`
variable "password" { sensitive = true }
resource "huaweicloud_compute_instance" "app" {
  name        = var.note
  description = %s
}`, script))
		w.Config(shop(fmt.Sprintf("vars = { note = %q, password = sensitive(%q) }", note, password)))
		return w.Apply()
	}
	expectNoSecret := func(result *acctest.Result) {
		t.Helper()
		shown := result.Output + fmt.Sprint(w.State()["rfs_stack.shop"].Attributes["changes"])
		if strings.Contains(shown, "PL4NTED") {
			t.Errorf("a secret shows:\n%s", shown)
		}
	}
	const derived = `"echo ${upper(var.password)}"`
	deploy(derived, "first", "pl4nted-1")

	expectNoSecret(deploy(derived, "second", "pl4nted-2").Says(`name = "first" -> "second"`, `+ "name" = "second"`,
		"description = (sensitive value) -> (sensitive value)"))

	t.Log("only the old template has used the secret")
	expectNoSecret(deploy(`"plain"`, "second", "pl4nted-2").Says(`description = (sensitive value) -> "plain"`))
}

func TestAnUpdateSaysWhatItsAdditionsCost(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	w.Write("shop.hcl", reportsTemplate+`resource "huaweicloud_identity_role" "reader" {}`)
	w.Plan().Says(
		"RFS prices what is added at", "CNY per hour", "RFS has no price for huaweicloud_identity_role.reader",
	)

	m.Inject(rfsmock.Fault{
		Operation: "EstimateExecutionPlanPrice", Kind: rfsmock.Refused, Status: 400, Code: "RF.10011001",
	})
	w.Apply().Says("What is added could not be priced")
}
