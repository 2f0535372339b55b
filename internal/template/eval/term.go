package eval

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// term says how a value comes about, so that two values can be told to be the same although neither is known.
type term struct {
	// digest is equal for terms that compute the same from the same attributes, however they are written.
	digest [sha256.Size]byte
	// value is cty.NilVal unless it is wholly known.
	value cty.Value
	// inputs are the terms that it is computed from.
	inputs []*term
	// keys is set if the term is an object or a tuple of its inputs.
	keys    []cty.Value
	isTuple bool
	// instance is set if the term is that instance, or one attribute of it.
	instance  *Instance
	attribute string
	// volatile means that it may differ each time that it is computed.
	volatile bool
	marks    marks
	// beforeMarking is set if the term only declares another one sensitive.
	beforeMarking *term
	// secretKeys means that keys may come from a sensitive value.
	secretKeys bool
}

func (t *term) known() bool { return t.value != cty.NilVal }

func (t *term) hasShape() bool { return t.keys != nil }

// computed is the result of an operation that is not looked into.
func computed(operation string, inputs ...*term) *term {
	t := &term{inputs: inputs}
	spelling := fmt.Appendf(nil, "%q", operation)
	for _, input := range inputs {
		spelling = append(spelling, input.digest[:]...)
		t.volatile, t.marks = t.volatile || input.volatile, t.marks.then(input.marks)
	}
	t.digest = sha256.Sum256(spelling)
	return t
}

// opaqueTerm is a value of which nothing can be said, not even that it holds no secret.
func opaqueTerm() *term { return &term{volatile: true, marks: oneMark} }

func knownTerm(value cty.Value, marks marks) *term {
	spelling, err := ctyjson.Marshal(value, cty.DynamicPseudoType)
	if err != nil {
		return opaqueTerm() // JSON has no infinity.
	}
	return &term{digest: sha256.Sum256(spelling), value: value, marks: marks}
}

// knowing returns the term of the value itself if that is wholly known, and otherwise t.
func (t *term) knowing(value cty.Value) *term {
	if t.known() || !value.IsWhollyKnown() {
		return t
	}
	return knownTerm(value, t.marks)
}

func tupleTerm(elements []*term) *term {
	t := computed("tuple", elements...)
	t.keys, t.isTuple = make([]cty.Value, len(elements)), true
	for i := range elements {
		t.keys[i] = cty.NumberIntVal(int64(i))
	}
	return t
}

func objectTerm(entries map[string]*term) *term {
	names := slices.Sorted(maps.Keys(entries))
	keys, inputs := make([]cty.Value, len(names)), make([]*term, len(names))
	for i, name := range names {
		keys[i], inputs[i] = cty.StringVal(name), entries[name]
	}
	t := computed(fmt.Sprintf("object %q", names), inputs...)
	t.keys = keys
	return t
}

// shaped gives a known object or tuple its shape.
func (t *term) shaped() *term {
	if !t.known() || !isStructural(t.value) {
		return t
	}
	var elements []*term
	entries := map[string]*term{}
	for key, element := range t.value.Elements() {
		elements = append(elements, knownTerm(element, t.marks))
		entries[keyText(key)] = elements[len(elements)-1]
	}
	if isMapping(t.value) {
		object := objectTerm(entries)
		object.secretKeys = t.marks.sensitive()
		return object
	}
	return tupleTerm(elements)
}

// isStructural is true of an object or a tuple, whose parts need not share a type.
func isStructural(value cty.Value) bool {
	return hasElements(value) && (value.Type().IsObjectType() || value.Type().IsTupleType())
}

// entries returns the parts of a term that has a shape, by the text of their keys.
func (t *term) entries() map[string]*term {
	entries := make(map[string]*term, len(t.keys))
	for i, key := range t.keys {
		entries[keyText(key)] = t.inputs[i]
	}
	return entries
}

// keyText writes the index 0 and the key "0" alike, since either selects the other.
func keyText(key cty.Value) string {
	if key.Type() == cty.Number && !key.IsNull() {
		return key.AsBigFloat().Text('f', -1)
	}
	return textOf(key)
}

// at is the element or the attribute under a known key.
func (t *term) at(key cty.Value) *term {
	if t.beforeMarking != nil {
		return t.beforeMarking.at(key).marked()
	}
	if t.instance != nil && t.attribute == "" && textOf(key) != "" {
		return t.instance.attributeTerm(textOf(key))
	}
	if i := t.position(keyText(key)); i >= 0 {
		return t.inputs[i]
	}
	return computed("index", t, knownTerm(key, unmarked))
}

// position is -1 for a key that the term lacks. The keys of a tuple are in the order of numbers, not of text.
func (t *term) position(key string) int {
	i, found := slices.BinarySearchFunc(t.keys, key, func(candidate cty.Value, key string) int {
		text := keyText(candidate)
		if t.isTuple && len(text) != len(key) {
			return len(text) - len(key)
		}
		return slices.Compare([]byte(text), []byte(key))
	})
	if !found {
		return -1
	}
	return i
}
