package acctest

import (
	"context"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
)

type fullProvider interface {
	tfprotov6.ProviderServer
	tfprotov6.ActionServer
	tfprotov6.ListResourceServer
}

// A scope ties the context of a call to the command that made it.
type scope func(context.Context) context.Context

// scopedProvider gives each call that may log or send a request the scope of its command.
type scopedProvider struct {
	fullProvider
	scope scope
}

func (p scopedProvider) ConfigureProvider(
	ctx context.Context, r *tfprotov6.ConfigureProviderRequest,
) (*tfprotov6.ConfigureProviderResponse, error) {
	return p.fullProvider.ConfigureProvider(p.scope(ctx), r)
}

func (p scopedProvider) ValidateResourceConfig(
	ctx context.Context, r *tfprotov6.ValidateResourceConfigRequest,
) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return p.fullProvider.ValidateResourceConfig(p.scope(ctx), r)
}

func (p scopedProvider) ReadResource(
	ctx context.Context, r *tfprotov6.ReadResourceRequest,
) (*tfprotov6.ReadResourceResponse, error) {
	return p.fullProvider.ReadResource(p.scope(ctx), r)
}

func (p scopedProvider) PlanResourceChange(
	ctx context.Context, r *tfprotov6.PlanResourceChangeRequest,
) (*tfprotov6.PlanResourceChangeResponse, error) {
	return p.fullProvider.PlanResourceChange(p.scope(ctx), r)
}

func (p scopedProvider) ApplyResourceChange(
	ctx context.Context, r *tfprotov6.ApplyResourceChangeRequest,
) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return p.fullProvider.ApplyResourceChange(p.scope(ctx), r)
}

func (p scopedProvider) ImportResourceState(
	ctx context.Context, r *tfprotov6.ImportResourceStateRequest,
) (*tfprotov6.ImportResourceStateResponse, error) {
	return p.fullProvider.ImportResourceState(p.scope(ctx), r)
}

func (p scopedProvider) MoveResourceState(
	ctx context.Context, r *tfprotov6.MoveResourceStateRequest,
) (*tfprotov6.MoveResourceStateResponse, error) {
	return p.fullProvider.MoveResourceState(p.scope(ctx), r)
}

func (p scopedProvider) ReadDataSource(
	ctx context.Context, r *tfprotov6.ReadDataSourceRequest,
) (*tfprotov6.ReadDataSourceResponse, error) {
	return p.fullProvider.ReadDataSource(p.scope(ctx), r)
}

func (p scopedProvider) InvokeAction(
	ctx context.Context, r *tfprotov6.InvokeActionRequest,
) (*tfprotov6.InvokeActionServerStream, error) {
	return p.fullProvider.InvokeAction(p.scope(ctx), r)
}

func (p scopedProvider) ListResource(
	ctx context.Context, r *tfprotov6.ListResourceRequest,
) (*tfprotov6.ListResourceServerStream, error) {
	return p.fullProvider.ListResource(p.scope(ctx), r)
}
