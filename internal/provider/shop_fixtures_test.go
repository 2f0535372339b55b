package provider_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// The shop is the stack that most stories about previews and protection start from.

// shopTemplate replaces its database when the zone changes, and updates its firewall when the note does.
const shopTemplate = rfsProviders + `
variable "zone" { default = "a" }
variable "note" { default = "first" }

resource "huaweicloud_networking_secgroup" "db" {
  name        = "db"
  description = var.note
}

resource "huaweicloud_rds_instance" "main" {
  name              = "orders"
  availability_zone = var.zone
}

output "database_id" { value = huaweicloud_rds_instance.main.id }
output "note" { value = var.note }
`

const (
	shopDatabase = "huaweicloud_rds_instance.main"
	// reportsTemplate is shopTemplate with a database that a colleague adds.
	reportsTemplate = shopTemplate + `resource "huaweicloud_rds_instance" "reports" { name = "reports" }` + "\n"
	// keyedTemplate has a database for each name.
	keyedTemplate  = rfsProviders + keyedDatabases
	keyedDatabases = `
variable "dbs" { type = list(string) }

resource "huaweicloud_rds_instance" "db" {
  for_each = toset(var.dbs)
  name     = each.key
}
`
)

// shop is the configuration of a stack of shopTemplate, with the given further lines.
func shop(lines ...string) string {
	return `resource "rfs_stack" "shop" {
  name          = "shop"
  template_body = file("shop.hcl")
  ` + strings.Join(lines, "\n  ") + "\n}\n"
}

func deployedShop(t *testing.T, lines ...string) (*acctest.Mock, *acctest.Workspace) {
	t.Helper()
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	w.Write("shop.hcl", shopTemplate)
	w.Config(shop(lines...))
	w.Apply()
	m.ClearRequests()
	return m, w
}

func shopStack(t *testing.T, m *acctest.Mock) rfsmock.Stack {
	t.Helper()
	return heldStack(t, m, "shop")
}

// renamedShop is shop with another name for the stack, at the same address.
func renamedShop(lines ...string) string {
	return strings.Replace(shop(lines...), `= "shop"`, `= "store"`, 1)
}

// shopWithLateTemplate gives the shop one variable, and a template that is unknown until apply.
func shopWithLateTemplate(variable, value string) string {
	vars := fmt.Sprintf("vars = { %s = %q }", variable, value)
	return stackBlock("shop", "template_body = terraform_data.late.output", vars) +
		lateValue("late", `file("shop.hcl")`, value)
}

func plannedChanges(plan *acctest.SavedPlan) (value any, unknown bool) {
	change := plan.Change("rfs_stack.shop")
	after, _ := change.After.(map[string]any)
	afterUnknown, _ := change.AfterUnknown.(map[string]any)
	return after["changes"], afterUnknown["changes"] == true
}
