package rollout

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
)

// UnsafeError is an edit that one rollout cannot make without giving an instance a mixture of old and new,
// or taking one ahead of its wave. It says how two applies get there.
type UnsafeError struct {
	Reason string

	// Variables are those that the set must keep through a first apply, which makes the rest of the edit.
	// If there are none, the first apply makes none of the edit.
	Variables []string
	// Instance, if set, must keep its overrides of Variables too.
	Instance *Pair
	// Added, if set, is an instance that the first apply adds, and it does nothing else.
	Added *Pair
}

func (e *UnsafeError) Error() string {
	return fmt.Sprintf("no order of operations is safe for this edit. %s\n\nTwo applies get there:\n\n"+
		"1. %s\n2. Make the rest of the edit.", e.Reason, e.firstApply())
}

func (e *UnsafeError) firstApply() string {
	switch {
	case e.Added != nil:
		return fmt.Sprintf("Add the instance %s to targets, and change nothing else.", e.Added)
	case len(e.Variables) == 0:
		return "Apply the template, the variables and the overrides that the set was last given, with no edit."
	}
	quoted := make([]string, len(e.Variables))
	for i, name := range e.Variables {
		quoted[i] = strconv.Quote(name)
	}
	names := strings.Join(quoted, ", ")
	edit := fmt.Sprintf("Make this edit, but keep %s declared in the template and set in vars. "+
		"Where the template still uses one, give it the value that it is to end up with.", names)
	if e.Instance != nil {
		edit += fmt.Sprintf(" In target_vars, keep the present overrides of %s for %s.", names, e.Instance)
	}
	return edit
}

const contentNeedsInstance = "RFS takes a new template or new variables only by deploying an instance that exists"

func (p *planner) noCarrier() error {
	unsafe := &UnsafeError{
		Reason: contentNeedsInstance + ", and each of those is in a later wave, is abandoned, or is to be deleted.",
	}
	if unfinished := p.unfinished(); len(unfinished) > 0 {
		unsafe.Added = &unfinished[0]
		return unsafe
	}
	if leaving := sortedPairs(p.have.Instances); len(leaving) > 0 {
		unsafe.Variables = p.overrides(leaving[0]).outside(p.goal.Fingerprint.Vars)
		return unsafe
	}
	return errors.New(contentNeedsInstance + ", and all are abandoned; add one first")
}

// noRoute explains why a candidate cannot be the carrier. cause is nil if the ledger alone rules it out.
func (p *planner) noRoute(pair Pair, cause error) error {
	overrides := p.overrides(pair)
	if overrides.anyDoubtful() {
		reason := fmt.Sprintf("%s, and it is not known what %s overrides.", contentNeedsInstance, pair)
		return &UnsafeError{Reason: reason}
	}
	why := "its last deployment did not succeed, or the set no longer has its content"
	if cause != nil {
		why = cause.Error()
	}
	changing := slices.DeleteFunc(slices.Sorted(maps.Keys(overrides)), func(name string) bool {
		return overrides[name] == p.wanted[pair].Overrides.digests[name]
	})
	return &UnsafeError{
		Reason: fmt.Sprintf("%s, and %s would get them with its old overrides. Clearing those first takes a "+
			"deployment of what it runs now, but %s.", contentNeedsInstance, pair, why),
		Variables: changing, Instance: &pair,
	}
}

// cannotClear explains why an instance cannot lose its overrides before the set's last variable goes.
func (p *planner) cannotClear(pair Pair) error {
	unsafe := &UnsafeError{
		Reason: fmt.Sprintf("RFS clears overrides only while the set has a variable, so %s would have to be deployed "+
			"first, as it is now. It is in a later wave, or what it runs cannot be deployed again.", pair),
		Variables: slices.Sorted(maps.Keys(p.overrides(pair))),
	}
	// The first apply needs a carrier too.
	candidates := p.candidates()
	if len(candidates) == 0 {
		return p.noCarrier()
	}
	canCarry := func(pair Pair) bool { return len(p.overrides(pair)) == 0 || p.oldContent(pair) != nil }
	if !slices.ContainsFunc(candidates, canCarry) {
		unsafe.Instance = &candidates[0]
		unsafe.Variables = slices.Sorted(maps.Keys(p.overrides(candidates[0])))
	}
	return unsafe
}
