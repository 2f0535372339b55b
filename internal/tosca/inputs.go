package tosca

import (
	"slices"
	"strings"
)

type inputType struct {
	kind          kind
	whole, secret bool
}

const enumType = "enum"

var inputTypes = map[string]inputType{
	"string":   {kind: stringKind},
	"ip":       {kind: stringKind},
	"password": {kind: stringKind, secret: true},
	"secret":   {kind: stringKind, secret: true},
	"boolean":  {kind: boolKind},
	"float":    {kind: numberKind},
	"integer":  {kind: numberKind, whole: true},
	enumType:   {kind: stringKind},
}

// pickers are the types, after the dialect's prefix, whose strings the console offered to choose from.
var pickers = []string{
	"APIG.ApiGroup.Id", "CCE.Cluster.Id", "ECS.AvailabilityZone.Name", "ECS.Image.Id", "ECS.KeyPair.Name",
	"ECS.KeyPair.PublicKey", "VPC.EIP.Id", "VPC.EIP.Spec.Name", "VPC.SecurityGroup.Id", "VPC.Subnet.All.Id",
	"VPC.Subnet.Id", "VPC.VPC.Id",
}

// An input becomes a variable.
type input struct {
	inputType
	name, id, description string
	// definition is nil for a variable that stands for a pseudo input.
	definition   *value
	defaultValue *value
	constraints  []entry
	// hasYesOrNo is true if the input has no type, and its default is or holds such a word.
	hasYesOrNo bool
}

func (in *input) expression() expression { return expression{code: "var." + in.id, kind: in.kind} }

func (c *converter) declareInputs(section *value) (inputs []*input) {
	entries := c.entries(withoutOverridden(section), "inputs")
	c.inputs, c.variables = map[string]*input{}, newNames("input", entries, reservedVariables...)
	for _, e := range entries {
		c.allowKeys(e.value, "key of an input",
			"type", "default", "description", "constraints", "invisible", "label", "required", "advanced", "immutable")
		in := &input{name: e.key, id: c.variables.claim(e.key), definition: e.value}
		in.defaultValue = e.value.get("default")
		in.description = c.text(e.value.get("description"), "description")
		in.constraints = c.constraints(e.value.get("constraints"))
		in.inputType = c.inputType(in)
		in.hasYesOrNo = in.kind == anyKind && holdsYesOrNo(in.defaultValue)
		in.secret = c.flag(e.value, "invisible") || in.secret
		c.inputs[e.key] = in
		inputs = append(inputs, in)
	}
	return inputs
}

// withoutOverridden keeps the later of two inputs with one name, as AOS does.
func withoutOverridden(section *value) *value {
	if !section.isMap() {
		return section
	}
	last := map[string]*value{}
	for _, e := range section.entries {
		last[e.key] = e.value
	}
	kept := *section
	overridden := func(e entry) bool { return last[e.key] != e.value }
	kept.entries = slices.DeleteFunc(slices.Clone(section.entries), overridden)
	return &kept
}

func (c *converter) flag(definition *value, key string) bool {
	v := definition.get(key)
	return v != nil && c.convert(v, shape{kind: boolKind, name: key}, scope{constant: true}).code == "true"
}

func (c *converter) inputType(in *input) inputType {
	declared := in.definition.get("type")
	name := c.text(declared, "type")
	t, known := inputTypes[name]
	switch {
	case !declared.isScalar():
		return inputType{}
	case name == enumType:
		return inputType{kind: c.enumKind(in, declared.line)}
	case slices.Contains(pickers, strings.TrimPrefix(name, c.prefix)):
		return inputType{kind: stringKind}
	case !known:
		c.unknown(declared.line, "type of input", name, listKeys(inputTypes, "or")+", or a picker")
	}
	return t
}

// enumKind is the kind that all valid values share, or else string.
func (c *converter) enumKind(in *input, line int) kind {
	values := (&value{entries: in.constraints}).get("valid_values")
	if !values.isList() {
		c.errorf(line, "an enum needs the constraint valid_values, with a list")
		return anyKind
	}
	for _, k := range []kind{numberKind, boolKind} {
		if !slices.ContainsFunc(values.items, func(v *value) bool { return scalar(v, anyKind).kind != k }) {
			return k
		}
	}
	return stringKind
}

func (c *converter) variable(in *input) *block {
	b := newBlock("variable", in.id)
	if in.description != "" {
		b.set("description", quote(in.description))
	}
	if in.kind != anyKind {
		b.set("type", string(in.kind))
	}
	if in.definition == nil {
		return b
	}
	noteRenaming(b, in.name, in.id)
	if v := in.defaultValue; !v.isNull() {
		converted := c.convert(v, shape{kind: in.kind, name: "the default"}, scope{constant: true})
		b.set("default", converted.code)
		if in.secret && converted.code != `""` {
			c.warn(b, v.line, "the default of a sensitive input can be read by all who can read the template")
		}
	}
	if in.secret {
		b.set("sensitive", "true")
	}
	if c.flag(in.definition, "immutable") {
		c.warn(b, in.definition.get("immutable").line, "Terraform cannot keep an immutable input from changing")
	}
	c.addValidations(b, in)
	return b
}

func (f function) getInput() expression {
	name := f.argument.sole()
	if !name.isScalar() {
		return f.usage("the name of an input")
	}
	in := f.inputs[name.text]
	if in == nil {
		return f.getPseudoInput(name.text)
	}
	feedsPassword := f.scope.secret || slices.ContainsFunc(f.want.innerFields(), (*property).holdsSecret)
	in.secret = in.secret || feedsPassword
	e := in.expression()
	f.reads.add(f.scope.reader, e.code, f.line)
	if in.defaultValue != nil {
		e.usualText = in.defaultValue.text
		e.mayBeYesOrNo = in.hasYesOrNo
		f.checkFields(e.code, []*value{in.defaultValue}, f.want)
	}
	return e
}
