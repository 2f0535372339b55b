package deploy

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Protection holds the patterns of protected_resources.
type Protection []string

// Adds reports whether it has a pattern that an earlier one lacks.
func (p Protection) Adds(earlier Protection) bool {
	return slices.ContainsFunc(p, func(pattern string) bool { return !slices.Contains(earlier, pattern) })
}

// Protected holds, for each pattern that has matched any, the sorted identities of its resources.
type Protected map[string][]string

// identityOf tells resources apart under any address. An id alone would not: a bucket's policy has the bucket's.
func identityOf(i instance, physicalID string) string { return i.resourceType() + " " + physicalID }

func (c ResourceChange) identity() string { return identityOf(c.instance, c.ID) }

// covers reports whether every pattern has matched a resource.
func (p Protected) covers(protection Protection) bool {
	return !slices.ContainsFunc(protection, func(pattern string) bool { return len(p[pattern]) == 0 })
}

// protector is a Protection as it applies to the resources that a stack holds.
type protector struct {
	patterns  Protection
	protected Protected
	deployed  []instance
	moves     []template.Move
	// patternOf gives the pattern that protects an identity, and types holds the types of those resources.
	patternOf map[string]string
	types     map[string]bool
}

// protector finds what each pattern protects: what it matches now, and what it matched earlier under another address.
func (p Protection) protector(earlier Protected, resources []rfs.Resource, moves []template.Move) protector {
	result := protector{
		patterns: p, protected: Protected{}, moves: moves, patternOf: map[string]string{}, types: map[string]bool{},
	}
	for _, resource := range resources {
		result.deployed = append(result.deployed, instanceOf(resource))
	}
	for _, text := range p {
		wanted := parsePattern(text)
		result.protect(text, resources, func(resource rfs.Resource) bool {
			identity := identityOf(instanceOf(resource), resource.PhysicalID)
			_, matchedEarlier := slices.BinarySearch(earlier[text], identity)
			return matchedEarlier || wanted.matches(instanceOf(resource))
		})
		if len(result.protected[text]) == 0 {
			destinations := wanted.destinations(moves)
			result.protect(text, resources, func(resource rfs.Resource) bool {
				return destinations[instanceOf(resource).resource]
			})
		}
	}
	return result
}

func (p protector) protect(text string, resources []rfs.Resource, covers func(rfs.Resource) bool) {
	for _, resource := range resources {
		if resource.PhysicalID != "" && covers(resource) {
			identity := identityOf(instanceOf(resource), resource.PhysicalID)
			p.protected[text] = append(p.protected[text], identity)
			p.patternOf[identity] = text
			p.types[resource.Type] = true
		}
	}
	slices.Sort(p.protected[text])
}

// destinations returns the other names that moves lead to from a resource that the pattern names.
func (p pattern) destinations(moves []template.Move) map[string]bool {
	reached := map[string]bool{}
	for grew := true; grew; {
		grew = false
		for _, move := range moves {
			fromNamed := p.names(move.From) || reached[move.From]
			if fromNamed && move.From != move.To && !reached[move.To] {
				reached[move.To], grew = true, true
			}
		}
	}
	return reached
}

// threatens reports whether a change destroys a protected resource. One without an id may be any of its type.
func (p protector) threatens(change ResourceChange) bool {
	if !change.destroys() {
		return false
	}
	mayBeAny := change.ID == "" && p.types[change.instance.resourceType()]
	return mayBeAny || p.patternOf[change.identity()] != "" || p.matches(change.instance)
}

func (p protector) matches(i instance) bool {
	return slices.ContainsFunc(p.patterns, func(text string) bool { return parsePattern(text).matches(i) })
}

// movedNote explains a refusal that no pattern seems to call for.
func (p protector) movedNote(threatened Changes) string {
	for _, change := range threatened {
		if text := p.patternOf[change.identity()]; text != "" && !p.matches(change.instance) {
			return fmt.Sprintf(". A resource stays protected when it moves: %s was matched by %s", change.Address, text)
		}
	}
	return ""
}

// unmatched returns the patterns that match nothing deployed or planned. Those whose resource exists under other keys
// are misspelt, and the rest absent. planned is nil if nothing is to be deployed.
func (p protector) unmatched(planned Changes) (misspelt, absent []string) {
	known := slices.Clone(p.deployed)
	for _, change := range planned {
		known = append(known, change.instance)
	}
	for _, text := range p.patterns {
		wanted := parsePattern(text)
		// A preview does not list a resource that only moves.
		arrives := planned != nil && slices.ContainsFunc(p.moves, func(move template.Move) bool {
			return wanted.names(move.To) && p.mayBePending(move)
		})
		switch {
		case len(p.protected[text]) > 0, arrives, slices.ContainsFunc(known, wanted.matches):
			continue
		case slices.ContainsFunc(known, func(i instance) bool { return wanted.names(i.resource) }):
			misspelt = append(misspelt, text)
		default:
			absent = append(absent, text)
		}
	}
	return misspelt, absent
}

// mayBePending is false for a move that has nothing left to move, as long after it was made.
func (p protector) mayBePending(move template.Move) bool {
	deployed := slices.ContainsFunc(p.deployed, func(i instance) bool { return i.resource == move.From })
	chained := slices.ContainsFunc(p.moves, func(earlier template.Move) bool { return earlier.To == move.From })
	return deployed || chained
}

// checkPatterns refuses patterns that protect nothing although their resource is there.
func (p protector) checkPatterns(planned Changes) error {
	misspelt, _ := p.unmatched(planned)
	if len(misspelt) == 0 {
		return nil
	}
	return fmt.Errorf("protected_resources has %s, which protects nothing: the resource exists, but only under other "+
		"keys. Correct the key, or leave the index out to protect every instance, and apply that",
		strings.Join(misspelt, " and "))
}

// absentFrom returns the patterns that name no resource of a template, for when RFS cannot be asked.
func (p Protection) absentFrom(t *template.Template) []string {
	if t == nil || len(p) == 0 {
		return nil
	}
	names, complete := t.ResourceNames()
	return slices.DeleteFunc(slices.Clone(p), func(text string) bool {
		return !complete || slices.ContainsFunc(names, parsePattern(text).names)
	})
}

func (s *Stack) warnOfUnmatched(patterns []string) {
	if len(patterns) > 0 {
		s.warn("Some protected_resources of %s match nothing",
			"The stack has no resource that matches "+strings.Join(patterns, " or ")+".")
	}
}

// TrackProtected returns what the protection covers now. If RFS does not say, the earlier ids serve until it does.
func (s *Stack) TrackProtected(
	ctx context.Context, protection Protection, earlier Protected, deployed *template.Template,
) Protected {
	if len(protection) == 0 {
		return nil
	}
	resources, err := s.Resources(ctx)
	if err != nil {
		return earlier
	}
	return protection.protector(earlier, resources, movesOf(deployed)).protected
}
