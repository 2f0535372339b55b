package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/function"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/tosca"
)

const (
	blueprintSummary = "Converts a blueprint of AOS, the service before RFS, to a template."
	blueprintGuide   = "[Legacy blueprints](../guides/blueprints.md) lists what is converted and what is inferred."
	blueprintText    = "The blueprint, in YAML or JSON."
)

type fromTOSCAFunction struct{}

func newFromTOSCAFunction() function.Function { return fromTOSCAFunction{} }

func (fromTOSCAFunction) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "from_tosca"
}

func (fromTOSCAFunction) Definition(
	_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse,
) {
	resp.Definition = function.Definition{
		Summary: blueprintSummary,
		MarkdownDescription: blueprintSummary + " The result is formatted HCL, to keep in a file or to pass to " +
			"`template_body`. Comments in it that begin with `Warning:` say what to check before deploying. " +
			"What cannot be converted is an error with its name and line. " + blueprintGuide,
		Parameters: []function.Parameter{function.StringParameter{Name: "text", MarkdownDescription: blueprintText}},
		Return:     function.StringReturn{},
	}
}

func (fromTOSCAFunction) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var text string
	if resp.Error = req.Arguments.Get(ctx, &text); resp.Error != nil {
		return
	}
	converted, err := tosca.Convert(text)
	if err != nil {
		resp.Error = function.NewArgumentFuncError(0, "the blueprint cannot be converted:\n"+printable(err.Error()))
		return
	}
	resp.Error = resp.Result.Set(ctx, converted.Template)
}
