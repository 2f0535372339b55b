package standin

import (
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/config"
)

func schemas(shapes config.Shapes) map[string]*tfprotov6.Schema {
	all := make(map[string]*tfprotov6.Schema, len(shapes))
	for name, shape := range shapes {
		all[name] = &tfprotov6.Schema{Block: schemaBlock(shape)}
	}
	return all
}

// schemaBlock accepts anything: every attribute is optional and of any type.
func schemaBlock(shape *config.Shape) *tfprotov6.SchemaBlock {
	block := &tfprotov6.SchemaBlock{}
	for _, name := range slices.Sorted(maps.Keys(shape.Fields)) {
		if field := shape.Fields[name]; field.Block {
			block.BlockTypes = append(block.BlockTypes, &tfprotov6.SchemaNestedBlock{
				TypeName: name, Nesting: tfprotov6.SchemaNestedBlockNestingModeList, Block: schemaBlock(field),
			})
		} else {
			block.Attributes = append(block.Attributes, &tfprotov6.SchemaAttribute{
				Name: name, Type: tftypes.DynamicPseudoType, Optional: true, Computed: field.Read,
			})
		}
	}
	return block
}

// wireType is the type that Terraform derives from the schema of a resource. A list of blocks is of dynamic type as
// soon as one attribute in it is, and [finish] leaves no block without one.
func wireType(resource *config.Shape) cty.Type {
	attributes := make(map[string]cty.Type, len(resource.Fields))
	for name := range resource.Fields {
		attributes[name] = cty.DynamicPseudoType
	}
	return cty.Object(attributes)
}

// finish gives a resource type its id, and each of its empty blocks an attribute.
func finish(resource *config.Shape) {
	id := resource.Fields.Add("id")
	*id = config.Shape{Read: true, Type: id.Type, Separator: id.Separator, Parts: id.Parts}
	padBlocks(resource)
}

func padBlocks(shape *config.Shape) {
	if len(shape.Fields) == 0 {
		shape.Fields.Add("id")
	}
	for _, field := range shape.Fields {
		if field.Block {
			padBlocks(field)
		}
	}
}

// makeRoom adds the attributes that an object has to a shape, so that they can be seen to go once the
// template drops them.
func makeRoom(shape *config.Shape, object cty.Value) {
	for name, value := range attributesOf(object) {
		if value.IsNull() {
			continue
		}
		if field := shape.Fields.Add(name); field.Block {
			for _, element := range elementsOf(value) {
				makeRoom(field, element)
			}
		}
	}
}

// attributesOf returns the attributes of an object or map, and none for any other value.
func attributesOf(value cty.Value) map[string]cty.Value {
	hasAttributes := value.Type().IsObjectType() || value.Type().IsMapType()
	if value.IsNull() || !value.IsKnown() || !hasAttributes {
		return nil
	}
	return value.AsValueMap()
}

// elementsOf returns the elements of a sequence. Any other value is its own one element, as a lone JSON block is.
func elementsOf(value cty.Value) []cty.Value {
	switch kind := value.Type(); {
	case value.IsNull():
		return nil
	case value.IsKnown() && (kind.IsTupleType() || kind.IsListType() || kind.IsSetType()):
		return value.AsValueSlice()
	}
	return []cty.Value{value}
}
