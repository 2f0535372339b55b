// Package standin is a Terraform provider for whatever resources a template names. Its schema is inferred from the
// template, and it talks to no cloud: a resource is its arguments, an id, and values invented from the id.
//
// The arguments are kept in the resource's private state. The rest is derived from them afresh for every run, so a
// template can start or stop reading an attribute without that showing as a change or as drift.
package standin

import (
	"context"
	"fmt"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/config"
)

// A Provider serves one run, under every provider address in it.
type Provider struct {
	// Terraform makes the remaining calls only for functions, identities, ephemeral resources and the like,
	// and the schema offers none of them.
	tfprotov6.ProviderServer

	usage config.Usage
	rules Rules
	seed  string

	mu      sync.Mutex
	created map[string]int // how many resources with the same type and arguments this run has made
	// refreshed holds each resource's private state, to put back when a change fails. Terraform passes an apply only
	// the planned private state.
	refreshed map[resourceKey][]byte
}

type resourceKey struct {
	typeName, id string
}

// A Prior is a managed resource that an earlier run left in the state.
type Prior struct {
	Type    string
	ID      string
	Private []byte
}

// New returns a provider for what a template uses and a state holds. It takes over usage.
// The ids of new resources depend on seed, so two runs that must not repeat an id need different seeds.
func New(usage config.Usage, priors []Prior, rules Rules, seed string) (*Provider, error) {
	for _, prior := range priors {
		arguments, err := decodeArguments(prior.Private)
		if err != nil {
			return nil, fmt.Errorf("reading the state of %s %s: %w", prior.Type, prior.ID, err)
		}
		makeRoom(usage.Resources.Add(prior.Type), arguments)
	}
	for typeName, shape := range usage.Resources {
		for _, drift := range rules.Drift {
			for name := range drift.Set {
				if drift.selectsType(typeName) {
					shape.Fields.Add(name)
				}
			}
		}
		finish(shape)
	}
	for _, shape := range usage.DataSources {
		finish(shape)
	}
	return &Provider{
		usage: usage, rules: rules, seed: seed, created: map[string]int{}, refreshed: map[resourceKey][]byte{},
	}, nil
}

// Attributes returns a resource given to [New] as the state must hold it under this provider's schema.
func (p *Provider) Attributes(prior Prior) ([]byte, error) {
	arguments, err := decodeArguments(prior.Private)
	if err != nil {
		return nil, err
	}
	return ctyjson.Marshal(p.resource(prior.Type, prior.ID, arguments), wireType(p.usage.Resources[prior.Type]))
}

func (p *Provider) resource(typeName, id string, arguments cty.Value) cty.Value {
	in := inventor{typeName: typeName, id: id, pending: id == "", listLength: 1}
	return in.resource(p.usage.Resources[typeName], arguments)
}

// newID tells resources with the same arguments apart by the order of their creation.
func (p *Provider) newID(typeName string, arguments []byte) string {
	key := typeName + string(arguments)
	p.mu.Lock()
	defer p.mu.Unlock()
	p.created[key]++
	return idFor(p.usage.Resources[typeName], stableUUID(p.seed, key, fmt.Sprint(p.created[key])))
}

func (p *Provider) setPrivate(typeName string, resource cty.Value, private []byte) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.refreshed[resourceKey{typeName, idOf(resource)}] = private
}

func (p *Provider) getPrivate(typeName string, resource cty.Value) []byte {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.refreshed[resourceKey{typeName, idOf(resource)}]
}

// GetProviderSchema offers every type, whichever provider Terraform takes this one for.
func (p *Provider) GetProviderSchema(
	context.Context, *tfprotov6.GetProviderSchemaRequest,
) (*tfprotov6.GetProviderSchemaResponse, error) {
	return &tfprotov6.GetProviderSchemaResponse{
		Provider:          &tfprotov6.Schema{Block: schemaBlock(p.usage.Provider)},
		ResourceSchemas:   schemas(p.usage.Resources),
		DataSourceSchemas: schemas(p.usage.DataSources),
	}, nil
}

// GetResourceIdentitySchemas offers no identities.
func (*Provider) GetResourceIdentitySchemas(
	context.Context, *tfprotov6.GetResourceIdentitySchemasRequest,
) (*tfprotov6.GetResourceIdentitySchemasResponse, error) {
	return &tfprotov6.GetResourceIdentitySchemasResponse{}, nil
}

// ValidateProviderConfig accepts any settings.
func (*Provider) ValidateProviderConfig(
	context.Context, *tfprotov6.ValidateProviderConfigRequest,
) (*tfprotov6.ValidateProviderConfigResponse, error) {
	return &tfprotov6.ValidateProviderConfigResponse{}, nil
}

// ConfigureProvider ignores the settings, endpoints among them.
func (*Provider) ConfigureProvider(
	context.Context, *tfprotov6.ConfigureProviderRequest,
) (*tfprotov6.ConfigureProviderResponse, error) {
	return &tfprotov6.ConfigureProviderResponse{}, nil
}

// ValidateResourceConfig accepts any arguments.
func (*Provider) ValidateResourceConfig(
	context.Context, *tfprotov6.ValidateResourceConfigRequest,
) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return &tfprotov6.ValidateResourceConfigResponse{}, nil
}

// ValidateDataResourceConfig accepts any arguments.
func (*Provider) ValidateDataResourceConfig(
	context.Context, *tfprotov6.ValidateDataResourceConfigRequest,
) (*tfprotov6.ValidateDataResourceConfigResponse, error) {
	return &tfprotov6.ValidateDataResourceConfigResponse{}, nil
}
