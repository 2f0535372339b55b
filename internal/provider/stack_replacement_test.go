package provider_test

import (
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

func TestAForcedReplacementUnderCreateBeforeDestroyLeavesStateAsItWas(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t, "lifecycle { create_before_destroy = true }")
	w.TryApply("-replace=rfs_stack.shop").Fails("the cause is create_before_destroy").DoesNotSay(blamesProvider)
	w.ExpectNoChanges()
	expectDeleted(t, m)
}

func TestARenameToANameThatIsTakenFailsThePlan(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t)
	mustSucceed(t, m.Colleague().CreateStack("store", rfsmock.Settings{}))
	w.Config(renamedShop())
	w.Run("plan").Fails(`There is already a stack "store"`)
}

func TestAResourceThatIsRenamedWithoutAMovedBlockLosesNothingProtected(t *testing.T) {
	t.Parallel()
	_, w := deployedShop(t)
	renamed := func(lines ...string) string {
		return strings.Replace(shop(lines...), `"rfs_stack" "shop"`, `"rfs_stack" "store"`, 1)
	}
	w.Config(renamed() + importStack("store", "shop"))
	w.Run("plan").Fails("both imports the stack and destroys it", "add a moved block")
	w.Config(renamed(protectDatabase))
	w.Run("plan").Fails("protected_resources forbids")
	w.Run("plan", "-refresh=false").Fails("protected_resources forbids")
}
