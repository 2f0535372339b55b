package provider_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestStackSetRefusesWhatRFSWould(t *testing.T) {
	t.Parallel()
	const (
		vars    = "\nvars = { cidr = \"10.0.0.0/16\" }\n"
		self    = selfManaged + vars
		service = serviceManaged + vars
		one     = `targets = { t = { regions = ["cn-north-4"], ` +
			`domain_ids = ["0123456789abcdef0123456789abcdef"] } }` + "\n"
		units    = `organizational_unit_ids = ["ou-1"]`
		accounts = `domain_ids = ["0123456789abcdef0123456789abcdef"]`
	)
	target := func(arguments ...string) string {
		return `targets = { t = { regions = ["cn-north-4"], ` + strings.Join(arguments, ", ") + " } }"
	}
	preferences := func(arguments string) string { return self + "operation_preferences = { " + arguments + " }" }
	refusals := []struct{ arguments, says string }{
		{vars, "needs administration_agency and managed_agency"},
		{self + serviceManaged, "remove administration_agency and managed_agency"},
		{self + `call_identity = "DELEGATED_ADMIN"`, "can work only on a SERVICE_MANAGED set"},
		{self + target(), "needs domain_ids or domain_ids_uri"},
		{
			self + target(accounts, `domain_ids_uri = "https://b.example/a.csv?Signature=x"`),
			"has both domain_ids and domain_ids_uri",
		},
		{self + target(units), `only with permission_model = "SERVICE_MANAGED"`},
		{service + target(accounts), "needs organizational_unit_ids"},
		{service + target(units, accounts), "it needs a domain_id_filter_type"},
		{service + target(units, `domain_id_filter_type = "DIFFERENCE"`), "has the filter type DIFFERENCE"},
		{self + target(`domain_ids = ["production"]`), "32 lower-case hexadecimal digits"},
		{self + `abandoned_instances = ["0123456789abcdef0123456789abcdef"]`, "must be a region and an account's id"},
		{self + target(accounts, "wave = -1"), "wave value must be at least 0"},
		{self + `vars_uri_sha256 = sha256("")`, "there is no file to pin"},
		{self + one + `target_vars = { other = { cidr = "x" } }`, "other: targets has no target of this name"},
		{self + one + `target_vars = { t = "x" }`, "t: must be an object or a map"},
		{self + one + `target_vars = { t = { size = 2 } }`, `add "size" to vars`},
		{self + one + `target_vars = { t = { cidr = [] } }`, `t: wrong type for variable "cidr"`},
		{self + one + `target_vars = { t = { cidr = format("%60000s", "") } }`, "more than the 51200 bytes"},
		{
			preferences(`region_concurrency_type = "PARALLEL", region_order = ["cn-north-4"]`),
			"region_order needs the region_concurrency_type",
		},
		{preferences("max_concurrent_count = 2"), "may exceed failure_tolerance_count by one at most: raise that to 1"},
		{preferences("max_concurrent_count = 3, failure_tolerance_percentage = 0"), "raise that to 2"},
		{
			preferences("failure_tolerance_count = 1, failure_tolerance_percentage = 1"),
			`"operation_preferences.failure_tolerance_percentage"`,
		},
		{
			preferences("max_concurrent_count = 1, max_concurrent_percentage = 1"),
			`"operation_preferences.max_concurrent_percentage" can`,
		},
	}
	s := newSetStory(t)
	var config strings.Builder
	var messages []string
	for i, refusal := range refusals {
		const block = "resource \"rfs_stack_set\" \"n%d\" {\nname = \"n%[1]d\"\n%s\n%s\n}\n"
		fmt.Fprintf(&config, block, i, bodyArgument(setTemplate), refusal.arguments)
		messages = append(messages, refusal.says)
	}
	s.Config(config.String())
	s.Run("validate").Fails(messages...).DoesNotSay("Signature")

	s.set(self + `
		targets = {
			a = { regions = ["cn-north-4"], domain_ids = [local.id[1]] }
			b = { regions = ["cn-north-4"], domain_ids = [local.id[1]] }
		}
		target_vars = { a = { cidr = "10.1.0.0/16" } }`)
	s.Run("plan").Fails(
		`Target "b": it selects cn-north-4/` + member(1) + `, as the target "a" does, but with other variables`,
	)
}
