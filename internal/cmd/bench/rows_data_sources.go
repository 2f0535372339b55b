package main

import (
	"fmt"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// A listing is a data source, with the attribute of it that grows.
type listing struct {
	name, arguments, attribute string
	// size is 10,000 unless a quota of the service, or the time that seeding takes, keeps it lower.
	size int
	seed func(t *trial, size int)
}

const (
	inFirstStack = `stack_name = "stack-0000"`
	firstEntry   = `name = "entry-0"`
)

// listings leaves rfs_stack_set to the row that has made its instances anyway.
var listings = []listing{
	{"stacks", "", "stacks", 10_000, seedEmptyStacks},
	{"stack", `name = "stack-0000"`, "outputs", 10_000, seedLargeStack},
	{"stack_resources", inFirstStack, "resources", 10_000, seedLargeStack},
	{"stack_events", inFirstStack, "events", 10_000, seedLargeStack},
	{"execution_plan", inFirstStack + "\n" + firstEntry, "changes", 10_000, seedLargePlan},
	{"execution_plans", inFirstStack, "execution_plans", 100, seedPlans},
	{"stack_sets", "", "stack_sets", 100, seedStackSets},
	{"stack_set_operations", `stack_set_name = "entry-0"`, "operations", 1000, seedSetOperations},
	{"templates", "", "templates", 100, entriesOf((*rfs.Client).Templates, templateDraft)},
	{"template", firstEntry, "versions", 200, versionsOf((*rfs.Client).Templates, templateDraft)},
	{"template_variables", `template_body = file("stack/main.tf")`, "variables", 100, seedVariables},
	{"private_hooks", "", "hooks", 1000, entriesOf((*rfs.Client).Hooks, hookDraft)},
	{"private_hook", firstEntry, "versions", 200, versionsOf((*rfs.Client).Hooks, hookDraft)},
	{"private_modules", "", "modules", 10_000, entriesOf((*rfs.Client).Modules, noDraft)},
	{"private_module", firstEntry, "versions", 200, versionsOf((*rfs.Client).Modules, moduleDraft)},
	{"private_providers", "", "providers", 10_000, entriesOf((*rfs.Client).Providers, noDraft)},
	{"private_provider", firstEntry, "versions", 200, versionsOf((*rfs.Client).Providers, providerDraft)},
}

func readDataSources(b *bench) (lines []line, err error) {
	for _, l := range listings {
		size := scaled(b, l.size)
		small, large, err := grow(b, size, func(t *trial, items int) sample {
			l.seed(t, items)
			return t.readList(l.name, l.arguments, l.attribute, items)
		})
		if err != nil {
			return nil, fmt.Errorf("rfs_%s: %w", l.name, err)
		}
		lines = append(lines, growthLines("`data.rfs_"+l.name+"`, %s `"+l.attribute+"`", size, small, large)...)
	}
	return lines, nil
}

// readList times a plan that reads one data source, and fails if its attribute holds fewer items than it should.
func (t *trial) readList(name, arguments, attribute string, items int) sample {
	t.write("main.tf", fmt.Sprintf(`data "rfs_%s" "this" {
  %s
  lifecycle {
    postcondition {
      condition     = length(self.%s) >= %d
      error_message = "Items are missing."
    }
  }
}
`, name, arguments, attribute, items))
	return t.repeat("plan")
}
