// Package provider is Terraform's side of the provider: schemas, plans, state and diagnostics.
//
// Each resource, data source and action is a value of one generic type (resourceType, dataSourceType, actionType).
// Those types do the ceremony that is alike everywhere, so that a noun's files hold only its own decisions.
package provider

import (
	"cmp"
	"context"
	"os"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/action"
	"github.com/hashicorp/terraform-plugin-framework/datasource"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/provider"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
)

const (
	// Address is the provider's source address.
	Address = "registry.terraform.io/huaweicloud-rfs/rfs"

	typePrefix = "rfs_"
)

type rfsProvider struct {
	version      string
	cloudOptions []cloud.Option
	// account is nil until the provider is configured.
	account atomic.Pointer[account]
}

type providerModel struct {
	credentialsModel

	ArtifactBucket types.String `tfsdk:"artifact_bucket"`
	PreviewChanges types.Bool   `tfsdk:"preview_changes"`
	PreviewValues  types.Bool   `tfsdk:"preview_values"`
}

func (p *rfsProvider) Resources(context.Context) []func() resource.Resource {
	return []func() resource.Resource{
		stackResource.resource,
		stackSetResource.resource,
		executionPlanResource.resource,
		templateResource.resource,
		privateHookResource.resource,
		privateModuleResource.resource,
		privateModuleVersionResource.resource,
		privateProviderResource.resource,
		privateProviderVersionResource.resource,
	}
}

func (p *rfsProvider) DataSources(context.Context) []func() datasource.DataSource {
	return []func() datasource.DataSource{
		stackDataSource.dataSource,
		stacksDataSource.dataSource,
		stackResourcesDataSource.dataSource,
		stackEventsDataSource.dataSource,
		stackSetDataSource.dataSource,
		stackSetsDataSource.dataSource,
		stackSetOperationsDataSource.dataSource,
		previewDataSource.dataSource,
		executionPlanDataSource.dataSource,
		executionPlansDataSource.dataSource,
		templateDataSource.dataSource,
		templatesDataSource.dataSource,
		templateVariablesDataSource.dataSource,
		privateHookDataSource.dataSource,
		privateHooksDataSource.dataSource,
		privateModuleDataSource.dataSource,
		privateModulesDataSource.dataSource,
		privateProviderDataSource.dataSource,
		privateProvidersDataSource.dataSource,
		newBlueprintDataSource,
	}
}

func (p *rfsProvider) Functions(context.Context) []func() function.Function {
	return []func() function.Function{newFromTOSCAFunction}
}

func (p *rfsProvider) ListResources(context.Context) []func() list.ListResource {
	return []func() list.ListResource{
		stackResource.listResource,
		stackSetResource.listResource,
		templateResource.listResource,
	}
}

func (p *rfsProvider) Actions(context.Context) []func() action.Action {
	return []func() action.Action{
		applyExecutionPlanAction.action,
		continueDeploymentAction.action,
		continueRollbackAction.action,
	}
}

func (p *rfsProvider) Metadata(_ context.Context, _ provider.MetadataRequest, resp *provider.MetadataResponse) {
	resp.TypeName, resp.Version = "rfs", p.version
}

func (p *rfsProvider) Schema(_ context.Context, _ provider.SchemaRequest, resp *provider.SchemaResponse) {
	resp.Schema = schema.Schema{
		MarkdownDescription: "Manages the stacks, execution plans, stack sets and private libraries of " +
			"Huawei Cloud's Resource Formation Service (RFS).",
		Attributes: merged(credentialAttributes(), map[string]schema.Attribute{
			"artifact_bucket": schema.StringAttribute{
				Optional: true,
				MarkdownDescription: "An OBS bucket, in the region of the stacks, for templates and modules that " +
					"cannot be sent inline. `{region}` in the name stands for that region. " +
					"A plan may upload to it. Defaults to `" + artifactBucketVariable + "`.",
				Validators: []validator.String{checkedBy(cloud.ValidateBucket)},
			},
			"preview_values": schema.BoolAttribute{
				Optional: true, MarkdownDescription: previewValuesDescription + " Defaults to `false`.",
			},
			"preview_changes": schema.BoolAttribute{
				Optional: true,
				MarkdownDescription: "Whether a plan shows what would change inside each stack, and an apply " +
					"destroys only what its plan showed. With `false`, deployments, deletions and actions go on " +
					"without that check. A stack, a stack set or an action can override it. Defaults to `true`.",
			},
		}),
		Blocks: credentialBlocks(),
	}
}

const artifactBucketVariable = "HW_RFS_ARTIFACT_BUCKET"

func (p *rfsProvider) Configure(ctx context.Context, req provider.ConfigureRequest, resp *provider.ConfigureResponse) {
	// Settings that are unknown until apply leave the account nil, and plans are then made without the service.
	if !req.Config.Raw.IsFullyKnown() {
		return
	}
	var config providerModel
	if resp.Diagnostics.Append(req.Config.Get(ctx, &config)...); resp.Diagnostics.HasError() {
		return
	}
	settings := config.settings()
	settings.UserAgent = "terraform-provider-rfs/" + p.version + " Terraform/" + req.TerraformVersion
	options := append([]cloud.Option{cloud.WithObserver(logAttempt)}, p.cloudOptions...)
	session, err := cloud.NewSession(settings, options...)
	if err != nil {
		resp.Diagnostics.AddError("Cannot configure the provider", sentence(err))
		return
	}
	shared := &account{
		session:        session,
		artifactBucket: cmp.Or(config.ArtifactBucket.ValueString(), os.Getenv(artifactBucketVariable)),
		previewChanges: boolOr(config.PreviewChanges, true),
		previewValues:  config.PreviewValues.ValueBool(),
	}
	p.account.Store(shared)
	resp.ResourceData, resp.DataSourceData, resp.ListResourceData, resp.ActionData = shared, shared, shared, shared
}

func logAttempt(ctx context.Context, attempt cloud.Attempt) {
	tflog.Debug(ctx, "Request to Huawei Cloud", map[string]any{
		"operation": attempt.Operation, "status": attempt.Status, "request_id": attempt.RequestID,
		"duration_ms": attempt.Duration.Milliseconds(),
	})
}
