package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

const protectMain = `protected_resources = ["huaweicloud_rds_instance.main"]`

func movedDatabase(from, to string) string {
	return fmt.Sprintf("moved {\n from = huaweicloud_rds_instance.%s\n to = huaweicloud_rds_instance.%s\n}\n", from, to)
}

// primaryTemplate is shopTemplate with its database moved to another name.
var primaryTemplate = strings.NewReplacer(`"main"`, `"primary"`, ".main.", ".primary.").Replace(shopTemplate) +
	movedDatabase("main", "primary")

func TestAProtectedResourceStaysSoUnderAnotherName(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t, protectMain)
	w.Write("shop.hcl", primaryTemplate)
	w.Apply()
	w.Write("shop.hcl", strings.TrimSuffix(primaryTemplate, movedDatabase("main", "primary")))
	w.Apply()

	refusal := []string{
		"protected_resources forbids", "huaweicloud_rds_instance.primary", "stays protected when it moves",
	}
	w.TryApply("-destroy").Fails(refusal...)
	w.Config(renamedShop(protectMain))
	w.TryApply().Fails(refusal...)
	w.Config(shop(protectMain, `vars = { zone = "b" }`))
	w.TryApply().Fails(refusal...)
	expectDeleted(t, m)
}

func TestAProtectedResourceStaysSoUnderAnotherKey(t *testing.T) {
	t.Parallel()
	const protectProd = `protected_resources = ["huaweicloud_rds_instance.db[\"prod\"]"]`
	unnamed := strings.Replace(keyedTemplate, "each.key", `"orders"`, 1)
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	w.Write("shop.hcl", unnamed)
	w.Config(shop(protectProd, `vars = { dbs = ["prod"] }`))
	w.Apply()
	w.Write("shop.hcl", unnamed+movedDatabase(`db["prod"]`, `db["live"]`))
	w.Config(shop(protectProd, `vars = { dbs = ["live"] }`))
	w.Apply()

	w.TryApply("-destroy").Fails("protected_resources forbids", `huaweicloud_rds_instance.db["live"]`)
	expectDeleted(t, m)
}

func TestAPrivateModuleCannotRenameAndReplaceAProtectedResource(t *testing.T) {
	t.Parallel()
	s := newLibraryStory(t)
	publish := func(version, code string) string {
		link := s.mock.PutObject("files", version+".zip", s.zip(template.Archive{"main.tf": code}))
		s.did(s.colleague.Modules().AddVersion(t.Context(), rfs.Ref{Name: "db"}, rfs.Draft{Number: version, URI: link}))
		return fmt.Sprintf(`module "db" { source = "rf://rfs.cn-north-4.myhuaweicloud.com/private/%s/db?version==%s" }`,
			rfsmock.DomainID, version)
	}
	const module = `resource "rfs_private_module" "db" { name = "db" }` + "\n"
	s.Config(module)
	s.Apply()
	s.Write("shop.hcl", publish("1.0.0", shopTemplate))
	s.Config(module + shop(protectMain))
	s.Apply()

	s.Write("shop.hcl", publish("2.0.0", strings.Replace(primaryTemplate, `default = "a"`, `default = "b"`, 1)))
	s.TryApply().Fails("protected_resources forbids", "-/+ huaweicloud_rds_instance.primary")
	expectDeleted(t, s.mock)
}

func TestNoRollbackCanDeleteAResourceThatMoves(t *testing.T) {
	t.Parallel()
	m, w := deployedShop(t, protectMain, "enable_auto_rollback = true")
	w.Write("shop.hcl", primaryTemplate)
	w.TryApply().Fails("the automatic rollback would delete them", shopDatabase, "enable_auto_rollback = false")
	expectNoDeployment(t, m)

	w.Config(shop(protectMain))
	w.Apply()
	t.Log("once the move is made, its block may stay")
	w.Config(shop(protectMain, "enable_auto_rollback = true", `vars = { note = "second" }`))
	w.Apply()
	expectDeleted(t, m)
}

func TestTheProtectionOfAnExecutionPlanFollowsAMove(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	for i, release := range []string{shopTemplate, primaryTemplate} {
		// RFS may refuse to apply a plan that only moves a resource.
		w.Config(reviewedShop(protectMain, fmt.Sprintf(`vars = { note = "release %d" }`, i)))
		w.Write("shop.hcl", release)
		w.Apply()
		w.Apply(approval(w))
	}
	w.Write("shop.hcl", strings.TrimSuffix(primaryTemplate, movedDatabase("main", "primary")))
	w.Config(reviewedShop(protectMain, `vars = { zone = "b" }`))
	w.TryApply().Fails("protected_resources forbids", "stays protected when it moves")
}

func TestResourcesThatShareAnIDAreNotTakenForOne(t *testing.T) {
	t.Parallel()
	imported := func(resourceType, description string) string {
		return fmt.Sprintf("resource %q \"logs\" { description = %q }\nimport {\n to = %[1]s.logs\n id = \"logs\"\n}\n",
			resourceType, description)
	}
	const guard = `protected_resources = ["huaweicloud_obs_bucket.logs"]`
	bucket := imported("huaweicloud_obs_bucket", "a")
	w := acctest.StartMock(t).Workspace(factory)
	w.Write("shop.hcl", bucket+imported("huaweicloud_obs_bucket_policy", "a"))
	w.Config(shop(guard, "preview_changes = false"))
	w.Apply()

	w.Write("shop.hcl", bucket)
	w.Plan().Says("- huaweicloud_obs_bucket_policy.logs")
}

func TestAnOldMoveDoesNotBlockTheRecoveryFromARollback(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	w.Write("shop.hcl", keyedTemplate+movedDatabase(`db["old"]`, `db["prod"]`))
	keep := func(names string) { w.Config(shop("enable_auto_rollback = true", "vars = { dbs = "+names+" }")) }
	keep(`["prod"]`)
	w.Apply()
	m.SetRules("shop", failingOn(engine.OpCreate, "bad", "sold out"))
	keep(`["prod", "bad"]`)
	w.TryApply().Fails("rolled back")
	keep(`["prod"]`)
	w.Apply()
}
