package acctest

import (
	"context"
	"io"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-log/tflogtest"
)

type fullProvider interface {
	tfprotov6.ProviderServer
	tfprotov6.ActionServer
	tfprotov6.ListResourceServer
}

// loggingProvider sends the provider's log, at TRACE, to the command that caused it. The plugin
// library can only send the logs of all tests to one place, chosen by the environment.
type loggingProvider struct {
	fullProvider
	log io.Writer
}

func (p loggingProvider) ConfigureProvider(ctx context.Context, r *tfprotov6.ConfigureProviderRequest) (*tfprotov6.ConfigureProviderResponse, error) {
	return p.fullProvider.ConfigureProvider(tflogtest.RootLogger(ctx, p.log), r)
}

func (p loggingProvider) ValidateResourceConfig(ctx context.Context, r *tfprotov6.ValidateResourceConfigRequest) (*tfprotov6.ValidateResourceConfigResponse, error) {
	return p.fullProvider.ValidateResourceConfig(tflogtest.RootLogger(ctx, p.log), r)
}

func (p loggingProvider) ReadResource(ctx context.Context, r *tfprotov6.ReadResourceRequest) (*tfprotov6.ReadResourceResponse, error) {
	return p.fullProvider.ReadResource(tflogtest.RootLogger(ctx, p.log), r)
}

func (p loggingProvider) PlanResourceChange(ctx context.Context, r *tfprotov6.PlanResourceChangeRequest) (*tfprotov6.PlanResourceChangeResponse, error) {
	return p.fullProvider.PlanResourceChange(tflogtest.RootLogger(ctx, p.log), r)
}

func (p loggingProvider) ApplyResourceChange(ctx context.Context, r *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	return p.fullProvider.ApplyResourceChange(tflogtest.RootLogger(ctx, p.log), r)
}

func (p loggingProvider) ImportResourceState(ctx context.Context, r *tfprotov6.ImportResourceStateRequest) (*tfprotov6.ImportResourceStateResponse, error) {
	return p.fullProvider.ImportResourceState(tflogtest.RootLogger(ctx, p.log), r)
}

func (p loggingProvider) MoveResourceState(ctx context.Context, r *tfprotov6.MoveResourceStateRequest) (*tfprotov6.MoveResourceStateResponse, error) {
	return p.fullProvider.MoveResourceState(tflogtest.RootLogger(ctx, p.log), r)
}

func (p loggingProvider) ReadDataSource(ctx context.Context, r *tfprotov6.ReadDataSourceRequest) (*tfprotov6.ReadDataSourceResponse, error) {
	return p.fullProvider.ReadDataSource(tflogtest.RootLogger(ctx, p.log), r)
}

func (p loggingProvider) InvokeAction(ctx context.Context, r *tfprotov6.InvokeActionRequest) (*tfprotov6.InvokeActionServerStream, error) {
	return p.fullProvider.InvokeAction(tflogtest.RootLogger(ctx, p.log), r)
}

func (p loggingProvider) ListResource(ctx context.Context, r *tfprotov6.ListResourceRequest) (*tfprotov6.ListResourceServerStream, error) {
	return p.fullProvider.ListResource(tflogtest.RootLogger(ctx, p.log), r)
}
