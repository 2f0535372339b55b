package official

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"
)

// Diagnostics are the provider's errors. RFS shows no warnings.
type Diagnostics = []*tfprotov6.Diagnostic

// fields is a request, in the JSON form of its message.
type fields map[string]any

type value struct {
	MsgPack []byte `json:"msgpack"`
}

// reply has the fields of all responses that are used.
type reply struct {
	Diagnostics []struct {
		Severity        tfprotov6.DiagnosticSeverity
		Summary, Detail string
		Attribute       *path
	}
	UpgradedState, PlannedState value
	RequiresReplace             []*path
}

type path struct {
	Steps []struct {
		AttributeName, ElementKeyString *string
		ElementKeyInt                   int `json:",string"`
	}
}

func (p *path) convert() *tftypes.AttributePath {
	if p == nil {
		return nil
	}
	converted := tftypes.NewAttributePath()
	for _, step := range p.Steps {
		switch {
		case step.AttributeName != nil:
			converted = converted.WithAttributeName(*step.AttributeName)
		case step.ElementKeyString != nil:
			converted = converted.WithElementKeyString(*step.ElementKeyString)
		default:
			converted = converted.WithElementKeyInt(step.ElementKeyInt)
		}
	}
	return converted
}

func (r reply) errors() (errs Diagnostics) {
	for _, d := range r.Diagnostics {
		if d.Severity == tfprotov6.DiagnosticSeverityError {
			errs = append(errs, &tfprotov6.Diagnostic{
				Severity: d.Severity, Summary: d.Summary, Detail: d.Detail, Attribute: d.Attribute.convert(),
			})
		}
	}
	return errs
}

func (p *Provider) ask(ctx context.Context, settings Settings, method string, request fields) (reply, error) {
	var answer reply
	response, err := p.call(ctx, settings, method, request)
	if err == nil {
		err = decode(response, &answer)
	}
	return answer, err
}

// ValidateSettings checks a provider block.
func (p *Provider) ValidateSettings(ctx context.Context, block *tfprotov6.DynamicValue) (Diagnostics, error) {
	if diags, ok := p.validated.Load(string(block.MsgPack)); ok {
		return diags.(Diagnostics), nil
	}
	answer, err := p.ask(ctx, nil, "PrepareProviderConfig", fields{"config": value{block.MsgPack}})
	if err == nil {
		p.validated.Store(string(block.MsgPack), answer.errors())
	}
	return answer.errors(), err
}

// ValidateResource checks a resource block.
func (p *Provider) ValidateResource(
	ctx context.Context, typeName string, block *tfprotov6.DynamicValue,
) (Diagnostics, error) {
	request := fields{"type_name": typeName, "config": value{block.MsgPack}}
	answer, err := p.ask(ctx, nil, "ValidateResourceTypeConfig", request)
	return answer.errors(), err
}

// ValidateDataSource checks a data block.
func (p *Provider) ValidateDataSource(
	ctx context.Context, typeName string, block *tfprotov6.DynamicValue,
) (Diagnostics, error) {
	request := fields{"type_name": typeName, "config": value{block.MsgPack}}
	answer, err := p.ask(ctx, nil, "ValidateDataSourceConfig", request)
	return answer.errors(), err
}

// Upgrade reads a resource from the state, which another release may have written.
func (p *Provider) Upgrade(
	ctx context.Context, settings Settings, req *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	answer, err := p.ask(ctx, settings, "UpgradeResourceState", fields{
		"type_name": req.TypeName, "version": req.Version, "raw_state": fields{"json": req.RawState.JSON},
	})
	return &tfprotov6.UpgradeResourceStateResponse{
		UpgradedState: &tfprotov6.DynamicValue{MsgPack: answer.UpgradedState.MsgPack},
		Diagnostics:   answer.errors(),
	}, err
}

// Plan plans one resource. The provider's private state is left out: only an apply needs it.
func (p *Provider) Plan(
	ctx context.Context, settings Settings, req *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	answer, err := p.ask(ctx, settings, "PlanResourceChange", fields{
		"type_name":          req.TypeName,
		"prior_state":        value{req.PriorState.MsgPack},
		"proposed_new_state": value{req.ProposedNewState.MsgPack},
		"config":             value{req.Config.MsgPack},
	})
	resp := &tfprotov6.PlanResourceChangeResponse{
		PlannedState:                &tfprotov6.DynamicValue{MsgPack: answer.PlannedState.MsgPack},
		Diagnostics:                 answer.errors(),
		UnsafeToUseLegacyTypeSystem: true,
	}
	for _, path := range answer.RequiresReplace {
		resp.RequiresReplace = append(resp.RequiresReplace, path.convert())
	}
	return resp, err
}
