package standin

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/config"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/official"
)

// A Bridge serves one run in place of the official provider. That provider's binary supplies schemas, validation and
// plans, and the bridge invents what would take a cloud: applies, reads and data sources.
//
// The state holds a resource whole, as the official provider's would.
type Bridge struct {
	*Provider
	binary  *official.Provider
	schemas official.Schemas
}

// NewBridge returns a bridge for the types that a provider's template uses, and for those that the state holds.
func NewBridge(provider *Provider, binary *official.Provider, held []string) (*Bridge, error) {
	resources := slices.AppendSeq(slices.Clone(held), maps.Keys(provider.usage.Resources))
	schemas, err := binary.Schemas(resources, slices.Collect(maps.Keys(provider.usage.DataSources)))
	for name, schema := range schemas.Resources {
		expectTypes(schema.Type(), provider.usage.Resources[name])
	}
	for name, schema := range schemas.DataSources {
		expectTypes(schema.Type(), provider.usage.DataSources[name])
	}
	return &Bridge{Provider: provider, binary: binary, schemas: schemas}, err
}

// expectTypes marks the attributes that become arguments of type number or bool, as some ids do.
func expectTypes(kind cty.Type, argument *config.Shape) {
	switch {
	case argument == nil:
	case kind.IsObjectType():
		for name, attribute := range kind.AttributeTypes() {
			expectTypes(attribute, argument.Fields[name])
		}
	case kind.IsCollectionType():
		expectTypes(kind.ElementType(), argument)
	case kind == cty.Number || kind == cty.Bool:
		for _, source := range argument.Sources {
			source.Type = kind
		}
	}
}

// GetProviderSchema offers only the types in use, which spares Terraform thousands.
func (b *Bridge) GetProviderSchema(
	context.Context, *tfprotov6.GetProviderSchemaRequest,
) (*tfprotov6.GetProviderSchemaResponse, error) {
	wire := func(schemas map[string]*official.Schema) map[string]*tfprotov6.Schema {
		all := map[string]*tfprotov6.Schema{}
		for name, schema := range schemas {
			all[name] = schema.Wire()
		}
		return all
	}
	return &tfprotov6.GetProviderSchemaResponse{
		Provider:          b.schemas.Provider.Wire(),
		ResourceSchemas:   wire(b.schemas.Resources),
		DataSourceSchemas: wire(b.schemas.DataSources),
	}, nil
}

// ValidateProviderConfig asks the binary.
func (b *Bridge) ValidateProviderConfig(
	ctx context.Context, req *tfprotov6.ValidateProviderConfigRequest,
) (*tfprotov6.ValidateProviderConfigResponse, error) {
	diags, err := b.binary.ValidateSettings(ctx, req.Config)
	return &tfprotov6.ValidateProviderConfigResponse{Diagnostics: diags}, err
}

// ConfigureProvider keeps the settings that change plans. The template's keys and endpoints are never used.
func (b *Bridge) ConfigureProvider(
	ctx context.Context, req *tfprotov6.ConfigureProviderRequest,
) (*tfprotov6.ConfigureProviderResponse, error) {
	settings, err := b.binary.SettingsFor(req.Config)
	instanceOf(ctx).settings = settings
	return &tfprotov6.ConfigureProviderResponse{}, err
}

// ValidateResourceConfig asks the binary.
func (b *Bridge) ValidateResourceConfig(
	ctx context.Context, req *tfprotov6.ValidateResourceConfigRequest,
) (*tfprotov6.ValidateResourceConfigResponse, error) {
	diags, err := b.binary.ValidateResource(ctx, req.TypeName, req.Config)
	return &tfprotov6.ValidateResourceConfigResponse{Diagnostics: diags}, err
}

// ValidateDataResourceConfig asks the binary.
func (b *Bridge) ValidateDataResourceConfig(
	ctx context.Context, req *tfprotov6.ValidateDataResourceConfigRequest,
) (*tfprotov6.ValidateDataResourceConfigResponse, error) {
	diags, err := b.binary.ValidateDataSource(ctx, req.TypeName, req.Config)
	return &tfprotov6.ValidateDataResourceConfigResponse{Diagnostics: diags}, err
}

// UpgradeResourceState asks the binary.
func (b *Bridge) UpgradeResourceState(
	ctx context.Context, req *tfprotov6.UpgradeResourceStateRequest,
) (*tfprotov6.UpgradeResourceStateResponse, error) {
	return b.binary.Upgrade(ctx, instanceOf(ctx).settings, req)
}
