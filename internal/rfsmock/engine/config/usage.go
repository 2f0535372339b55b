package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// Usage is how a template uses its providers, which is enough to make up their schemas.
type Usage struct {
	Provider    *Shape // the settings of all providers
	Resources   Shapes // by type
	DataSources Shapes // by type
}

// A Shape is how a template uses a resource type, or an attribute or nested block within one.
type Shape struct {
	Fields Shapes // of the value or, if it is a list, of its elements
	Block  bool   // written as a nested block
	Read   bool   // some expression reads it, so it needs a value
	List   bool   // indexed or iterated over
	Length int    // how many elements literal indexes call for
	Type   cty.Type
	Single bool // given to one(), which allows no second element
	// Sought holds the constants that the value is compared with: `c.name == "internal"` expects to find one.
	Sought []cty.Value
	// Sources are the attributes from which an argument takes its value.
	Sources []*Shape
	// Format is what a function needs the text to be, and Content is how the template uses what it decodes.
	Format  Format
	Content *Shape
	// Separator is where the template splits the text, and Parts is how it uses the pieces.
	Separator string
	Parts     *Shape
}

// A Format is a kind of text that some function insists on.
type Format string

// The formats. The last two are also words that the names of such attributes have.
const (
	JSON   Format = "json"
	Base64 Format = "base64"
	CIDR   Format = "cidr"
	Time   Format = "time"
)

// field returns nil if there is no such shape or field.
func (s *Shape) field(name string) *Shape {
	if s == nil {
		return nil
	}
	return s.Fields[name]
}

// Shapes holds shapes by name.
type Shapes map[string]*Shape

// Add returns the named shape, which it creates if need be.
func (s Shapes) Add(name string) *Shape {
	if s[name] == nil {
		s[name] = &Shape{Fields: Shapes{}}
	}
	return s[name]
}

// Meta-arguments are Terraform's own, and belong to no provider's schema.
var (
	resourceMetaArguments = []string{"count", "for_each", "provider", "depends_on", "lifecycle", "connection"}
	providerMetaArguments = []string{"alias", "version"}
)

// Usage infers the shapes of the types that the template uses: whatever it sets or refers to exists.
func (c *Config) Usage(given Variables) Usage {
	usage := Usage{Provider: &Shape{Fields: Shapes{}}, Resources: Shapes{}, DataSources: Shapes{}}
	for _, module := range c.Modules {
		for _, settings := range module.content.find("provider", "*") {
			usage.Provider.declare(settings, providerMetaArguments)
		}
		usage.Resources.declare(module.content.find("resource", "*"))
		usage.DataSources.declare(module.dataSourceTypes())
	}
	root := newScope(c.Modules[0], usage)
	root.given = given
	root.traceModule()
	return usage
}

func (s Shapes) declare(types []item) {
	for _, resourceType := range types {
		for _, resource := range resourceType.members() {
			shape := s.Add(resourceType.name)
			shape.declare(resource, resourceMetaArguments)
			for _, ignored := range resource.find("lifecycle", "ignore_changes") {
				shape.declareReferenced(ignored.references())
			}
		}
	}
}

// declare adds the arguments and nested blocks of a body. In JSON a block passes for an argument, unless it is dynamic.
func (s *Shape) declare(body item, except []string) (hasBlocks bool) {
	for _, member := range body.members() {
		switch {
		case isComment(member.name) || slices.Contains(except, member.name):
		case member.name == "dynamic" && len(member.find("*", "content")) > 0:
			for _, dynamic := range member.members() {
				for _, content := range dynamic.find("content") {
					block := s.Fields.Add(dynamic.name)
					block.declare(content, nil)
					block.Block, hasBlocks = true, true
				}
			}
		default:
			field := s.Fields.Add(member.name)
			holdsBlocks := field.declare(member, nil)
			if isNativeBlock := member.value == nil; isNativeBlock || holdsBlocks {
				field.Block, hasBlocks = true, true
			}
		}
	}
	return hasBlocks
}

// declareReferenced adds the attributes that references relative to the shape name.
func (s *Shape) declareReferenced(references []hclsyntax.Expression) {
	for _, reference := range references {
		steps, _ := hcl.RelTraversalForExpr(reference) // Terraform reports a bad one
		shape := s
		for _, step := range steps {
			if attribute, ok := step.(hcl.TraverseAttr); ok && attribute.Name != "all" {
				shape = shape.Fields.Add(attribute.Name)
			}
		}
	}
}
