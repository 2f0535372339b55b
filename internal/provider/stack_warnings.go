package provider

import (
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
)

// warnOfRefreshedStack says what a refresh has found that the attributes do not explain.
func warnOfRefreshedStack(op *operation, state *stackModel, record deploy.Record, importing bool) {
	subject, status := state.subject(), state.status()
	if status.Busy() {
		op.warn(fmt.Sprintf("The %s is busy", subject),
			fmt.Sprintf(
				"It is %s. Its outputs are those from before, and an apply will wait until it has settled.", status,
			))
	}
	if record.FailedCreation {
		op.warn(
			fmt.Sprintf("The creation of %s did not finish", subject),
			fmt.Sprintf("It is now %s. %s", status, stackTaint.advice()),
		)
	}
	if importing && !state.hasTemplate() && !state.TemplateSHA256.IsNull() {
		op.warn(fmt.Sprintf("The template of %s was not imported", subject),
			"It has local modules, or cannot be read as one text, so template_body stays null. If the configuration "+
				"has no template_dir yet, export the template: the data source rfs_stack gives its files and vars, "+
				"and docs/guides/migration.md has a recipe that writes them to a directory. Without a template, "+
				"the resource manages only the stack's settings.")
	}
}

// warnOfMissingOutputs explains Terraform's error for an output that is not there.
// A provider cannot see which are used.
func warnOfMissingOutputs(op *operation, name types.String, facts *stackFactsModel, neverDeployed bool) {
	const symptom = `If Terraform says that the object "does not have an attribute", that is why.`
	if neverDeployed {
		op.warn(
			"A stack that was never deployed has no outputs",
			fmt.Sprintf("The outputs of stack %s are empty. %s", name, symptom),
		)
	}
	if sensitive := knownStrings(facts.SensitiveOutputNames); len(sensitive) > 0 {
		op.warn("RFS does not reveal sensitive outputs",
			fmt.Sprintf("So the outputs of stack %s lack %s. %s", name, strings.Join(sensitive, ", "), symptom))
	}
}
