package deploy

import (
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
)

// PlanCreation checks the goal of a stack that does not exist yet, and shows what it will hold. It asks RFS nothing.
// The changes are nil unless they are known to be all.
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
	if goal.Content.Template == nil || !goal.previews() {
		return nil, nil
	}

	changes, uncertain := listCreations(goal.Content)
	imports := goal.Content.Template.HasImports()
	summary, paragraphs := changes.Summary(), []string{changes.String()}
	if len(uncertain) > 0 {
		summary = "at least " + summary
		paragraphs = append(paragraphs, "It is not known yet which instances these have:\n\n  + "+strings.Join(uncertain, "\n  + "))
	}
	if imports {
		paragraphs = append(paragraphs, "The template has import blocks, so some of these are taken over and not created.")
	}
	s.warn("Inside new %s: "+summary, strings.TrimLeft(strings.Join(paragraphs, "\n\n"), "\n"))
	if len(uncertain) > 0 || imports {
		return nil, nil
	}
	return changes, protector{patterns: goal.Safeguards.Protection}.checkPatterns(changes)
}

// listCreations also returns the addresses whose instances are not known, those of private modules among them.
func listCreations(wanted *content.Content) (changes Changes, uncertain []string) {
	changes = Changes{}
	for _, resource := range wanted.Evaluate().Instances() {
		if !resource.Certain() || resource.Resource() == "" {
			uncertain = append(uncertain, resource.Address)
			continue
		}
		changes = append(changes, ResourceChange{Address: resource.Address, Action: Create, instance: instanceOfEvaluated(resource)})
	}
	return changes, uncertain
}
