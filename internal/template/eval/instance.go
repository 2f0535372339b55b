package eval

import (
	"fmt"
	"math/big"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// Instance is one instance of a resource, a data source or a module call.
type Instance struct {
	// Address is absolute. It has [*] in place of a key that is not known.
	Address string

	scope       *scope
	declaration *declaration
	// key is null without count and for_each, and element is each.value.
	key, element cty.Value
	// called is nil unless this is a call of a module that is at hand.
	called *scope
	terms  map[string]*term
}

// Resource is "type.name". It is empty for the call of a module that is not at hand, which may hold anything.
func (i *Instance) Resource() string {
	if i.declaration.kind == moduleKind {
		return ""
	}
	return i.declaration.address
}

// Key is the count index or the for_each key as RFS writes it. It is empty if there is none, or if it is not known.
func (i *Instance) Key() string {
	text, _ := convert.Convert(i.key, cty.String)
	return textOf(text)
}

// Certain reports whether it is exactly one instance, and does not stand for any number of them.
func (i *Instance) Certain() bool { return i.key.IsKnown() && i.scope.certain() }

// Argument returns what is known of an argument's value. It is null for one that the block does not set.
func (i *Instance) Argument(name string) cty.Value {
	if i.declaration.arguments[name] == nil {
		return cty.NullVal(cty.DynamicPseudoType)
	}
	return i.scope.evaluate(i.declaration.arguments[name], i)
}

// Configures reports whether the instance's block has an argument or a nested block of that name.
func (i *Instance) Configures(name string) bool { return i.declaration.arguments[name] != nil }

// MayBeSensitive reports whether a sensitive value may go into an attribute.
func (i *Instance) MayBeSensitive(attribute string) bool {
	return i.declaration.kind == moduleKind || i.attributeTerm(attribute).marks.sensitive()
}

func (s *scope) certain() bool { return s.call == nil || s.call.Certain() }

// repetition names the argument that repeats the block, or is empty.
func (d *declaration) repetition() string {
	for _, name := range []string{"count", "for_each"} {
		if d.arguments[name] != nil {
			return name
		}
	}
	return ""
}

func (d *declaration) repeated() bool { return d.repetition() != "" }

func indexOf(key cty.Value) string {
	switch {
	case !key.IsKnown():
		return "[*]"
	case key.IsNull():
		return ""
	case key.Type() == cty.Number:
		return "[" + key.AsBigFloat().Text('f', -1) + "]"
	default:
		return fmt.Sprintf("[%q]", textOf(key))
	}
}

// expand returns the instances of a declaration. If they are not known, one with an unknown key stands for them.
func (s *scope) expand(d *declaration) []*Instance {
	if instances, expanded := s.expansions[d]; expanded {
		return instances
	}
	if d.repeated() {
		s.expansions[d] = []*Instance{s.newInstance(d, cty.DynamicVal, cty.DynamicVal)} // for whatever refers to itself
	}
	keys, elements, known := s.keysOf(d)
	if !known {
		return s.expansions[d]
	}
	isAffordable := s.meter.affords(len(keys) * (1 + len(d.arguments)))
	if d.repeated() && !isAffordable {
		return s.expansions[d]
	}
	instances := make([]*Instance, len(keys))
	for i, key := range keys {
		instances[i] = s.newInstance(d, key, elements[i])
	}
	s.expansions[d] = instances
	return instances
}

func (s *scope) keysOf(d *declaration) (keys, elements []cty.Value, known bool) {
	switch {
	case d.arguments["count"] != nil:
		keys, known = countKeys(s.evaluate(d.arguments["count"], nil))
		return keys, keys, known
	case d.arguments["for_each"] != nil:
		return forEachKeys(s.evaluate(d.arguments["for_each"], nil))
	default:
		return []cty.Value{cty.NullVal(cty.String)}, []cty.Value{cty.DynamicVal}, true
	}
}

func countKeys(count cty.Value) (keys []cty.Value, known bool) {
	count, err := convert.Convert(count, cty.Number)
	if err != nil || !count.IsKnown() || count.IsNull() {
		return nil, false
	}
	n, accuracy := count.AsBigFloat().Int64()
	if accuracy != big.Exact || n < 0 || n > maxLength {
		return nil, false
	}
	for i := range n {
		keys = append(keys, cty.NumberIntVal(i))
	}
	return keys, true
}

func forEachKeys(collection cty.Value) (keys, elements []cty.Value, known bool) {
	isMapOrSet := isMapping(collection) || collection.Type().IsSetType()
	if !isMapOrSet || !hasElements(collection) {
		return nil, nil, false
	}
	for key, element := range collection.Elements() {
		if key.Type() != cty.String || !key.IsKnown() || key.IsNull() {
			return nil, nil, false
		}
		keys, elements = append(keys, key), append(elements, element)
	}
	return keys, elements, true
}

func (s *scope) newInstance(d *declaration, key, element cty.Value) *Instance {
	instance := &Instance{
		Address: s.prefix + d.address + indexOf(key), scope: s, declaration: d, key: key, element: element,
	}
	if module := s.module.Calls[d.name()]; d.kind == moduleKind && module != nil {
		if s.depth < maxDepth && s.meter.affords(len(module.inOrder)) {
			instance.called = s.newScope(module, instance)
		}
	}
	return instance
}

func (i *Instance) value() cty.Value {
	if i.called == nil {
		return cty.DynamicVal
	}
	outputs := map[string]cty.Value{}
	for _, d := range i.called.module.inOrder {
		if name, isOutput := strings.CutPrefix(d.address, "output."); isOutput {
			outputs[name] = i.called.value(d)
		}
	}
	return cty.ObjectVal(outputs)
}
