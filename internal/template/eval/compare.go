package eval

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// Difference is what a later template does to one instance. Whether a change replaces it, only its provider knows.
type Difference struct {
	// Before is nil for an instance that is added, and After for one that is deleted.
	Before, After *Instance
	// Arguments are those that may change, in an instance that stays.
	Arguments []string
}

// Instance is the later of the two.
func (d Difference) Instance() *Instance { return cmp.Or(d.After, d.Before) }

// providerArgument stands for the settings of the providers, on which every resource depends.
const providerArgument = "provider"

// comparison holds two evaluations against each other.
type comparison struct {
	before  map[string]*Instance // by the address that they have afterwards
	deleted []*Instance
	steady  steadiness
	pending map[scopedDeclaration]bool
	changed map[*Instance][]string

	steadyMarks     steadiness
	providersDiffer bool // in their settings
}

// Compare lists, by address, every instance that may differ.
// The earlier evaluation must not have been used yet, since its terms have to take the addresses after the moves.
func Compare(before, after *Evaluation) (differences []Difference) {
	before.renames = after.moves()
	c := &comparison{
		before: map[string]*Instance{}, pending: map[scopedDeclaration]bool{}, changed: map[*Instance][]string{},
	}
	c.steady = newSteadiness(c.keeps)
	c.steadyMarks = newSteadiness(func(after *Instance, _ string) bool { return len(c.remarked(after)) == 0 })
	for instance := range before.everyInstance() {
		c.before[instance.identity()] = instance
	}
	stays := map[*Instance]bool{}
	for instance := range after.everyInstance() {
		stays[c.before[instance.identity()]] = true
	}
	c.deleted = slices.DeleteFunc(before.Instances(), func(instance *Instance) bool { return stays[instance] })
	c.providersDiffer = !c.same(before.providersTerm(), after.providersTerm())

	for _, instance := range after.Instances() {
		earlier := c.before[instance.identity()]
		if arguments := c.changedArguments(instance); earlier == nil || len(arguments) > 0 {
			differences = append(differences, Difference{Before: earlier, After: instance, Arguments: arguments})
		}
	}
	for _, instance := range c.deleted {
		differences = append(differences, Difference{Before: instance})
	}
	slices.SortStableFunc(differences, func(a, b Difference) int {
		return cmp.Compare(a.Instance().Address, b.Instance().Address)
	})
	return differences
}

// identity is the address once it has moved. Terraform itself moves a resource to and from the index 0.
func (i *Instance) identity() string {
	return strings.TrimSuffix(destination(i.Address, i.scope.renames), "[0]")
}

// providersTerm stands for all provider blocks, since which one a resource uses is not followed.
func (e *Evaluation) providersTerm() *term {
	settings := map[string]*term{}
	for instance := range e.everyInstance() {
		if instance.declaration.kind == providerKind {
			for _, name := range instance.argumentNames() {
				settings[instance.Address+" "+name] = instance.argumentTerm(name)
			}
		}
	}
	return objectTerm(settings)
}

// changedArguments is nil for an instance that is added.
func (c *comparison) changedArguments(after *Instance) []string {
	before := c.before[after.identity()]
	if changed, compared := c.changed[after]; compared || before == nil {
		return changed
	}
	c.changed[after] = []string{"depends_on"} // for whatever refers to itself

	changed := map[string]bool{}
	for _, name := range slices.Concat(before.argumentNames(), after.argumentNames()) {
		if !c.sameArgument(before, after, name) && !after.ignores(name) {
			changed[name] = true
		}
	}
	if after.declaration.kind == moduleKind { // It is not known what waits for an update inside.
		for _, name := range c.remarked(after) {
			changed[name] = true
		}
	}
	for _, name := range before.noLongerIgnored(after) {
		changed[name] = true
	}
	providerMayDiffer := c.providersDiffer || before.providerChoice() != after.providerChoice()
	if after.declaration.kind != providerKind && providerMayDiffer {
		changed[providerArgument] = true
	}
	if after.declaration.kind == dataKind && c.isDeferred(after) {
		changed["depends_on"] = true
	}
	if !after.Certain() && !c.sameRepetition(before, after) {
		changed[cmp.Or(after.declaration.repetition(), "count")] = true
	}
	if c.isTriggered(after) {
		changed["replace_triggered_by"] = true
	}
	c.changed[after] = slices.Sorted(maps.Keys(changed))
	return c.changed[after]
}

func (c *comparison) isTriggered(after *Instance) bool {
	if after.declaration.replacedBy == nil {
		return false
	}
	triggers := after.scope.termOf(after.declaration.replacedBy, after)
	return !c.steady.of(triggers) || !c.steadyMarks.of(triggers)
}

// providerChoice says which providers the block, and the module calls around it, ask for.
func (i *Instance) providerChoice() string {
	choices := []string{i.declaration.constant("provider")}
	for call := i.scope.call; call != nil; call = call.scope.call {
		if providers := call.declaration.constant("providers"); providers != "" {
			choices = append(choices, providers)
		}
	}
	return strings.Join(choices, " from ")
}

func (i *Instance) ignores(argument string) bool {
	ignored := i.declaration.ignored
	return ignored["all"] != nil || slices.Contains(ignored[argument], argument)
}

// noLongerIgnored returns the arguments that may catch up with edits which ignore_changes has held back.
func (i *Instance) noLongerIgnored(after *Instance) (arguments []string) {
	if i.ignores("all") {
		arguments = after.argumentNames()
	}
	for argument, paths := range i.declaration.ignored {
		isDropped := func(path string) bool { return !slices.Contains(after.declaration.ignored[argument], path) }
		if argument != "all" && slices.ContainsFunc(paths, isDropped) {
			arguments = append(arguments, argument)
		}
	}
	return slices.DeleteFunc(arguments, after.ignores)
}

func (c *comparison) sameArgument(before, after *Instance, name string) bool {
	earlier, later := before.argumentOrNull(name), after.argumentOrNull(name)
	if after.mayTakeAnyType() {
		return c.steady.same(earlier, later)
	}
	return c.same(earlier, later)
}

// mayTakeAnyType reports whether an argument may keep the type that it is given, as those of terraform_data do.
// The official provider is built on an SDK that has no such arguments.
func (i *Instance) mayTakeAnyType() bool {
	return !strings.HasPrefix(strings.TrimPrefix(i.declaration.address, "data."), "huaweicloud_")
}

func (i *Instance) argumentOrNull(name string) *term {
	if i.declaration.arguments[name] == nil {
		return knownTerm(cty.NullVal(cty.DynamicPseudoType), unmarked)
	}
	return i.argumentTerm(name)
}

// sameRepetition compares the count or for_each of two instances, and of the module calls around them.
func (c *comparison) sameRepetition(before, after *Instance) bool {
	for ; before != nil && after != nil; before, after = before.scope.call, after.scope.call {
		if !after.key.IsKnown() && !c.same(before.repetitionTerm(), after.repetitionTerm()) {
			return false
		}
	}
	return before == nil && after == nil
}

// same reports whether two terms are sure to convert to the same value. For that, a list is as good as a tuple.
func (c *comparison) same(before, after *term) bool {
	switch {
	case before.known() && after.known():
		return bytes.Equal(plainJSON(before.value), plainJSON(after.value))
	case before.hasShape() && after.hasShape() && slices.EqualFunc(before.keys, after.keys, cty.Value.RawEquals):
		return slices.EqualFunc(before.inputs, after.inputs, c.same)
	default:
		return c.steady.same(before, after)
	}
}

func plainJSON(value cty.Value) []byte {
	text, _ := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON() // knownTerm has done the same.
	return text
}

// keeps reports whether an attribute is sure to keep its value.
// Any change of the instance counts as a replacement, which changes all that its block does not set.
func (c *comparison) keeps(after *Instance, attribute string) bool {
	if c.before[after.identity()] == nil {
		return false
	}
	changed := c.changedArguments(after)
	if after.sets(attribute) {
		return !slices.Contains(changed, attribute)
	}
	return len(changed) == 0
}

// sets reports whether a resource's attribute is sure to be what its block says.
func (i *Instance) sets(attribute string) bool {
	_, partlyIgnored := i.declaration.ignored[attribute]
	isArgument := i.declaration.kind == resourceKind && i.declaration.arguments[attribute] != nil
	if !isArgument || partlyIgnored || i.ignores(attribute) {
		return false
	}
	// A provider may compute what is null, and the attributes of a nested block.
	argument := i.argumentTerm(attribute)
	return argument.known() && !argument.value.IsNull() && isFlat(argument.value)
}

// isFlat is true of a primitive, and of a collection of primitives.
func isFlat(value cty.Value) bool {
	return !hasElements(value) || !slices.ContainsFunc(value.AsValueSlice(), hasElements)
}
