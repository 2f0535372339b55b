package provider

import (
	"fmt"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
)

// warnOfOverriddenPaths points out a target that may ask for a file which porting has not inlined.
func warnOfOverriddenPaths(op *operation, config *stackSetModel, wanted *content.Content) {
	const detail = "The target %q overrides %q, on which the path of a file depends. Only the files that the set's " +
		"own variables name are sent, and an instance that asks for another fails. To send them all, choose among " +
		`their contents, as in { a = file("a.sh"), b = file("b.sh") }[var.%[2]s].`
	overrides := config.overrides()
	for _, target := range sortedKeys(overrides) {
		for _, name := range sortedKeys(overrides[target]) {
			if wanted.Template != nil && wanted.Template.SelectsFiles(name) {
				summary := fmt.Sprintf("A target of %s may need a file that is not sent", config.subject())
				op.warn(summary, fmt.Sprintf(detail, target, name))
				return
			}
		}
	}
}
