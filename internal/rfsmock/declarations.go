package rfsmock

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclparse"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

// declarations is what RFS knows of a template's root module without running it.
type declarations struct {
	variables  []declaredVariable
	outputs    []string
	hasImports bool
	modules    []string // the rf:// sources that it calls
}

type declaredVariable struct {
	Name        string          `json:"name"`
	Type        string          `json:"type,omitempty"`
	Description string          `json:"description,omitempty"`
	Default     json.RawMessage `json:"default,omitempty"`
	Sensitive   bool            `json:"sensitive"`
	Nullable    bool            `json:"nullable"`
	Validations []validation    `json:"validations,omitempty"`
}

type validation struct {
	Condition    string `json:"condition"`
	ErrorMessage string `json:"error_message"`
}

func (d declarations) variable(name string) (declaredVariable, bool) {
	i := slices.IndexFunc(d.variables, func(v declaredVariable) bool { return v.Name == name })
	if i < 0 {
		return declaredVariable{}, false
	}
	return d.variables[i], true
}

var (
	rootSchema = &hcl.BodySchema{Blocks: []hcl.BlockHeaderSchema{
		{Type: "variable", LabelNames: []string{"name"}},
		{Type: "output", LabelNames: []string{"name"}},
		{Type: "import"},
	}}
	variableSchema = &hcl.BodySchema{
		Attributes: []hcl.AttributeSchema{
			{Name: "type"}, {Name: "description"}, {Name: "default"}, {Name: "sensitive"}, {Name: "nullable"},
		},
		Blocks: []hcl.BlockHeaderSchema{{Type: "validation"}},
	}
)

// readDeclarations takes what it can understand. Finding fault is the engine's job.
func readDeclarations(files map[string][]byte) declarations {
	found := declarations{modules: engine.ModuleSources(files)}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !atRoot(name) || !isConfiguration(name) {
			continue
		}
		source := sourceFile{text: files[name], isJSON: isJSON(name)}
		parse := hclparse.NewParser().ParseHCL
		if source.isJSON {
			parse = hclparse.NewParser().ParseJSON
		}
		file, _ := parse(source.text, name)
		root, _, _ := file.Body.PartialContent(rootSchema)
		for _, block := range root.Blocks {
			switch block.Type {
			case "variable":
				found.variables = append(found.variables, source.variable(block))
			case "output":
				found.outputs = append(found.outputs, block.Labels[0])
			case "import":
				found.hasImports = true
			}
		}
	}
	return found
}

type sourceFile struct {
	text   []byte
	isJSON bool
}

func (f sourceFile) variable(block *hcl.Block) declaredVariable {
	body, _, _ := block.Body.PartialContent(variableSchema)
	v := declaredVariable{
		Name:        block.Labels[0],
		Type:        f.expression(body.Attributes["type"]),
		Description: literal(body.Attributes["description"]),
		Sensitive:   literal(body.Attributes["sensitive"]) == "true",
		Nullable:    literal(body.Attributes["nullable"]) != "false",
	}
	if attribute := body.Attributes["default"]; attribute != nil {
		v.Default = json.RawMessage("null")
		if value, problems := attribute.Expr.Value(nil); !problems.HasErrors() {
			v.Default, _ = ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
		}
	}
	for _, rule := range body.Blocks {
		attributes, _ := rule.Body.JustAttributes()
		condition := f.expression(attributes["condition"])
		if !f.isJSON {
			condition = "${" + condition + "}"
		}
		v.Validations = append(v.Validations, validation{condition, literal(attributes["error_message"])})
	}
	return v
}

// expression is an attribute as its author wrote it.
func (f sourceFile) expression(attribute *hcl.Attribute) string {
	if attribute == nil || f.isJSON {
		return literal(attribute)
	}
	return string(attribute.Expr.Range().SliceBytes(f.text))
}

// literal is the text of a constant string, number or bool, and otherwise empty.
func literal(attribute *hcl.Attribute) string {
	if attribute == nil {
		return ""
	}
	value, _ := attribute.Expr.Value(nil)
	text, err := convert.Convert(value, cty.String)
	if err != nil || !text.IsKnown() || text.IsNull() {
		return ""
	}
	return text.AsString()
}

const analysesPath = "/v1/{project_id}/template-analyses"

var analysisOperations = []operation{
	{"ParseTemplateVariables", "POST " + analysesPath + "/variables", 200, (*Server).parseTemplateVariables},
}

func (s *Server) parseTemplateVariables(c *call) (any, error) {
	var source templateSource
	if err := c.decode(&source); err != nil {
		return nil, err
	}
	_, declared, err := s.loadCheckedTemplate(c.project, source)
	if err != nil {
		return nil, err
	}
	variables := slices.Clone(declared.variables)
	if s.config.Readings.BareTypes {
		for i, v := range variables {
			variables[i].Type, _, _ = strings.Cut(v.Type, "(")
		}
	}
	return struct {
		Variables []declaredVariable `json:"variables,omitempty"`
	}{unordered(c, len(s.requests), variables)}, nil
}
