package provider_test

import (
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

func TestWhatRFSSaysCannotSteerTheTerminal(t *testing.T) {
	t.Parallel()
	const (
		said  = "网络 sold\x1b[2J out\a\u009b\u202e 100%s"
		shown = `网络 sold\x1b[2J out\a\u009b\u202e 100%s`
	)
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	m.SetRules("", failingOn(engine.OpCreate, "first", said))
	w.Config(vpcStack("network", "first"))
	w.TryApply().Fails(shown).DoesNotSay("\x1b")
	w.Run("untaint", "rfs_stack.network").Succeeds()

	if acctest.FindCLI(t).Has(acctest.Actions) {
		w.Write("action.tf", `action "rfs_continue_deployment" "network" {
  config { stack_name = "network" }
}`)
		w.TryApply("-invoke=action.rfs_continue_deployment.network").Fails(shown).DoesNotSay("\x1b")
	}

	m.SetRules("", failingOn(engine.OpPlan, "first", said))
	w.Plan().Says("Warning", shown).DoesNotSay("\x1b")
}
