package reliability_test

import (
	"fmt"
	"strings"
)

// databasesTemplate has a database for each key. It moves them from their other name, so a new name loses none.
func databasesTemplate(resourceName string) string {
	return labelTemplate + fmt.Sprintf(`variable "databases" { type = set(string) }
resource "huaweicloud_rds_instance" %[1]q {
  for_each = var.databases
  name     = each.key
}
moved {
  from = huaweicloud_rds_instance.%[2]s
  to   = huaweicloud_rds_instance.%[1]s
}
output "cidr" { value = huaweicloud_vpc.main.cidr }
`, resourceName, other(resourceName, "db", "store"))
}

// other returns the one of two texts that current is not.
func other(current, first, second string) string {
	if current == first {
		return second
	}
	return first
}

const (
	// The pattern keeps the databases' first name, wherever the template has moved them.
	protectedKey     = `["prod"]`
	protectedPattern = "huaweicloud_rds_instance.db" + protectedKey

	varsBucket, varsKey = "inputs", "network.tfvars"
)

// stacksConfig configures a network with databases, and perhaps a service whose inputs are the network's outputs.
type stacksConfig struct {
	// resourceName and stackName are the network's, and databasesName is that of a resource in its template.
	resourceName, stackName, databasesName string
	label, cidr, description               string
	// databases holds keys, with spaces between them.
	databases string
	// link, unless it is empty, is where the databases are given.
	link string

	noPreview, autoRollback, protected, service bool
	secretVersion                               int
}

var firstConfig = stacksConfig{
	resourceName: "network", stackName: "network", databasesName: "db",
	label: "a", cidr: "10.0.0.0/16", databases: "prod staging", service: true,
}

func (c stacksConfig) address() string { return "rfs_stack." + c.resourceName }

// addresses maps the name of each stack to its address.
func (c stacksConfig) addresses() map[string]string {
	addresses := map[string]string{c.stackName: c.address()}
	if c.service {
		addresses["service"] = "rfs_stack.service"
	}
	return addresses
}

func (c stacksConfig) password() string { return fmt.Sprint(secretValue, c.secretVersion%2) }

func (c stacksConfig) databasesVar() string {
	return fmt.Sprintf(`databases = ["%s"]`, strings.ReplaceAll(c.databases, " ", `", "`))
}

func (c stacksConfig) text() string {
	config := block("rfs_stack", c.resourceName, strings.Join(c.networkArguments(), "\n"))
	if c.service {
		vars := fmt.Sprintf("label = %[1]s.outputs.label, cidr = %[1]s.outputs.cidr", c.address())
		config += labelledStack("service", vars, "")
	}
	return config
}

func (c stacksConfig) networkArguments() []string {
	arguments := []string{
		fmt.Sprintf("name = %q", c.stackName),
		fmt.Sprintf("description = %q", c.description),
		fmt.Sprintf("template_body = %q", databasesTemplate(c.databasesName)),
		fmt.Sprintf("enable_auto_rollback = %t", c.autoRollback),
	}
	vars := fmt.Sprintf("label = %q, cidr = %q", c.label, c.cidr)
	if c.link == "" {
		vars += ", " + c.databasesVar()
	} else {
		arguments = append(arguments, fmt.Sprintf("vars_uri = %q", c.link))
	}
	if c.noPreview {
		arguments = append(arguments, withoutPreview)
	}
	if c.protected {
		arguments = append(arguments, fmt.Sprintf("protected_resources = [%q]", protectedPattern))
	}
	if c.secretVersion > 0 {
		arguments = append(arguments, fmt.Sprintf("vars_wo = { password = %q }", c.password()))
		arguments = append(arguments, fmt.Sprintf("vars_wo_version = %d", c.secretVersion))
	}
	return append(arguments, "vars = { "+vars+" }")
}
