package provider

import (
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
)

// warnOfRefreshedStack says what a refresh has found that the attributes do not explain.
func warnOfRefreshedStack(op *operation, state *stackModel, record deploy.Record) {
	subject, status := state.subject(), state.status()
	if status.Busy() {
		const detail = "It is %s. Its outputs are those from before, and an apply will wait until it has settled."
		op.warn(fmt.Sprintf("The %s is busy", subject), fmt.Sprintf(detail, status))
	}
	if record.FailedCreation {
		op.warn(fmt.Sprintf("The creation of %s did not finish", subject),
			fmt.Sprintf("It is now %s. %s", status, stackTaint.advice()))
	}
}

// warnOfTemplateNotImported belongs to the plan of an import, because the import itself is shown no configuration.
func warnOfTemplateNotImported(op *operation, step *change[stackModel]) {
	if op.account == nil || step.config.hasTemplate() {
		return
	}
	action, _ := op.stacks.firstActions.load(step.prior.location())
	hasOnlyHash := !step.prior.hasTemplate() && !step.prior.TemplateSHA256.IsNull()
	if action.imports && hasOnlyHash {
		op.warn(fmt.Sprintf("The template of %s was not imported", step.prior.subject()),
			"It has local modules, or cannot be read as one text, so template_body stays null and the resource "+
				"manages only the stack's settings. To manage the template too, export it and set template_dir: "+
				`the data source rfs_stack gives its files and vars, and the guide "Migration" has a recipe that `+
				"writes them to a directory.")
	}
}

// warnOfMissingOutputs explains Terraform's error for an output that is not there. It warns whether or not that error
// comes, since a provider cannot see which outputs are used.
func warnOfMissingOutputs(op *operation, name types.String, facts *stackFactsModel, neverDeployed bool) {
	const symptom = `If Terraform says that the object "does not have an attribute", that is why.`
	if neverDeployed {
		op.warn("A stack that was never deployed has no outputs",
			fmt.Sprintf("The outputs of stack %s are empty. %s", name, symptom))
	}
	if sensitive := knownStrings(facts.SensitiveOutputNames); len(sensitive) > 0 {
		op.warn("RFS does not reveal sensitive outputs",
			fmt.Sprintf("So the outputs of stack %s lack %s. %s", name, strings.Join(sensitive, ", "), symptom))
	}
}
