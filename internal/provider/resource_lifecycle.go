package provider

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// managedResource runs a resourceType for the framework.
type managedResource[M any] struct {
	*resourceType[M]
	connection
}

func (t *resourceType[M]) resource() resource.Resource {
	return &managedResource[M]{resourceType: t}
}

func (r *managedResource[M]) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = typePrefix + r.name
	// A scope can be edited in place, and is part of the identity.
	resp.ResourceBehavior.MutableIdentity = len(r.scope) > 0
}

func (r *managedResource[M]) Schema(ctx context.Context, _ resource.SchemaRequest, resp *resource.SchemaResponse) {
	resp.Schema = r.schema(ctx)
	resp.Schema.Attributes["region"] = regionAttribute(r.noun)
}

func (r *managedResource[M]) Configure(
	_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse,
) {
	r.connect(req.ProviderData)
}

func (r *managedResource[M]) ValidateConfig(
	ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse,
) {
	if r.validate == nil {
		return
	}
	config := decode[M](ctx, tfsdk.State(req.Config), &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	err := r.validate(ctx, &operation{diags: &resp.Diagnostics}, config)
	r.report(&resp.Diagnostics, "Invalid", tfsdk.State(req.Config), err)
}

func (r *managedResource[M]) ModifyPlan(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
) {
	step := decodeChange[M](ctx, req.Config, req.State, req.Plan, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	r.planChange(ctx, step, req.State, tfsdk.State(req.Plan), &resp.Diagnostics, resp.Private)
	if step.planned != nil {
		resp.RequiresReplace = step.replaceFor
		resp.Plan.Raw = encode(ctx, step.planned, resp.Plan.Schema.Type(), &resp.Diagnostics)
	}
}

// planChange completes step.planned. prior and proposed are what step was decoded from.
func (r *managedResource[M]) planChange(
	ctx context.Context, step *change[M], prior, proposed tfsdk.State, diags *diag.Diagnostics, private privateState,
) {
	model, object := step.prior, prior
	if step.planned != nil {
		model, object = step.planned, proposed
		r.planObject(step, prior, proposed)
		r.warnOfOtherRegion(step, proposed, diags)
	}
	if r.plan == nil {
		return
	}
	op := r.begin(objectOf(model).Region, diags, private)
	ctx, cancel := withTimeout(ctx, op, model, timeouts.Value.Read, defaultReadTimeout)
	defer cancel()
	r.report(diags, "Cannot plan", object, r.plan(ctx, op, step))
}

// planObject plans what all resources share: the region, the id, and a replacement when the identity changes.
func (r *managedResource[M]) planObject(step *change[M], before, after tfsdk.State) {
	planned := objectOf(step.planned)
	inherits := objectOf(step.config).Region.IsNull()
	if step.prior == nil {
		if inherits && r.account != nil {
			planned.Region = types.StringValue(r.account.session.Region())
		}
		return
	}
	prior := objectOf(step.prior)
	planned.ID = prior.ID
	if inherits {
		// An object stays where it is when the provider's default region changes.
		planned.Region = prior.Region
	} else if !prior.Region.IsNull() && !planned.Region.Equal(prior.Region) {
		step.replaceFor.Append(path.Root("region"))
	}
	for _, name := range r.identity {
		if !stringAt(after, name).Equal(stringAt(before, name)) {
			step.replaceFor.Append(path.Root(name))
		}
	}
}

// warnOfOtherRegion points out an object that has stayed behind, since new ones that use its ids go to the new region.
func (r *managedResource[M]) warnOfOtherRegion(step *change[M], planned tfsdk.State, diags *diag.Diagnostics) {
	inherits := objectOf(step.config).Region.IsNull()
	if r.account == nil || !inherits {
		return
	}
	region, providerRegion := objectOf(step.planned).Region.ValueString(), r.account.session.Region()
	if region == "" || region == providerRegion {
		return
	}
	diags.AddWarning(printable(fmt.Sprintf("The %s stays in %s", r.subject(planned), region)),
		fmt.Sprintf("The provider's region is now %[2]s, and new objects go there. Set region = %[1]q on this "+
			"resource to keep it where it is, or region = %[2]q to replace it.", region, providerRegion))
}

func (r *managedResource[M]) Create(ctx context.Context, req resource.CreateRequest, resp *resource.CreateResponse) {
	step := decodeChange[M](ctx, req.Config, tfsdk.State{}, req.Plan, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	op := r.begin(objectOf(step.planned).Region, &resp.Diagnostics, resp.Private)
	err := r.run(ctx, op, step.planned, timeouts.Value.Create, defaultWriteTimeout, func(ctx context.Context) error {
		return r.create(ctx, op, step)
	})
	if errors.Is(err, rfs.ErrMayExist) {
		err = fmt.Errorf("%w\n\nIf so, the next apply finds the name taken and says how to import the %s", err, r.noun)
	}
	r.report(&resp.Diagnostics, "Cannot create", tfsdk.State(req.Plan), err)
	if objectOf(step.planned).ID.ValueString() != "" {
		r.store(ctx, op, step.planned, &resp.State, resp.Identity)
	}
}

func (r *managedResource[M]) Read(ctx context.Context, req resource.ReadRequest, resp *resource.ReadResponse) {
	state := decode[M](ctx, req.State, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	op := r.begin(objectOf(state).Region, &resp.Diagnostics, resp.Private)
	if op.client == nil && !objectOf(state).ID.IsNull() {
		op.warn("Objects were not refreshed",
			"The provider's settings are not known until apply, so this plan rests on the stored state.")
		r.store(ctx, op, state, &resp.State, resp.Identity)
		return
	}
	err := r.run(ctx, op, state, timeouts.Value.Read, defaultReadTimeout, func(ctx context.Context) error {
		return r.read(ctx, op, state)
	})
	switch {
	case errors.Is(err, r.gone):
		// Terraform hands the record on to the plan of a new object, which would take that for a replacement.
		resp.Diagnostics.Append(resp.Private.SetKey(ctx, recordKey, nil)...)
		r.storeIdentity(ctx, req.State, resp.Identity)
		resp.State.RemoveResource(ctx)
	case err != nil:
		r.report(&resp.Diagnostics, "Cannot read", req.State, err)
	default:
		r.store(ctx, op, state, &resp.State, resp.Identity)
	}
}

func (r *managedResource[M]) Update(ctx context.Context, req resource.UpdateRequest, resp *resource.UpdateResponse) {
	step := decodeChange[M](ctx, req.Config, req.State, req.Plan, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	op := r.begin(objectOf(step.planned).Region, &resp.Diagnostics, resp.Private)
	err := r.run(ctx, op, step.planned, timeouts.Value.Update, defaultWriteTimeout, func(ctx context.Context) error {
		return r.update(ctx, op, step)
	})
	r.report(&resp.Diagnostics, "Cannot update", req.State, err)
	if err != nil {
		r.store(ctx, op, step.prior, &resp.State, resp.Identity)
		return
	}
	r.store(ctx, op, step.planned, &resp.State, resp.Identity)
}

func (r *managedResource[M]) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	state := decode[M](ctx, req.State, &resp.Diagnostics)
	if resp.Diagnostics.HasError() {
		return
	}
	op := r.begin(objectOf(state).Region, &resp.Diagnostics, resp.Private)
	err := r.run(ctx, op, state, timeouts.Value.Delete, defaultWriteTimeout, func(ctx context.Context) error {
		return r.delete(ctx, op, state)
	})
	if !errors.Is(err, r.gone) {
		r.report(&resp.Diagnostics, "Cannot delete", req.State, err)
	}
}

// run calls the service within the model's timeout.
func (r *managedResource[M]) run(
	ctx context.Context, op *operation, model *M, timeout timeoutOf, limit time.Duration,
	work func(context.Context) error,
) error {
	if op.client == nil {
		return errNotConfigured
	}
	objectOf(model).Region = types.StringValue(op.client.Region())
	ctx, cancel := withTimeout(ctx, op, model, timeout, limit)
	defer cancel()
	return work(ctx)
}

func (r *managedResource[M]) store(
	ctx context.Context, op *operation, model *M, state *tfsdk.State, identity *tfsdk.ResourceIdentity,
) {
	state.Raw = encode(ctx, model, state.Schema.Type(), op.diags)
	if op.diags.HasError() {
		state.Raw = unknownAsNull(state.Raw)
	}
	r.storeIdentity(ctx, *state, identity)
}

func (r *managedResource[M]) report(diags *diag.Diagnostics, verb string, object tfsdk.State, err error) {
	if err == nil {
		return
	}
	if errors.Is(err, rfs.ErrNameTaken) {
		err = fmt.Errorf("%w\n\n%s", err, r.importAdvice(object))
	}
	report(diags, verb+" "+r.subject(object), err)
}

// subject is how messages name an object.
func (t *resourceType[M]) subject(object tfsdk.State) string {
	if name := stringAt(object, t.namingAttribute()).ValueString(); name != "" {
		return fmt.Sprintf("%s %q", t.noun, name)
	}
	return t.noun
}

func decodeChange[M any](
	ctx context.Context, config tfsdk.Config, prior tfsdk.State, planned tfsdk.Plan, diags *diag.Diagnostics,
) *change[M] {
	return &change[M]{
		config:  decode[M](ctx, tfsdk.State(config), diags),
		prior:   decode[M](ctx, prior, diags),
		planned: decode[M](ctx, tfsdk.State(planned), diags),
	}
}
