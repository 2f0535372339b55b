package rfs

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"
)

// Variable is the service's reading of a variable block.
type Variable struct {
	Name, Type, Description string
	// DefaultJSON is empty if there is no default, or if it is null. It is in clear even for a sensitive variable.
	DefaultJSON         string
	Sensitive, Nullable bool
	Validations         []Validation
}

// Validation is a validation block of a variable.
type Validation struct{ Condition, ErrorMessage string }

// ParseVariables has RFS read the variables that the payload's template declares.
func (c *Client) ParseVariables(ctx context.Context, payload Payload) ([]Variable, error) {
	reply, err := call(ctx, c, api.ParseTemplateVariables, &model.ParseTemplateVariablesRequest{
		Body: &model.ParseTemplateVariablesRequestBody{
			TemplateBody: optional(payload.TemplateBody), TemplateUri: optional(payload.TemplateURI),
		},
	}, idempotent)
	return each(value(reply).Variables, variableFrom), err
}

func variableFrom(wire model.VariableResponse) Variable {
	variable := Variable{
		Name:        value(wire.Name),
		Type:        expression(wire.Type),
		Description: value(wire.Description),
		Sensitive:   value(wire.Sensitive),
		Nullable:    wire.Nullable == nil || *wire.Nullable,
		Validations: each(wire.Validations, func(validation model.VariableValidationResponse) Validation {
			return Validation{Condition: expression(validation.Condition), ErrorMessage: value(validation.ErrorMessage)}
		}),
	}
	if wire.Default != nil {
		text, _ := json.Marshal(*wire.Default) // it has just been read from JSON
		variable.DefaultJSON = string(text)
	}
	return variable
}

// expression reads an expression, without the ${...} that RFS may put around it.
func expression(field *string) string {
	text := value(field)
	if strings.HasPrefix(text, "${") && strings.HasSuffix(text, "}") {
		return text[len("${") : len(text)-len("}")]
	}
	return text
}
