package config

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
)

// A scope follows the references of one module, through its locals, variables and calls, to the resources they read.
type scope struct {
	module *Module
	usage  Usage
	caller *scope    // nil for the root module
	given  Variables // of the root module
	call   string    // the name of the module block in the caller
	called map[string]*scope
	known  map[string]origins // locals, variables and calls that were already followed
}

// symbols are the names that a block or a for expression brings into scope.
type symbols map[string]origins

func (s symbols) with(name string, value origins) symbols {
	extended := symbols{}
	maps.Copy(extended, s)
	extended[name] = value
	return extended
}

func newScope(module *Module, usage Usage) *scope {
	s := &scope{module: module, usage: usage, called: map[string]*scope{}, known: map[string]origins{}}
	for name, child := range module.calls {
		called := newScope(child, usage)
		called.caller, called.call = s, name
		s.called[name] = called
	}
	return s
}

// traceModule follows every expression in the module and in those that it calls.
func (s *scope) traceModule() {
	for _, block := range s.module.content.members() {
		switch block.name {
		case "resource":
			s.traceResources(block, s.usage.Resources)
		case "data":
			s.traceResources(block, s.usage.DataSources)
		case "module":
			for _, call := range block.members() {
				s.traceBody(call, s.repetition(call), nil)
			}
		default:
			s.traceBody(block, nil, nil)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(s.called)) {
		s.called[name].traceModule()
	}
}

func (s *scope) traceResources(block item, shapes Shapes) {
	for _, resourceType := range block.members() {
		for _, resource := range resourceType.members() {
			self := origins{{shape: shapes[resourceType.name], part: instances}}
			s.traceBody(resource, s.repetition(resource).with("self", self), shapes[resourceType.name])
			for _, triggers := range resource.find("lifecycle", "replace_triggered_by") {
				s.traceAll(triggers.references(), nil)
			}
		}
	}
}

// traceBody follows the expressions of a block. Its shape is nil unless the block belongs to a provider.
func (s *scope) traceBody(body item, names symbols, shape *Shape) {
	for _, member := range body.members() {
		mayBeBlock := member.value == nil || member.json && len(member.members()) > 0
		switch {
		case member.name == "dynamic":
			for _, dynamic := range member.members() {
				content := &Shape{Fields: Shapes{"content": shape.field(dynamic.name)}}
				s.traceBody(dynamic, names.with(iteratorName(dynamic), s.iterator(dynamic, names)), content)
			}
		case mayBeBlock:
			s.traceBody(member, names, shape.field(member.name))
		default:
			s.trace(member.value, names).flowInto(shape.field(member.name))
		}
	}
}

func iteratorName(dynamic item) string {
	for _, iterator := range dynamic.find("iterator") {
		for _, name := range iterator.references() {
			return hcl.ExprAsKeyword(name)
		}
	}
	return dynamic.name
}

// repetition returns the symbols that for_each gives a resource or a call.
func (s *scope) repetition(block item) symbols {
	return symbols{"each": s.iterator(block, nil)}
}

func (s *scope) iterator(block item, names symbols) origins {
	value := s.traceItems(block.find("for_each"), names).element(0)
	return origins{{fields: map[string]origins{"value": value}}}
}

func (s *scope) traceItems(items []item, names symbols) origins {
	return s.traceAll(item{body: items}.expressions(), names)
}

// resolve returns the object that a reference begins with, and the steps that remain.
func (s *scope) resolve(reference hcl.Traversal, names symbols) (origins, hcl.Traversal) {
	root := reference.RootName()
	if value, ok := names[root]; ok {
		return value, reference[1:]
	}
	if len(reference) < 2 {
		return nil, nil
	}
	second, _ := reference[1].(hcl.TraverseAttr)
	switch {
	case root == "local" || root == "var" || root == "module":
		return s.named(root, second.Name), reference[2:]
	case root == "data" && len(reference) > 2 && s.usage.DataSources[second.Name] != nil:
		return origins{{shape: s.usage.DataSources[second.Name], part: instances}}, reference[3:]
	case s.usage.Resources[root] != nil:
		return origins{{shape: s.usage.Resources[root], part: instances}}, reference[2:]
	}
	return nil, nil
}

// named follows a local, a variable or a module call, once.
func (s *scope) named(kind, name string) origins {
	key := kind + "." + name
	if value, ok := s.known[key]; ok {
		return value
	}
	s.known[key] = nil // a cycle ends here, and Terraform reports it
	switch {
	case kind == "local":
		s.known[key] = s.traceItems(s.module.content.find("locals", name), nil)
	case kind == "var" && s.caller != nil:
		call := item{body: s.caller.module.content.find("module", s.call, "*")}
		s.known[key] = s.caller.traceItems(call.find(name), s.caller.repetition(call))
	case kind == "module" && s.called[name] != nil:
		s.known[key] = s.called[name].outputs()
	}
	return s.known[key]
}

// outputs returns the module as its caller sees it.
func (s *scope) outputs() origins {
	outputs := &origin{fields: map[string]origins{}}
	for _, output := range s.module.content.find("output", "*") {
		outputs.fields[output.name] = s.traceItems(output.find("value"), nil)
	}
	call := item{body: s.caller.module.content.find("module", s.call, "*")}
	if len(call.find("count"))+len(call.find("for_each")) > 0 {
		return collectionOf(origins{outputs})
	}
	return origins{outputs}
}
