package deploy

import (
	"context"
	"fmt"
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// proposal is a deployment that asks to pass the gate.
type proposal struct {
	// effect is nil if there is no preview, and unknownBecause then says why.
	effect         Changes
	unknownBecause error
	// template is nil if it is not known.
	template   *template.Template
	safeguards Safeguards
	protected  Protected
	// madeMoves are as in Record.
	madeMoves []string
	// base is the stack that it starts from, and autoRollback the setting that it runs under.
	base         *rfs.Stack
	autoRollback bool
}

// gatherEvidence looks up what the gate needs beyond the preview. The caller adds what the plan showed.
func (s *Stack) gatherEvidence(ctx context.Context, p proposal) (evidence, error) {
	protection := p.safeguards.Protection
	e := evidence{effect: p.effect, unknownBecause: p.unknownBecause, waived: p.safeguards.Waived}
	e.protector.patterns = protection
	moves := movesOf(p.template)
	mayRollBackMoves := p.autoRollback && len(moves) > 0
	needsResources := len(protection) > 0 || mayRollBackMoves
	if p.effect == nil || !needsResources {
		return e, nil
	}
	resources, err := s.Resources(ctx)
	if err != nil {
		return e, fmt.Errorf("listing the resources that are at stake: %w", err)
	}
	e.protector = protection.protector(p.protected, resources, moves)
	if !p.autoRollback {
		return e, nil
	}
	if moves, err = s.pendingMoves(ctx, p, moves); err != nil {
		return e, err
	}
	e.movedUnderRollback = movedResources(resources, moves, p.effect)
	return e, nil
}

// unknownEffect is the evidence for a deployment or a rollback that has no preview, for the given reason.
func unknownEffect(reason error, safeguards Safeguards) evidence {
	return evidence{
		unknownBecause: reason, waived: safeguards.Waived, protector: protector{patterns: safeguards.Protection},
	}
}

func movesOf(t *template.Template) []template.Move {
	if t == nil {
		return nil
	}
	return t.Moves()
}

// pendingMoves leaves out the moves that the last good deployment has made already.
func (s *Stack) pendingMoves(ctx context.Context, p proposal, moves []template.Move) ([]template.Move, error) {
	without := func(made []string) []template.Move {
		isMade := func(move template.Move) bool { return slices.Contains(made, move.Addresses) }
		return slices.DeleteFunc(slices.Clone(moves), isMade)
	}
	if pending := without(p.madeMoves); len(pending) == 0 || p.base.Status != rfs.DeploymentComplete {
		return pending, nil
	}
	deployed, _, err := s.Template(ctx)
	return without(moveAddresses(deployed)), err
}

func moveAddresses(t *template.Template) (addresses []string) {
	for _, move := range movesOf(t) {
		addresses = append(addresses, move.Addresses)
	}
	return addresses
}

// movedResources names those that get another address, which the template that a rollback returns to does not know.
// RFS does not say which module a resource is in, so the move of a module may concern any.
func movedResources(resources []rfs.Resource, moves []template.Move, effect Changes) (addresses []string) {
	sources := map[string]bool{}
	for _, move := range moves {
		sources[move.From] = true
	}
	planned := map[string]ResourceChange{}
	for _, change := range effect {
		planned[change.identity()] = change
	}
	for _, resource := range resources {
		change, changes := planned[identityOf(instanceOf(resource), resource.PhysicalID)]
		renamed := changes && change.ID != "" && !change.instance.sameAs(instanceOf(resource))
		inMovedBlock := sources[template.WholeModule] || sources[instanceOf(resource).resource]
		if renamed || inMovedBlock {
			addresses = append(addresses, resource.Address())
		}
	}
	slices.Sort(addresses)
	return addresses
}
