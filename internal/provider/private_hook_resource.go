package provider

import (
	"cmp"
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

var privateHookResource = &resourceType[hookModel]{
	name:     "private_hook",
	noun:     hookLibrary.noun,
	gone:     rfs.HookGone,
	schema:   hookSchema,
	identity: []string{"name"},

	validate: func(ctx context.Context, op *operation, config *hookModel) error {
		_, err := config.loadPolicy(ctx, op)
		return err
	},
	plan:   planHook,
	create: createHook,
	read:   readHook,
	update: updateHook,
	delete: func(ctx context.Context, op *operation, state *hookModel) error {
		return hookLibrary.delete(ctx, op, &state.entryModel)
	},
	moves: map[string]func(officialState, *hookModel){"huaweicloud_rfs_private_hook": moveHook},
}

type hookModel struct {
	entryModel
	PolicyBody         types.String `tfsdk:"policy_body"`
	PolicyURI          types.String `tfsdk:"policy_uri"`
	PolicySHA256       types.String `tfsdk:"policy_sha256"`
	Configuration      types.Object `tfsdk:"configuration"`
	Version            types.String `tfsdk:"version"`
	VersionDescription types.String `tfsdk:"version_description"`
	VersionCreatedAt   types.String `tfsdk:"version_created_at"`
}

const (
	targetStacksDescription = "`ALL` checks every stack of the account, also those that other people manage. " +
		"`NONE` switches the hook off."
	failureModeDescription = "`FAIL` stops what the policy does not pass. `WARN` only logs an event on the stack."
)

func hookSchema(context.Context) schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A Rego policy that RFS evaluates before it plans, deploys or deletes a stack. " +
			"Editing the policy adds a version and activates it. The earlier versions are kept.",
		Attributes: merged(hookLibrary.attributes(), map[string]schema.Attribute{
			"policy_body": schema.StringAttribute{
				Optional: true,
				MarkdownDescription: "The policy, which must define `hook_result` in package `policy`. " +
					"Give this or `policy_uri`.",
				Validators: []validator.String{
					stringvalidator.LengthAtLeast(1), stringvalidator.ExactlyOneOf(path.MatchRoot("policy_uri")),
				},
			},
			"policy_uri": linkAttribute("A link to the policy in OBS. "+linkIsRead, ".rego", ".zip"),
			"policy_sha256": schema.StringAttribute{
				Computed: true, MarkdownDescription: "Identifies the policy of the active version.",
			},
			"configuration": schema.SingleNestedAttribute{
				Required: true,
				MarkdownDescription: "Where and how the policy is enforced. " +
					"It is required because RFS ignores a hook that has none.",
				Attributes: map[string]schema.Attribute{
					"target_stacks": schema.StringAttribute{
						Required: true, MarkdownDescription: targetStacksDescription,
						Validators: []validator.String{stringvalidator.OneOf(rfs.TargetAllStacks, rfs.TargetNoStacks)},
					},
					"failure_mode": schema.StringAttribute{
						Required: true, MarkdownDescription: failureModeDescription,
						Validators: []validator.String{stringvalidator.OneOf(rfs.FailOnRefusal, rfs.WarnOnRefusal)},
					},
				},
			},
			"version": schema.StringAttribute{
				Optional: true, Computed: true, Validators: validVersion,
				MarkdownDescription: "The active version, a semantic version. If left out, it starts at `1.0.0` and " +
					"each new policy raises the patch number of the highest version. " +
					"A number that exists is activated if it holds the same policy, and is an error otherwise.",
			},
			"version_description": versionNoteAttribute(),
			"version_created_at": schema.StringAttribute{
				Computed: true, MarkdownDescription: "When the active version was created, in RFC 3339.",
			},
		}),
	}
}

func (m *hookModel) content() *versionContent {
	if m == nil {
		return nil
	}
	return &versionContent{
		sourceAttributes: sourceAttributes{body: &m.PolicyBody, uri: &m.PolicyURI, sha256: &m.PolicySHA256},
		createdAt:        &m.VersionCreatedAt,
		digest:           policyDigest,
	}
}

func (m *hookModel) details() rfs.HookDetails {
	return rfs.HookDetails{
		DefaultVersion: m.Version.ValueString(),
		TargetStacks:   stringField(m.Configuration, "target_stacks"),
		FailureMode:    stringField(m.Configuration, "failure_mode"),
	}
}

func hookConfiguration(details rfs.HookDetails) types.Object {
	return objectOfValues(map[string]attr.Value{
		"target_stacks": types.StringValue(details.TargetStacks),
		"failure_mode":  types.StringValue(details.FailureMode),
	})
}

func planHook(ctx context.Context, op *operation, c *change[hookModel]) error {
	losesVersions := hookLibrary.warnOfLostVersions(ctx, op, entryStepOf(c))
	if c.planned == nil {
		return nil
	}
	loaded, err := c.config.loadPolicy(ctx, op)
	if err != nil {
		return err
	}
	if losesVersions && c.config.content().linkExpired(loaded.sha256) {
		return errLinkExpired
	}
	prior := c.prior.content()
	if c.replacing() {
		prior = nil
	}
	changed := c.planned.content().plan(prior, loaded.sha256)
	numbered := !c.config.Version.IsNull()
	renumbered := !changed && numbered && !c.config.Version.Equal(c.prior.Version)
	mayChange := !changed && c.config.content().linkAwaitsApply(op)
	if renumbered || mayChange {
		changed = true
		c.planned.content().planVersion(loaded.sha256)
	}
	versionKnown := c.planned.content().known() && !c.planned.Version.IsUnknown()
	switch {
	case !changed:
		c.planned.Version = c.prior.Version
	case !numbered:
		c.planned.Version = types.StringUnknown()
	case prior != nil && op.client != nil && versionKnown:
		draft, err := hookDraft(c, loaded)
		if err == nil {
			_, err = hookLibrary.hasVersion(ctx, op, c.prior.ref(), draft)
		}
		return err
	}
	return nil
}

func createHook(ctx context.Context, op *operation, c *change[hookModel]) error {
	c.planned.Version = types.StringValue(cmp.Or(c.planned.Version.ValueString(), rfs.NextVersion(nil)))
	draft, err := loadHookDraft(ctx, op, c)
	if err != nil {
		return err
	}
	if _, err := hookLibrary.create(ctx, op, &c.planned.entryModel, c.planned.details(), draft); err != nil {
		return err
	}
	_, err = hookLibrary.completeContent(ctx, op, c.planned.ref(), draft.Number, *c.planned.content())
	return err
}

func readHook(ctx context.Context, op *operation, state *hookModel) error {
	imported := state.ID.IsNull()
	hook, err := hookLibrary.read(ctx, op, &state.entryModel)
	if err != nil {
		return err
	}
	active, err := hookLibrary.in(op.client).Version(ctx, hook.Ref, hook.Details.DefaultVersion)
	if err != nil {
		return versionVanished(err)
	}
	if state.Version.ValueString() != active.Number || !state.content().isFrom(active) {
		data, err := hookLibrary.fetchCurrent(ctx, op, hook.Ref, active.Number)
		if err != nil {
			return err
		}
		state.content().refresh(active, data)
	}
	state.Version, state.Configuration = types.StringValue(active.Number), hookConfiguration(hook.Details)
	if imported {
		state.VersionDescription = stringOrNull(active.Description)
	}
	return nil
}

func updateHook(ctx context.Context, op *operation, c *change[hookModel]) error {
	hook := c.prior.ref()
	activating := c.planned.VersionCreatedAt.IsUnknown()
	if activating {
		if err := publishPolicy(ctx, op, c); err != nil {
			return err
		}
	}
	if details := c.planned.details(); details != c.prior.details() {
		if err := op.client.ConfigureHook(ctx, hook, details); err != nil {
			return err
		}
	}
	// The description comes last, since RFS may refuse to remove it, and the policy matters more.
	entry := c.prior.entryModel
	*c.prior = *c.planned
	c.prior.entryModel = entry
	if activating {
		_, err := hookLibrary.completeContent(ctx, op, hook, c.planned.Version.ValueString(), *c.planned.content())
		if err != nil {
			return err
		}
	}
	return hookLibrary.updateDescription(ctx, op, entryStepOf(c))
}

func moveHook(old officialState, m *hookModel) {
	m.moveFrom(old, "")
	m.PolicyBody = old.text("policy_body")
	m.PolicyURI = old.text("policy_uri")
	m.VersionDescription = old.text("version_description")
}
