package provider_test

import (
	"fmt"
	"maps"
	"slices"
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
	refusals := map[string]string{
		"needs administration_agency and managed_agency":  vars,
		"remove administration_agency and managed_agency": self + serviceManaged,
		"can work only on a SERVICE_MANAGED set":          self + `call_identity = "DELEGATED_ADMIN"`,
		"needs domain_ids or domain_ids_uri":              self + target(),
		"has both domain_ids and domain_ids_uri": self +
			target(accounts, `domain_ids_uri = "https://b.example/a.csv?Signature=x"`),
		`only with permission_model = "SERVICE_MANAGED"`: self + target(units),
		"needs organizational_unit_ids":                  service + target(accounts),
		"it needs a domain_id_filter_type":               service + target(units, accounts),
		"has the filter type DIFFERENCE": service +
			target(units, `domain_id_filter_type = "DIFFERENCE"`),
		"32 lower-case hexadecimal digits": self + target(`domain_ids = ["production"]`),
		"must be a region and an account's id": self +
			`abandoned_instances = ["0123456789abcdef0123456789abcdef"]`,
		"wave value must be at least 0": self + target(accounts, "wave = -1"),
		"there is no file to pin":       self + `vars_uri_sha256 = sha256("")`,
		"other: targets has no target of this name": self + one +
			`target_vars = { other = { cidr = "x" } }`,
		`add "size" to vars`:                self + one + `target_vars = { t = { size = 2 } }`,
		`t: wrong type for variable "cidr"`: self + one + `target_vars = { t = { cidr = [] } }`,
		"more than the 51200 bytes": self + one +
			`target_vars = { t = { cidr = format("%60000s", "") } }`,
		"region_order needs the region_concurrency_type": preferences(
			`region_concurrency_type = "PARALLEL", region_order = ["cn-north-4"]`,
		),
		"may exceed failure_tolerance_count by one at most": preferences("max_concurrent_count = 2"),
		"raise that to 2": preferences(
			"max_concurrent_count = 3, failure_tolerance_percentage = 0",
		),
		`"operation_preferences.failure_tolerance_percentage"`: preferences(
			"failure_tolerance_count = 1, failure_tolerance_percentage = 1",
		),
		`"operation_preferences.max_concurrent_percentage" can`: preferences(
			"max_concurrent_count = 1, max_concurrent_percentage = 1",
		),
	}
	s := newSetStory(t)
	var config strings.Builder
	for i, arguments := range slices.Collect(maps.Values(refusals)) {
		fmt.Fprintf(&config, "resource \"rfs_stack_set\" \"n%d\" {\nname = \"n%[1]d\"\ntemplate_body = %q\n%s\n}\n", i,
			setTemplate, arguments)
	}
	s.Config(config.String())
	s.Run("validate").Fails(slices.Collect(maps.Keys(refusals))...).DoesNotSay("Signature")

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
