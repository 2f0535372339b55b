package deploy

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/eval"
)

// PlanCreation checks the goal of a stack that does not exist yet, and shows what it will hold. It asks RFS nothing.
// The changes are nil unless they are known to be all, and are not too many.
func (s *Stack) PlanCreation(goal Goal) (Changes, error) {
	s.warnOfUnmatched(goal.Safeguards.Protection.absentFrom(goal.Content.Template))
	s.warnOfUnmanagedContent(goal)
	if err := s.Lint(goal.Content); err != nil {
		return nil, err
	}
	if s.Client != nil && goal.HasTemplate {
		if err := goal.Content.CheckDeployable(s.Bucket); err != nil {
			return nil, err
		}
	}
	if goal.Content.Template == nil {
		return nil, nil
	}
	if goal.Settings.AutoRollback && goal.Content.Template.HasImports() {
		return nil, errImportsUnderRollback
	}
	if !goal.previews() {
		return nil, nil
	}

	found := firstDeploymentOf(goal.Content.Evaluate())
	s.warn("Inside new %s: "+found.summary(), found.String())
	if !found.complete() {
		return nil, nil
	}
	err := protector{patterns: goal.Safeguards.Protection}.checkPatterns(found.changes)
	if len(found.changes) > maxListed {
		return nil, err
	}
	return found.changes, err
}

// maxListed bounds the changes of a new stack, over which Terraform takes far longer than the provider does.
const maxListed = 250

var errImportsUnderRollback = errors.New("RFS does not deploy a template with import blocks to a stack with " +
	"auto-rollback; set enable_auto_rollback = false until the resources are imported and the blocks taken out")

// firstDeployment is what a template says of the resources of a new stack.
type firstDeployment struct {
	changes Changes
	// uncertain has the addresses whose instances are not known, those of private modules among them.
	uncertain []string
	// undeclaredImports are the targets of import blocks that the template does not declare.
	undeclaredImports []string
	// importsKnown is false if some of the creations may be imports.
	importsKnown bool
}

func firstDeploymentOf(evaluation *eval.Evaluation) firstDeployment {
	targets, importsKnown := evaluation.ImportTargets()
	found := firstDeployment{changes: Changes{}, importsKnown: importsKnown}
	uncertainStems := map[string]bool{}
	for _, resource := range evaluation.Instances() {
		if !resource.Certain() || resource.Resource() == "" {
			found.uncertain = append(found.uncertain, resource.Address)
			stem, _, _ := strings.Cut(resource.Address, "[*]")
			uncertainStems[stem] = true
			continue
		}
		change := ResourceChange{Address: resource.Address, Action: Create, instance: instanceOfEvaluated(resource)}
		if targets[resource.Address] {
			change.Action = Import
			delete(targets, resource.Address)
		}
		found.changes = append(found.changes, change)
	}
	for _, target := range slices.Sorted(maps.Keys(targets)) {
		if liesWithin(target, uncertainStems) {
			found.changes = append(found.changes, ResourceChange{Address: target, Action: Import})
		} else {
			found.undeclaredImports = append(found.undeclaredImports, target)
		}
	}
	return found
}

// liesWithin reports whether an address continues one of the stems, with a key or with what a module holds.
func liesWithin(address string, stems map[string]bool) bool {
	for i, r := range address {
		if (r == '[' || r == '.') && stems[address[:i]] {
			return true
		}
	}
	return false
}

func (f firstDeployment) complete() bool { return len(f.uncertain) == 0 && f.importsKnown }

func (f firstDeployment) summary() string {
	if len(f.uncertain) > 0 {
		return "at least " + f.changes.Summary()
	}
	return f.changes.Summary()
}

func (f firstDeployment) String() string {
	paragraphs := []string{f.changes[:min(len(f.changes), maxListed)].String()}
	if more := len(f.changes) - maxListed; more > 0 {
		paragraphs[0] += fmt.Sprintf("\n    and %d more", more)
	}
	if len(f.uncertain) > 0 {
		paragraphs = append(paragraphs, "It is not known yet which instances these have:\n\n  + "+
			strings.Join(f.uncertain, "\n  + "))
	}
	if len(f.undeclaredImports) > 0 {
		paragraphs = append(paragraphs, "Import blocks name these, which the template does not have, so they are not "+
			"imported:\n\n  "+strings.Join(f.undeclaredImports, "\n  "))
	}
	if !f.importsKnown {
		paragraphs = append(paragraphs, "An import block computes its target, so some of these may not be created.")
	}
	if f.changes.Counts()[Import] > 0 {
		paragraphs = append(paragraphs, "An imported resource is updated where it differs from the template. "+
			"The apply makes a preview first, and stops if one would be replaced.")
	}
	return joinParagraphs(paragraphs...)
}
