package template

import (
	"crypto/sha256"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/eval"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/port"
)

// file is what the provider needs to know of one .tf or .tf.json file.
type file struct {
	fileKey
	text string // as written
	sum  [sha256.Size]byte

	variables []variableBlock
	outputs   []outputBlock
	resources []string // "type.name"
	calls     []moduleCall
	moves     []Move
	imports   bool // has import blocks

	forbidden Problems // valid Terraform that RFS refuses
	warnings  Problems
	portable  *port.File
	// evaluable reads the same syntax tree as portable, but only when it is asked to.
	evaluable func() *eval.File
}

type fileKey struct {
	label string // what the user calls the file
	raw   string
	json  bool
}

func readFile(key fileKey) (*file, error) {
	r := fileCache.get(key, len(key.raw), func() result[*file] {
		f, err := parseFile(key)
		return result[*file]{f, err}
	})
	return r.value, r.err
}

const blueprintKey = "tosca_definitions_version"

var (
	fileSchema = schemaOf([]string{blueprintKey},
		blockOf("terraform"), blockOf("provider", "name"), blockOf("variable", "name"), blockOf("locals"),
		blockOf("resource", "type", "name"), blockOf("data", "type", "name"), blockOf("module", "name"),
		blockOf("output", "name"), blockOf("check", "name"), blockOf("import"), blockOf("moved"), blockOf("removed"))
	terraformSchema = schemaOf(nil, blockOf("backend", "type"), blockOf("cloud"))
	resourceSchema  = schemaOf([]string{"count"}, blockOf("provisioner", "type"))
	moduleSchema    = schemaOf([]string{"source", "version", "count"})
	outputSchema    = schemaOf([]string{"sensitive"})

	commentedJSON = regexp.MustCompile(`^(\s*(#|//).*\n)+\s*\{`)
	bareFileName  = regexp.MustCompile(`^[^\s"{=]+\.(tf|json|zip)\n$`)
)

func parseFile(key fileKey) (*file, error) {
	text, err := writtenText(key.label, key.raw)
	if err != nil {
		return nil, err
	}
	f := &file{fileKey: key, text: text, sum: sha256.Sum256([]byte(key.raw))}
	r := fileReader{file: f}
	body, problems := r.parse()
	if problems != nil {
		return nil, f.explain(problems)
	}
	content := pick(body, fileSchema)
	if version := content.Attributes[blueprintKey]; version != nil {
		return nil, legacyBlueprint(f.label, version.Range.Start.Line)
	}
	f.portable = port.Scan(port.Source{Text: text, JSON: f.json, ParseString: r.parseString}, content.Blocks)
	for _, block := range content.Blocks {
		r.block(block)
	}
	if err := r.syntax.asError(); err != nil {
		return nil, err
	}
	f.evaluable = sync.OnceValue(func() *eval.File { return eval.ReadFile(body, text) })
	return f, nil
}

// explain replaces a syntax error by its cause, for the things that people mistake for a template.
func (f *file) explain(syntax Problems) Problems {
	if blueprint := findBlueprint(f.label, f.text); blueprint != nil {
		return blueprint
	}
	if commentedJSON.MatchString(f.text) {
		return problemf(f.label, 1, `JSON does not allow comments; use a property named "//"`)
	}
	if bareFileName.MatchString(clean(f.text)) {
		return problemf(f.label, 1, "this is the name of a file, not its content; read it with file()")
	}
	return syntax
}

func findBlueprint(name, text string) Problems {
	if at := strings.Index(text, blueprintKey); at >= 0 {
		return legacyBlueprint(name, lineAt(text, at))
	}
	return nil
}

func legacyBlueprint(name string, line int) Problems {
	return problemf(name, line, "this is a TOSCA blueprint for the legacy AOS service, and RFS runs only Terraform "+
		"templates; convert it with provider::rfs::from_tosca(), or with the data source rfs_blueprint before "+
		"Terraform 1.8")
}

// fileReader fills a file from its blocks.
type fileReader struct {
	*file
	guard     guard
	evaluator evaluator
	syntax    Problems // errors in the expressions inside JSON strings
}

func (r *fileReader) parse() (hcl.Body, Problems) {
	if r.json {
		body, diags := parseJSON(r.label, r.text)
		if diags.HasErrors() {
			// The detail of this one error repeats the unquoted text, which may be a variable's default.
			mayQuoteValue := diags[0].Summary == "Invalid JSON keyword"
			return nil, firstError(r.label, diags, !mayQuoteValue)
		}
		return body, nil
	}
	body, diags := parseHCL(r.label, r.text)
	if diags.HasErrors() {
		return nil, firstError(r.label, diags, true)
	}
	if len(body.Attributes) > 0 {
		var lines []int
		for _, attr := range body.Attributes {
			lines = append(lines, attr.SrcRange.Start.Line)
		}
		first := slices.Min(lines)
		return nil, problemf(r.label, first, "an argument stands outside any block, as in a file of variables")
	}
	return body, nil
}

func (r *fileReader) block(block *hcl.Block) {
	switch block.Type {
	case "terraform":
		for _, inner := range pick(block.Body, terraformSchema).Blocks {
			r.forbid(inner.DefRange, "RFS keeps the state itself and does not allow a %s block", inner.Type)
		}
	case "variable":
		r.variable(block)
	case "resource":
		r.resource(block)
	case "module":
		r.module(block)
	case "output":
		r.output(block)
	case "import":
		r.imports = true
	case "moved":
		r.move(block)
	}
}

func (r *fileReader) resource(block *hcl.Block) {
	content := pick(block.Body, resourceSchema)
	r.resources = append(r.resources, block.Labels[0]+"."+block.Labels[1])
	for _, provisioner := range content.Blocks {
		r.forbid(provisioner.DefRange, "RFS does not allow provisioners")
	}
	r.checkCount(content.Attributes["count"])
}

func (r *fileReader) module(block *hcl.Block) {
	attributes := pick(block.Body, moduleSchema).Attributes
	r.checkCount(attributes["count"])
	source, ok := r.constant(attributes["source"], cty.String)
	if !ok {
		return
	}
	call := moduleCall{name: block.Labels[0], source: source.AsString(), at: attributes["source"].Expr.Range()}
	if version, ok := r.constant(attributes["version"], cty.String); ok {
		call.version, call.versionAt = version.AsString(), &attributes["version"].Range
	}
	r.calls = append(r.calls, call)
}

func (r *fileReader) output(block *hcl.Block) {
	attributes := pick(block.Body, outputSchema).Attributes
	sensitive := r.constantBool(attributes["sensitive"])
	r.outputs = append(r.outputs, outputBlock{name: block.Labels[0], sensitive: sensitive})
}

func (r *fileReader) forbid(at hcl.Range, format string, args ...any) {
	r.forbidden = append(r.forbidden, problemf(r.label, at.Start.Line, format, args...)...)
}

func (r *fileReader) checkCount(count *hcl.Attribute) {
	if n, ok := r.constant(count, cty.Number); ok && n.GreaterThan(cty.NumberIntVal(MaxCount)).True() {
		warning := problemf(r.label, count.Range.Start.Line, "count is above the limit of %d", MaxCount)
		r.warnings = append(r.warnings, warning...)
	}
}

// evaluate returns the value of an expression, which is unknown if it needs a context or too much work.
func (r *fileReader) evaluate(expr hcl.Expression) cty.Value {
	if native, ok := expr.(hclsyntax.Expression); ok && needsContext(native) {
		return cty.DynamicVal // The evaluator rewrites what it is given, and others read this one too.
	}
	v, diags := r.evaluator.value(expr)
	if diags.HasErrors() {
		return cty.DynamicVal
	}
	return v
}

func needsContext(expr hclsyntax.Expression) (needs bool) {
	visit(expr, func(node hclsyntax.Node) {
		_, isCall := node.(*hclsyntax.FunctionCallExpr)
		needs = needs || isCall
	})
	return needs || len(expr.Variables()) > 0
}

// constant returns the value of an attribute that needs no context, converted as Terraform would:
// "false" is a bool. It reports false for an attribute that is missing, null or anything else.
func (r *fileReader) constant(attr *hcl.Attribute, want cty.Type) (cty.Value, bool) {
	if attr == nil {
		return cty.NilVal, false
	}
	v := r.evaluate(attr.Expr)
	if !v.IsKnown() || v.IsNull() || tooCostlyAs(want, v) {
		return cty.NilVal, false
	}
	v, err := convert.Convert(v, want)
	return v, err == nil
}

// constantBool returns nil where constant reports false.
func (r *fileReader) constantBool(attr *hcl.Attribute) *bool {
	if v, ok := r.constant(attr, cty.Bool); ok {
		return new(v.True())
	}
	return nil
}
