package provider

import (
	"cmp"
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

type templateVariablesData struct {
	regionModel
	TemplateBody types.String       `tfsdk:"template_body"`
	TemplateDir  types.String       `tfsdk:"template_dir"`
	TemplateURI  types.String       `tfsdk:"template_uri"`
	Variables    []declaredVariable `tfsdk:"variables"`
}

type declaredVariable struct {
	Name        string               `tfsdk:"name"`
	Type        types.String         `tfsdk:"type"`
	Description types.String         `tfsdk:"description"`
	DefaultJSON types.String         `tfsdk:"default_json"`
	Sensitive   bool                 `tfsdk:"sensitive"`
	Nullable    bool                 `tfsdk:"nullable"`
	Validations []variableValidation `tfsdk:"validations"`
}

type variableValidation struct {
	Condition    string `tfsdk:"condition"`
	ErrorMessage string `tfsdk:"error_message"`
}

var templateVariablesDataSource = &dataSourceType[templateVariablesData]{
	name:   "template_variables",
	noun:   "the template's variables",
	schema: templateVariablesSchema,
	read:   readTemplateVariables,
}

func templateVariablesSchema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "Has RFS read the variables that a template declares.",
		Attributes: map[string]schema.Attribute{
			"template_body": schema.StringAttribute{
				Optional:            true,
				MarkdownDescription: "The template, in HCL or JSON. Give this, `template_dir` or `template_uri`.",
				Validators: []validator.String{
					stringvalidator.LengthAtLeast(1),
					stringvalidator.ExactlyOneOf(path.MatchRoot("template_dir"), path.MatchRoot("template_uri")),
				},
			},
			"template_dir": schema.StringAttribute{
				Optional: true, Validators: notEmpty, MarkdownDescription: "A directory that holds the template.",
			},
			"template_uri": schema.StringAttribute{
				Optional: true, Sensitive: true,
				MarkdownDescription: "A pre-signed or public link to a `.tf`, `.tf.json` or `.zip` file in OBS.",
				Validators:          []validator.String{isLink{".tf", ".tf.json", ".zip"}},
			},
			"variables": computedList("The variables, by name.", map[string]schema.Attribute{
				"name":        computedString("The variable's name."),
				"type":        computedString("The type, as RFS spells it."),
				"description": computedString("The variable's description."),
				"default_json": computedString("The default, for `jsondecode`. Null if there is none, if it is null, " +
					"and for a sensitive variable."),
				"sensitive": computedBool("Whether the variable is declared sensitive."),
				"nullable":  computedBool("Whether the variable may be null."),
				"validations": computedList("The variable's `validation` blocks.", map[string]schema.Attribute{
					"condition":     computedString("The expression that must hold."),
					"error_message": computedString("What is shown if it does not."),
				}),
			}),
		},
	}
}

func readTemplateVariables(ctx context.Context, op *operation, m *templateVariablesData) error {
	source := templateModel{TemplateBody: m.TemplateBody, TemplateDir: m.TemplateDir, TemplateURI: m.TemplateURI}
	loaded, err := source.withoutVariables().load(ctx, op)
	if err != nil {
		return err
	}
	request, err := loaded.Payload(ctx, op.client, op.artifactBucket)
	if err != nil {
		return err
	}
	variables, err := op.client.ParseVariables(ctx, request)
	slices.SortFunc(variables, func(a, b rfs.Variable) int { return cmp.Compare(a.Name, b.Name) })
	m.Variables = make([]declaredVariable, len(variables))
	for i, variable := range variables {
		m.Variables[i] = declaredVariableFrom(variable)
	}
	return err
}

func declaredVariableFrom(variable rfs.Variable) declaredVariable {
	declared := declaredVariable{
		Name: variable.Name, Type: stringOrNull(variable.Type), Description: stringOrNull(variable.Description),
		Sensitive: variable.Sensitive, Nullable: variable.Nullable, Validations: []variableValidation{},
	}
	if !variable.Sensitive {
		declared.DefaultJSON = stringOrNull(variable.DefaultJSON)
	}
	for _, validation := range variable.Validations {
		declared.Validations = append(declared.Validations, variableValidation(validation))
	}
	return declared
}
