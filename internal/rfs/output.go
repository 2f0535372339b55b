package rfs

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"
	"github.com/zclconf/go-cty/cty"
)

// Masked is what RFS shows in place of a sensitive value.
const Masked = "<sensitive>"

// Output is an output of a stack. The value of a sensitive one cannot be had, and is null.
type Output struct {
	Name, Description string
	Sensitive         bool
	Value             cty.Value
}

// StackOutputs reads a stack's outputs, sorted by name. A busy stack has none.
func (c *Client) StackOutputs(ctx context.Context, stack Ref) ([]Output, error) {
	undecoded := func(wire model.StackOutput) model.StackOutput { return wire }
	listing := paged(undecoded, func(marker *string) (*[]model.StackOutput, *model.PageInfo, error) {
		reply, err := call(ctx, c, api.ListStackOutputs, &model.ListStackOutputsRequest{
			StackName: stack.Name, StackId: optional(stack.ID), Marker: marker,
		})
		return value(reply).Outputs, value(reply).PageInfo, err
	})
	var outputs []Output
	for wire, err := range listing {
		if err != nil {
			return nil, err
		}
		output, err := outputFrom(wire)
		if err != nil {
			return nil, fmt.Errorf("output %q of stack %q: %w", output.Name, stack.Name, err)
		}
		outputs = append(outputs, output)
	}
	slices.SortFunc(outputs, func(a, b Output) int { return strings.Compare(a.Name, b.Name) })
	return outputs, nil
}

func outputFrom(wire model.StackOutput) (output Output, err error) {
	masked := value(wire.Type) == Masked || value(wire.Value) == Masked
	output = Output{
		Name:        value(wire.Name),
		Description: value(wire.Description),
		Sensitive:   value(wire.Sensitive) || masked,
		Value:       cty.NullVal(cty.DynamicPseudoType),
	}
	if !output.Sensitive && wire.Value != nil {
		output.Value, err = decodeOutput(*wire.Value, outputType(value(wire.Type)))
	}
	return output, err
}
