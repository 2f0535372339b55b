package provider_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

// These follow the guide to splitting, merging and renaming stacks.

const (
	splitNetwork = `
resource "huaweicloud_vpc" "main" { name = "shop" }
resource "huaweicloud_vpc_subnet" "zone" {
  for_each = toset(["1", "北"])
  vpc_id   = huaweicloud_vpc.main.id
}
output "vpc_id" { value = huaweicloud_vpc.main.id }
`
	splitDatabase = `
variable "vpc_id" {}
resource "huaweicloud_rds_instance" "main" { vpc_id = var.vpc_id }
`
	splitCall = `
module "db" {
  source = "./db"
  vpc_id = %s
}
`
	retained = "retain_all_resources = true"
)

// handover is a workspace whose resources move between stacks, which are each in the directory of their name.
type handover struct {
	*acctest.Workspace

	t   *testing.T
	m   *acctest.Mock
	ids []string
}

func startHandover(t *testing.T) *handover {
	t.Helper()
	m := acctest.StartMock(t)
	m.CreateBucket("artifacts", rfsmock.Region)
	h := &handover{Workspace: m.Workspace(factory), t: t, m: m}
	h.Use(m.Service, `artifact_bucket = "artifacts"`)
	return h
}

func (h *handover) stack(name string, arguments ...string) string {
	return stackBlock(name, append(arguments, dirArgument(h.Workspace, name))...)
}

// held lists each resource that some stack holds, by its address and physical id.
func (h *handover) held() (ids []string) {
	for _, stack := range h.m.Stacks() {
		for _, resource := range stack.Resources {
			ids = append(ids, resource.String()+" "+resource.ID)
		}
	}
	slices.Sort(ids)
	return slices.Compact(ids)
}

func (h *handover) expectSameResources() {
	h.t.Helper()
	if held := h.held(); !slices.Equal(held, h.ids) {
		h.t.Fatalf("the stacks hold\n%q, and held\n%q", held, h.ids)
	}
	for _, run := range h.m.Runs() {
		if len(run.Deleted) > 0 {
			h.t.Fatalf("the %s of %s deleted %q", run.Kind, run.Stack, run.Deleted)
		}
	}
}

// expectSafeToStop checks that nothing is lost or pending, and that a destroy would be harmless.
func (h *handover) expectSafeToStop() {
	h.t.Helper()
	h.expectSameResources()
	h.ExpectNoChanges()
	h.Run("plan", "-destroy").Succeeds().DoesNotSay("deletes")
}

func importsOf(stack string) string {
	return fmt.Sprintf(`
data "rfs_stack_resources" %[1]q { stack_name = rfs_stack.%[1]s.name }
output %[1]q { value = data.rfs_stack_resources.%[1]s.import_blocks }
`, stack)
}

func TestAStackIsSplitInTwoAndCanStopAfterEachStep(t *testing.T) {
	t.Parallel()
	h := startHandover(t)
	h.Write("shop/main.tf", rfsProviders+splitNetwork+fmt.Sprintf(splitCall, "huaweicloud_vpc.main.id"))
	h.Write("shop/db/main.tf", rfsProviders+splitDatabase)
	h.Config(h.stack("shop"))
	h.Apply()
	if h.ids = h.held(); len(h.ids) != 4 {
		t.Fatalf("the stack holds %q", h.ids)
	}

	t.Log("1: the old stack retains its resources")
	old := h.stack("shop", retained)
	h.Config(old + importsOf("shop"))
	h.Apply()
	h.expectSafeToStop()

	t.Log("2: the new templates get the blocks")
	blocks := strings.Split(h.Outputs()["shop"].(string), "\n\n")
	h.Write("network/main.tf", rfsProviders+splitNetwork)
	h.Write("network/imports.tf", strings.Join(blocks[1:], "\n"))
	h.Write("database/main.tf", rfsProviders+`variable "vpc_id" {}`+fmt.Sprintf(splitCall, "var.vpc_id"))
	h.Write("database/db/main.tf", rfsProviders+splitDatabase)
	h.Write("database/imports.tf", blocks[0])

	t.Log("3: the new stacks import")
	successors := func(arguments ...string) string {
		return h.stack("network", arguments...) + h.stack("database",
			append(arguments, "vars = { vpc_id = rfs_stack.network.outputs.vpc_id }", protectDatabase)...)
	}
	h.Config(old + successors(retained))
	plan := h.Plan()
	plan.Says(`Inside new stack "network": 3 to import, 0 to add`, `<= huaweicloud_vpc_subnet.zone["1"]`,
		`Inside new stack "database": 1 to import, 0 to add`)
	expectEncoding(t, "the planned changes", plan.Change("rfs_stack.database").After.(map[string]any)["changes"],
		`[{"action":"import","address":"module.db.huaweicloud_rds_instance.main",`+
			`"after":null,"attributes":[],"before":null}]`)
	h.Apply(plan.File)
	h.expectSafeToStop()

	t.Log("4: the old stack goes")
	h.Config(successors(retained))
	h.Apply()
	h.expectSafeToStop()
	expectDeployments(t, h.m, map[string]int{"network": 1, "database": 1})

	t.Log("5: the blocks and the retention go")
	h.Write("network/imports.tf", "")
	h.Write("database/imports.tf", "")
	h.Config(successors())
	h.Apply()
	h.expectSameResources()
	h.ExpectNoChanges()
}

func TestAStackIsRenamedAndMergedThoughItsAppliesAreCutShort(t *testing.T) {
	t.Parallel()
	h := startHandover(t)
	const vpc = `vars = { vpc_id = "elsewhere" }`
	h.Write("net/main.tf", rfsProviders+splitNetwork)
	h.Write("db/main.tf", rfsProviders+splitDatabase)
	h.Config(h.stack("net") + h.stack("db", vpc))
	h.Apply()
	h.ids = h.held()

	t.Log("a new name alone would delete the resources")
	h.Config(strings.Replace(h.stack("net"), `= "net"`, `= "shop"`, 1) + h.stack("db", vpc))
	h.Run("plan").Succeeds().
		Says(`Replacing stack "net" deletes 3 resources`, "RFS cannot rename", guideTitle(t, "splitting-stacks"))

	oldNet, oldDB := h.stack("net", retained), h.stack("db", vpc, retained)
	h.Config(oldNet + oldDB + importsOf("net") + importsOf("db"))
	h.Apply()
	imports := h.Outputs()
	h.Write("shop/main.tf", rfsProviders+splitNetwork+imports["net"].(string))
	h.Config(oldNet + oldDB + h.stack("shop", retained, "enable_auto_rollback = true"))
	h.Run("plan").Fails("set enable_auto_rollback = false")

	t.Log("Ctrl-C while the new stack imports")
	h.Config(oldNet + oldDB + h.stack("shop", retained))
	release := h.m.Hold("shop")
	apply := h.Start("apply", "-auto-approve")
	awaitDeployment(t, h.m, "shop")
	apply.Interrupt()
	apply.Wait().Exits(1)
	release()
	h.m.Settle()
	h.TryApply().Fails(untaintCommand)
	h.Run("untaint", "rfs_stack.shop").Succeeds()
	h.Apply()
	h.expectSafeToStop()

	t.Log("a kill while the old stack is deleted")
	h.Config(oldDB + h.stack("shop", retained))
	state := h.Read("terraform.tfstate")
	release = h.m.Hold("net")
	apply = h.Start("apply", "-auto-approve")
	awaitCondition(t, "the deletion shows", func() bool { return heldStack(t, h.m, "net").Busy })
	apply.Kill()
	apply.Wait()
	h.Write("terraform.tfstate", state) // The CLI may have been rewriting it.
	release()
	h.m.Settle()
	h.expectSameResources()

	t.Log("the renamed stack takes in another")
	h.Write("shop/db.tf", splitDatabase+imports["db"].(string))
	h.Config(oldDB + h.stack("shop", vpc, retained))
	h.Apply().Says(`Inside stack "shop": 1 to import, 0 to add`, "0 to destroy")
	h.Config(h.stack("shop", vpc, retained))
	h.Apply()
	h.expectSafeToStop()
	expectDeployments(t, h.m, map[string]int{"shop": 2})
}

func TestANewStackStopsBeforeItReplacesWhatItImports(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	const block = "import {\n to = huaweicloud_rds_instance.main\n id = \"existing\"\n}\n"
	m.SetRules("", engine.Rules{Drift: []engine.Drift{{Set: map[string]any{"availability_zone": "b"}}}})
	w.Config(stackBlock("shop", bodyArgument(shopTemplate+block), retained))
	plan := w.Plan()
	plan.Says("1 to import", "<= huaweicloud_rds_instance.main")
	w.TryApply(plan.File).Fails("not known to have shown", "-/+ huaweicloud_rds_instance.main").
		DoesNotSay(blamesProvider)
	expectDeployments(t, m, map[string]int{"shop": 0})

	w.Config(stackBlock("shop", bodyArgument(shopTemplate+block), retained, `vars = { zone = "b" }`))
	w.Run("untaint", "rfs_stack.shop").Succeeds()
	w.Apply().Says(`Inside stack "shop": 1 to import`)
	expectDeployments(t, m, map[string]int{"shop": 1})
}

func TestResourcesOfOneNameInTwoModulesGetNoImportBlock(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t)
	calls := strings.Replace(fmt.Sprintf(splitCall, "count.index"), "\n}", "\n  count = 2\n}", 1)
	mustSucceed(t, m.Colleague().Deploy("shop", rfsmock.Content{Files: map[string][]byte{
		"main.tf": []byte(rfsProviders + splitNetwork + calls), "db/main.tf": []byte(rfsProviders + splitDatabase),
	}}))
	w := m.Workspace(factory)
	w.Config(`
data "rfs_stack_resources" "shop" { stack_name = "shop" }
locals { shop = data.rfs_stack_resources.shop }
output "text"    { value = local.shop.import_blocks }
output "have"    { value = [for resource in local.shop.resources : resource.import_block != null] }
output "reasons" { value = distinct(local.shop.unaddressed[*].reason) }`)
	w.Apply()
	outputs := w.Outputs()
	expectEncoding(t, "which have a block", outputs["have"], `[false,false,true,true,true]`)
	expectEncoding(t, "the reasons", outputs["reasons"], `["RFS gives no module path, and it may be `+
		`module.db[0].huaweicloud_rds_instance.main or module.db[1].huaweicloud_rds_instance.main"]`)
	text := outputs["text"].(string)
	if strings.Count(text, "# No import block for huaweicloud_rds") != 2 || strings.Count(text, "import {") != 3 {
		t.Errorf("import_blocks is:\n%s", text)
	}
}
