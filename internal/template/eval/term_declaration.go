package eval

import (
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// term says how the value of a declaration comes about.
func (s *scope) term(d *declaration) *term {
	if t, found := s.terms[d]; found {
		return t
	}
	s.terms[d] = opaqueTerm() // for whatever refers to itself
	switch d.kind {
	case variableKind:
		s.terms[d] = s.variableTerm(d.name()).knowing(s.value(d))
	case localKind, outputKind:
		s.terms[d] = s.termOf(d.arguments["value"], nil)
		if s.marksForCaller(d) {
			s.terms[d] = s.terms[d].marked()
		}
	default:
		s.terms[d] = s.instancesTerm(d)
	}
	return s.terms[d]
}

func (s *scope) variableTerm(name string) *term {
	variable := s.module.variables[name]
	t := &term{volatile: true}
	if s.call != nil && s.call.declaration.arguments[name] != nil {
		t = s.call.argumentTerm(name)
	}
	mayBeAltered := variable.Type != "" || !variable.Nullable // by a conversion, or by the default in the place of null
	if mayBeAltered || t.known() {
		fallback := &term{}
		if !variable.Nullable && !variable.required() {
			fallback = opaqueTerm().knowing(variable.Default)
			fallback.marks = unmarked
		}
		t = computed("variable "+variable.Type, t, fallback)
	}
	if variable.Sensitive {
		t = t.marked()
	}
	return t
}

func (s *scope) instancesTerm(d *declaration) *term {
	instances := s.expand(d)
	terms, byKey := make([]*term, len(instances)), map[string]*term{}
	for i, instance := range instances {
		terms[i] = instance.term()
		byKey[textOf(instance.key)] = terms[i]
	}
	switch {
	case len(instances) == 1 && !instances[0].key.IsKnown():
		return computed("instances", instances[0].repetitionTerm(), terms[0])
	case d.arguments["count"] != nil:
		return tupleTerm(terms)
	case d.arguments["for_each"] != nil:
		return objectTerm(byKey)
	default:
		return terms[0]
	}
}

func (i *Instance) term() *term {
	if i.called == nil {
		return i.attributeTerm("")
	}
	outputs := map[string]*term{}
	for _, d := range i.called.module.inOrder {
		if name, isOutput := strings.CutPrefix(d.address, "output."); isOutput {
			outputs[name] = i.called.term(d)
		}
	}
	return objectTerm(outputs)
}

// attributeTerm is the whole instance if the name is empty.
func (i *Instance) attributeTerm(name string) *term {
	t := computed(i.identity() + " " + name)
	if i.sets(name) {
		t = computed(i.identity()+" "+name, i.argumentTerm(name))
	}
	t.instance, t.attribute = i, name
	switch {
	case i.declaration.arguments[name] != nil:
		t.marks = i.argumentTerm(name).marks
	case name != "id":
		// A provider may compute an attribute from any argument.
		for _, argument := range i.argumentNames() {
			t.marks = t.marks.then(i.argumentTerm(argument).marks)
		}
	}
	return t
}

func (i *Instance) argumentTerm(name string) *term {
	if t, found := i.terms[name]; found {
		return t
	}
	if i.terms == nil {
		i.terms = map[string]*term{}
	}
	i.terms[name] = opaqueTerm() // for whatever refers to itself
	i.terms[name] = i.scope.termOf(i.declaration.arguments[name], i)
	return i.terms[name]
}

// argumentNames lists, in order, the arguments that are passed on to the provider or the module.
func (i *Instance) argumentNames() (names []string) {
	for name := range i.declaration.arguments {
		if !slices.Contains(metaArguments, name) {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

// repetitionTerm is that of count or for_each.
func (i *Instance) repetitionTerm() *term {
	if argument := i.declaration.arguments[i.declaration.repetition()]; argument != nil {
		return i.scope.expressionTerm(argument)
	}
	return knownTerm(cty.NullVal(cty.String), unmarked)
}

// expressionTerm is termOf for an expression that all instances of a block share.
func (s *scope) expressionTerm(e *expression) *term {
	if s.shared[e] == nil {
		s.shared[e] = opaqueTerm() // for whatever refers to itself
		s.shared[e] = s.termOf(e, nil)
	}
	return s.shared[e]
}

// iterationTerm is count or each.
func (i *Instance) iterationTerm() *term {
	repetition := i.repetitionTerm()
	key, element := computed("key", repetition), computed("element", repetition)
	if i.key.IsKnown() {
		key, element = knownTerm(i.key, unmarked), repetition.at(i.key).knowing(i.element)
	}
	return objectTerm(map[string]*term{"index": key, "key": key, "value": element})
}
