package reliability_test

import (
	"fmt"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

func forgetAll(u *user) { clear(u.State) }

func lifecycles() map[string][]step {
	return map[string][]step{
		"stack":               stackLifecycle(),
		"stack with a secret": secretLifecycle(),
		"failing stack":       failingLifecycle(),
		"execution plan":      executionPlanLifecycle(),
		"stack set":           stackSetLifecycle(),
		"template":            libraryLifecycle("rfs_template", templateArguments),
		"hook":                libraryLifecycle("rfs_private_hook", hookArguments),
		"module":              moduleLifecycle(),
		"provider":            privateProviderLifecycle(),
	}
}

func stackLifecycle() []step {
	const last = `label = "b", cidr = "10.1.0.0/16"`
	protected := labelledStack("network", last, `protected_resources = ["huaweicloud_rds_instance.*"]`)
	return []step{
		{name: "create", config: labelledStack("network", `label = "a"`, "")},
		{name: "previewed update", config: labelledStack("network", `label = "a", cidr = "10.1.0.0/16"`, "")},
		{
			name:   "update with new settings",
			config: labelledStack("network", last, "preview_changes = false\ndescription = \"new\""),
		},
		{name: "import", arrange: forgetAll, config: protected + importing("rfs_stack.network", "network")},
		{name: "destroy", config: protected, destroy: true},
	}
}

// secretLifecycle also has the provider look up its project.
func secretLifecycle() []step {
	withSecret := func(version int) string { return labelledStack("network", `label = "a"`, secretArguments(version)) }
	return []step{
		{
			name:    "create",
			config:  withSecret(1),
			arrange: func(u *user) { delete(u.world.environment, "HW_PROJECT_ID") },
		},
		{name: "new secret", config: withSecret(2)},
	}
}

func failingLifecycle() []step {
	const settings = "preview_changes = false\nenable_auto_rollback = true"
	return []step{
		{
			name:    "create",
			arrange: failingNetworks,
			config:  labelledStack("network", `label = "broken"`, ""),
			fails:   innerFailure,
		},
		{name: "resume", config: labelledStack("network", `label = "stuck"`, settings)},
		{name: "roll back", config: labelledStack("network", `label = "broken"`, settings), fails: innerFailure},
		{name: "remove", config: "", fails: innerFailure},
	}
}

func executionPlanLifecycle() []step {
	plan := func(more string) string {
		return fmt.Sprintf(`resource "rfs_execution_plan" "review" {
			stack_name    = "network"
			name          = "review"
			template_body = %q
			vars          = { label = "a" }
			%s
		}
		`, labelTemplate, more)
	}
	approved := plan(`approved_id = "ID(rfs_execution_plan.review)"`)
	return []step{
		{
			name:    "create",
			config:  plan(""),
			arrange: func(u *user) { u.world.must(u.world.Colleague().CreateStack("network", rfsmock.Settings{})) },
		},
		{
			name:    "import",
			arrange: forgetAll,
			config:  plan("") + importing("rfs_execution_plan.review", "network/review"),
		},
		{name: "approve", config: approved},
		{name: "destroy", config: ""},
	}
}

func stackSetLifecycle() []step {
	moved := labelledSet("b", `"cn-east-3", "cn-south-1"`)
	return []step{
		{
			name:    "create",
			config:  labelledSet("a", `"cn-north-4", "cn-east-3"`),
			arrange: func(u *user) { u.world.AddAccount(memberAccount, "member") },
		},
		{name: "update", config: moved},
		{name: "import", arrange: forgetAll, config: moved + importing("rfs_stack_set.baseline", "baseline")},
		{name: "destroy", config: ""},
	}
}

func sharedEntry(typeName, description, more string) string {
	return block(typeName, "shared", fmt.Sprintf("name = \"shared\"\ndescription = %q\n%s", description, more))
}

// libraryLifecycle is that of an entry which adds a version whenever its content is edited.
func libraryLifecycle(typeName string, content func(edition string) string) []step {
	entry := func(edition string) string { return sharedEntry(typeName, edition, content(edition)) }
	return []step{
		{name: "create", config: entry("first")},
		{name: "update", config: entry("second")},
		{name: "import", arrange: forgetAll, config: entry("second") + importing(typeName+".shared", "shared")},
		{name: "destroy", config: ""},
	}
}

// versionedLifecycle is that of an entry whose versions are resources of their own.
func versionedLifecycle(noun, entryArguments, versionArguments string) []step {
	typeName := "rfs_private_" + noun
	entryLink := fmt.Sprintf("%[1]s_name = %[2]s.shared.name\n%[1]s_id = %[2]s.shared.id\n", noun, typeName)
	version := block(typeName+"_version", "next", entryLink+"version = \"2.0.0\"\n"+versionArguments)
	config := func(description string) string { return sharedEntry(typeName, description, entryArguments) + version }
	imports := importing(typeName+".shared", "shared") + importing(typeName+"_version.next", "shared/2.0.0")
	return []step{
		{name: "create", config: config("first")},
		{name: "import and update", arrange: forgetAll, config: config("second") + imports},
		{name: "destroy", config: ""},
	}
}

func moduleLifecycle() []step {
	steps := versionedLifecycle("module", "", `module_dir = "testdata/module"`)
	steps[0].arrange = func(u *user) {
		u.world.CreateBucket("artifacts", rfsmock.Region)
		u.Provider = map[string]cty.Value{"artifact_bucket": cty.StringVal("artifacts")}
	}
	return steps
}

func privateProviderLifecycle() []step {
	return versionedLifecycle("provider",
		fmt.Sprintf("version = \"1.0.0\"\nfunction_graph_urn = %q", functionURN("v1")),
		fmt.Sprintf("function_graph_urn = %q", functionURN("v2")))
}
