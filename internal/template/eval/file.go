package eval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// File is what evaluation needs of one .tf or .tf.json file. It does not change once it has been read.
type File struct {
	declarations []*declaration
	moves        []move
	// imports holds the target of each import block.
	imports []string
	// rebindings identify the moved and removed blocks, which can put another object at an address.
	rebindings []string
	warnings   []Finding
}

// kind is the type of the block that declares something.
type kind string

const (
	variableKind kind = "variable"
	localKind    kind = "locals"
	resourceKind kind = "resource"
	dataKind     kind = "data"
	moduleKind   kind = "module"
	outputKind   kind = "output"
	providerKind kind = "provider"
)

// declaration is a named thing in a module.
type declaration struct {
	kind kind
	// address is how its module refers to it, such as var.name or data.type.name.
	address string
	at      hcl.Range
	// arguments have each type of nested block as a list of objects. A local and an output have theirs under "value".
	arguments   map[string]*expression
	validations []validation
	// ignored holds the paths in ignore_changes, by the argument that they start with, or "all".
	ignored map[string][]string
	// replacedBy is replace_triggered_by.
	replacedBy *expression
}

type validation struct{ condition, message *expression }

var fileSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
	{Type: "variable", LabelNames: []string{"name"}},
	{Type: "locals"},
	{Type: "resource", LabelNames: []string{"type", "name"}},
	{Type: "data", LabelNames: []string{"type", "name"}},
	{Type: "module", LabelNames: []string{"name"}},
	{Type: "output", LabelNames: []string{"name"}},
	{Type: "provider", LabelNames: []string{"name"}},
	{Type: "moved"},
	{Type: "import"},
	{Type: "removed"},
	{Type: "ephemeral", LabelNames: []string{"type", "name"}},
	{Type: "action", LabelNames: []string{"type", "name"}},
}}

// ReadFile leaves the parsed body of a file as it is. Its text must be within the limits of package template.
func ReadFile(body hcl.Body, text string) *File {
	f := &File{}
	for _, block := range contentOf(body, fileSchema).Blocks {
		f.warnOfNewerBlock(block)
		switch block.Type {
		case "variable":
			f.declare(block, "var.", nil).validations = f.readValidations(block.Body)
		case "locals":
			f.readLocals(block)
		case "resource":
			f.warnOfBannedType(block)
			f.declare(block, block.Labels[0]+".", argumentsOf(block)).readLifecycle(block.Body)
		case "data":
			f.declare(block, "data."+block.Labels[0]+".", argumentsOf(block))
		case "module", "provider":
			f.declare(block, block.Type+".", argumentsOf(block))
		case "output":
			f.declare(block, "output.", pickArguments(block.Body, "value", "sensitive"))
		case "import":
			f.imports = append(f.imports, importTarget(block))
		case "moved", "removed":
			f.readRebinding(block, text)
		}
	}
	return f
}

func (f *File) declare(block *hcl.Block, prefix string, arguments map[string]hclsyntax.Expression) *declaration {
	d := &declaration{
		kind: kind(block.Type), address: prefix + block.Labels[len(block.Labels)-1], at: block.DefRange,
		arguments: make(map[string]*expression, len(arguments)),
	}
	for name, syntax := range arguments {
		d.arguments[name] = f.expression(syntax)
	}
	if alias := d.constant("alias"); d.kind == providerKind && alias != "" {
		d.address += "." + alias
	}
	f.declarations = append(f.declarations, d)
	return d
}

func (f *File) expression(syntax hclsyntax.Expression) *expression {
	f.warnOfNewerFunctions(syntax)
	return expressionOf(syntax)
}

func (f *File) readLocals(block *hcl.Block) {
	attributes, _ := block.Body.JustAttributes()
	for name, attribute := range attributes {
		f.declarations = append(f.declarations, &declaration{
			kind: localKind, address: "local." + name, at: attribute.NameRange,
			arguments: map[string]*expression{"value": f.expression(native(attribute.Expr))},
		})
	}
}

func (f *File) readValidations(variable hcl.Body) (validations []validation) {
	for _, block := range blocksOf(variable, "validation") {
		arguments := pickArguments(block.Body, "condition", "error_message")
		if len(arguments) == 2 {
			condition, message := f.expression(arguments["condition"]), f.expression(arguments["error_message"])
			validations = append(validations, validation{condition, message})
		}
	}
	return validations
}

func (d *declaration) readLifecycle(resource hcl.Body) {
	for _, lifecycle := range blocksOf(resource, "lifecycle") {
		settings := attributesOf(lifecycle.Body, "ignore_changes", "replace_triggered_by")
		if list := settings["ignore_changes"]; list != nil {
			d.ignored = ignoredIn(list.Expr)
		}
		if list := settings["replace_triggered_by"]; list != nil {
			d.replacedBy = expressionOf(triggersIn(list.Expr))
		}
	}
}

func ignoredIn(list hcl.Expression) map[string][]string {
	paths, diags := hcl.ExprList(list)
	if diags.HasErrors() {
		paths = []hcl.Expression{list}
	}
	ignored := map[string][]string{}
	for _, path := range paths {
		if steps, diags := hcl.AbsTraversalForExpr(path); !diags.HasErrors() {
			ignored[steps.RootName()] = append(ignored[steps.RootName()], spell(steps))
		}
	}
	return ignored
}

// triggersIn is unknown for a list in JSON, whose references are plain strings.
func triggersIn(list hcl.Expression) hclsyntax.Expression {
	if syntax, isNative := list.(hclsyntax.Expression); isNative {
		return syntax
	}
	return literal(cty.DynamicVal, list.Range())
}

// constant returns an argument that is written as a plain string, or nothing.
func (d *declaration) constant(name string) string {
	argument := d.arguments[name]
	if argument == nil || len(argument.references) > 0 {
		return ""
	}
	return textOf(valueOf(argument.syntax, new(meter).context()))
}
