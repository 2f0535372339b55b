package provider

import (
	"bytes"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
)

// shape identifies a stack's configuration, apart from the values of the attributes in which stacks mostly differ.
// The validators of those look at no other attribute.
type shape [sha256.Size]byte

var outsideShape = []string{"name", "description", content.InputVars, content.InputVarsBody}

// ValidateResourceConfig leaves each shape to the framework once, and after that checks only what is outside it.
func (s *shortcuts) ValidateResourceConfig(
	ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest,
) (*tfprotov6.ValidateResourceConfigResponse, error) {
	config := splitStack(req.Config)
	if !isStack(req.TypeName) || config == nil {
		return s.server.ValidateResourceConfig(ctx, req)
	}
	shape := shapeOf(config)
	if _, seen := s.validShapes.load(shape); seen && s.isValidOutsideShape(ctx, config) {
		return &tfprotov6.ValidateResourceConfigResponse{}, nil
	}
	resp, err := s.server.ValidateResourceConfig(ctx, req)
	if err == nil && len(resp.Diagnostics) == 0 {
		s.validShapes.store(shape, true)
	}
	return resp, err
}

func shapeOf(config encodedStack) shape {
	var text bytes.Buffer
	for _, name := range sortedKeys(config) {
		if value := config[name]; len(value) > 0 && !slices.Contains(outsideShape, name) {
			fmt.Fprintf(&text, "%s %d %s", name, len(value), []byte(value))
		}
	}
	return sha256.Sum256(text.Bytes())
}

func (s *shortcuts) isValidOutsideShape(ctx context.Context, encoded encodedStack) bool {
	t := s.try(nil)
	config := s.decoder.model(ctx, encoded)
	if config == nil || config.Name.IsNull() {
		return false
	}
	var texts validator.StringResponse
	for name, text := range map[string]types.String{
		"name": config.Name, "description": config.Description, content.InputVarsBody: config.VarsBody,
	} {
		attribute, _ := s.schema.Attributes[name].(schema.StringAttribute)
		for _, check := range attribute.Validators {
			check.ValidateString(ctx, validator.StringRequest{ConfigValue: text}, &texts)
		}
	}
	var vars validator.DynamicResponse
	attribute, _ := s.schema.Attributes[content.InputVars].(schema.DynamicAttribute)
	for _, check := range attribute.Validators {
		check.ValidateDynamic(ctx, validator.DynamicRequest{ConfigValue: config.Vars}, &vars)
	}
	if len(texts.Diagnostics)+len(vars.Diagnostics) > 0 {
		return false
	}
	return stackResource.validate(ctx, &operation{diags: &t.diags}, config) == nil && t.isUneventful()
}
