package tosca

import "cmp"

func (f function) getReference() expression {
	name := f.argument.sole()
	if !name.isScalar() {
		return f.usage("the name of a node")
	}
	n := f.requiredNode(name, f.scope.dependent)
	if n == nil {
		return invalid
	}
	wanted := cmp.Or(f.scope.reference, idAttribute)
	if wanted == idAttribute && n.element.attribute(idAttribute) == nil {
		wanted = nameAttribute
	}
	return f.attribute(n, wanted, f.want.kind)
}

func (f function) getAttribute() expression {
	arguments := f.argument.items
	if len(arguments) < 2 || !arguments[0].isScalar() || !arguments[1].isScalar() {
		return f.usage("[NODE, ATTRIBUTE]")
	}
	n := f.requiredNode(arguments[0], f.scope.dependent)
	switch {
	case n == nil:
		return invalid
	case len(arguments) == 2:
		return f.attribute(n, arguments[1].text, f.want.kind)
	case len(arguments) == 3:
		return f.item(f.attribute(n, arguments[1].text, listKind), arguments[2])
	}
	return f.errorf(f.line, "the attribute %q is no deeper than a list of strings", arguments[1].text)
}

// attribute reads an attribute of a node. It is a list if one is wanted, or if any kind will do and it has several.
func (f function) attribute(n *node, name string, want kind) expression {
	a := n.element.attribute(name)
	if a == nil {
		var known []string
		for _, other := range n.element.Attributes {
			known = append(known, other.Name)
		}
		return f.unknown(f.line, "attribute of "+f.prefix+n.element.Type, name, list(known, "or"))
	}
	if f.scope.early {
		return f.errorf(f.line, "%s cannot decide which resources there are, which a plan must know", f.name)
	}
	single := expression{code: n.address() + "." + a.To, kind: stringKind}
	f.reads.add(f.scope.reader, single.code, f.line)
	all := expression{code: n.address() + "[*]." + a.To, kind: stringsKind, splat: true}
	if a.Shared {
		all = call(stringsKind, "distinct", all)
	}
	yieldsList := a.List || n.repeated && !a.Shared
	isList := want.isList() || want == anyKind && yieldsList
	switch {
	case isList && n.counted():
		return all
	case isList:
		return tuple(stringsKind, single)
	case !n.counted():
		return single
	case f.scope.inText && !n.repeated:
		return call(stringKind, "join", stringLiteral(""), all)
	}
	only := call(stringKind, "one", all)
	only.nullable = true
	return only
}
