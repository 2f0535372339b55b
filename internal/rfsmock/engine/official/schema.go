package official

import (
	"encoding/json"
	"strings"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// A Schema describes a provider block, a resource type or a data source.
type Schema struct {
	Version int64 `json:",string"`
	Block   `json:"block"`
}

// A Block is the body of a resource or of a nested block.
type Block struct {
	Attributes []Attribute
	BlockTypes []NestedBlock
}

// An Attribute is an argument, a result or both.
type Attribute struct {
	Name                                    string
	Type                                    Type
	Required, Optional, Computed, Sensitive bool
}

// A NestedBlock is a list, a set or a single one of blocks. The SDK makes no other kind.
type NestedBlock struct {
	TypeName           string
	Block              Block
	Nesting            tfprotov6.SchemaNestedBlockNestingMode
	MinItems, MaxItems int64 `json:",string"`
}

// A Type is that of an attribute.
type Type struct {
	Cty  cty.Type
	wire tftypes.Type
}

// UnmarshalJSON reads a type, which the protocol gives as JSON within bytes.
func (t *Type) UnmarshalJSON(text []byte) error {
	var inner []byte
	if err := json.Unmarshal(text, &inner); err != nil {
		return err
	}
	if err := t.Cty.UnmarshalJSON(inner); err != nil {
		return err
	}
	var err error
	t.wire, err = tftypes.ParseJSONType(inner) //nolint:staticcheck // It has no successor.
	return err
}

// Type returns the type of the block's value.
func (b Block) Type() cty.Type { return b.Empty().Type() }

// Empty returns the value of a block in which nothing is written.
func (b Block) Empty() cty.Value {
	attributes := map[string]cty.Value{}
	for _, attribute := range b.Attributes {
		attributes[attribute.Name] = cty.NullVal(attribute.Type.Cty)
	}
	for _, nested := range b.BlockTypes {
		switch element := nested.Block.Type(); nested.Nesting {
		case tfprotov6.SchemaNestedBlockNestingModeList:
			attributes[nested.TypeName] = cty.ListValEmpty(element)
		case tfprotov6.SchemaNestedBlockNestingModeSet:
			attributes[nested.TypeName] = cty.SetValEmpty(element)
		default:
			attributes[nested.TypeName] = cty.NullVal(element)
		}
	}
	return cty.ObjectVal(attributes)
}

// Wire returns the schema as it is given to Terraform.
func (s *Schema) Wire() *tfprotov6.Schema {
	return &tfprotov6.Schema{Version: s.Version, Block: s.wire()}
}

func (b Block) wire() *tfprotov6.SchemaBlock {
	block := &tfprotov6.SchemaBlock{}
	for _, a := range b.Attributes {
		block.Attributes = append(block.Attributes, &tfprotov6.SchemaAttribute{
			Name: a.Name, Type: a.Type.wire,
			Required: a.Required, Optional: a.Optional, Computed: a.Computed, Sensitive: a.Sensitive,
		})
	}
	for _, n := range b.BlockTypes {
		block.BlockTypes = append(block.BlockTypes, &tfprotov6.SchemaNestedBlock{
			TypeName: n.TypeName, Block: n.Block.wire(), Nesting: n.Nesting, MinItems: n.MinItems, MaxItems: n.MaxItems,
		})
	}
	return block
}

// A catalog holds the provider's thousands of schemas as they came. A run decodes the few that it needs.
type catalog struct {
	provider               *Schema
	resources, dataSources protoreflect.Map
}

func newCatalog(response proto.Message) (*catalog, error) {
	message := response.ProtoReflect()
	field := func(name protoreflect.Name) protoreflect.Value {
		return message.Get(message.Descriptor().Fields().ByName(name))
	}
	c := &catalog{provider: &Schema{}}
	c.resources, c.dataSources = field("resource_schemas").Map(), field("data_source_schemas").Map()
	return c, decode(field("provider").Message().Interface(), c.provider)
}

func (c *catalog) hasResourceWithPrefix(prefix string) (found bool) {
	c.resources.Range(func(name protoreflect.MapKey, _ protoreflect.Value) bool {
		found = strings.HasPrefix(name.String(), prefix)
		return !found
	})
	return found
}

// Schemas is the part of the provider that one run uses.
type Schemas struct {
	Provider               *Schema
	Resources, DataSources map[string]*Schema
}

// Schemas returns the schemas of those of the named types that the provider has.
func (p *Provider) Schemas(resources, dataSources []string) (schemas Schemas, err error) {
	schemas.Provider = p.schemas.provider
	if schemas.Resources, err = pick(p.schemas.resources, resources); err == nil {
		schemas.DataSources, err = pick(p.schemas.dataSources, dataSources)
	}
	return schemas, err
}

func pick(all protoreflect.Map, names []string) (map[string]*Schema, error) {
	picked := map[string]*Schema{}
	for _, name := range names {
		found := all.Get(protoreflect.ValueOfString(name).MapKey())
		if !found.IsValid() || picked[name] != nil {
			continue
		}
		picked[name] = &Schema{}
		if err := decode(found.Message().Interface(), picked[name]); err != nil {
			return nil, err
		}
	}
	return picked, nil
}
