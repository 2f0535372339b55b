package deploy

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/eval"
)

// PlanCreation checks the goal of a stack that does not exist yet, and shows what it will hold. It asks RFS nothing.
// The changes are nil unless they are known to be all, and are not too many.
func (s *Stack) PlanCreation(goal Goal) (Changes, error) {
	s.warnOfIdle(goal.Safeguards.Protection.idleIn(goal.Content.Template))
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

	found := listingOf(goal.Content.Evaluate())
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

// listing is what a template says of its first deployment.
type listing struct {
	changes Changes
	// uncertain has the addresses whose instances are not known, those of private modules among them.
	uncertain []string
	// idleImports are the targets of import blocks that the template does not declare.
	idleImports []string
	// importsKnown is false if some of the creations may be imports.
	importsKnown bool
}

func listingOf(evaluation *eval.Evaluation) listing {
	targets, importsKnown := evaluation.ImportTargets()
	found := listing{changes: Changes{}, importsKnown: importsKnown}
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
			found.idleImports = append(found.idleImports, target)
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

func (l listing) complete() bool { return len(l.uncertain) == 0 && l.importsKnown }

func (l listing) summary() string {
	if len(l.uncertain) > 0 {
		return "at least " + l.changes.Summary()
	}
	return l.changes.Summary()
}

func (l listing) String() string {
	paragraphs := []string{l.changes[:min(len(l.changes), maxListed)].String()}
	if more := len(l.changes) - maxListed; more > 0 {
		paragraphs[0] += fmt.Sprintf("\n    and %d more", more)
	}
	if len(l.uncertain) > 0 {
		paragraphs = append(paragraphs, "It is not known yet which instances these have:\n\n  + "+
			strings.Join(l.uncertain, "\n  + "))
	}
	if len(l.idleImports) > 0 {
		paragraphs = append(paragraphs, "Import blocks name these, which the template does not have, so they are not "+
			"imported:\n\n  "+strings.Join(l.idleImports, "\n  "))
	}
	if !l.importsKnown {
		paragraphs = append(paragraphs, "An import block computes its target, so some of these may not be created.")
	}
	if l.changes.Counts()[Import] > 0 {
		paragraphs = append(paragraphs, "An imported resource is updated where it differs from the template. "+
			"The apply makes a preview first, and stops if one would be replaced.")
	}
	return strings.TrimLeft(strings.Join(paragraphs, "\n\n"), "\n")
}
