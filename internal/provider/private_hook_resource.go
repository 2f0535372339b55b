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
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/policy"
)

var privateHookResource = &resourceType[hookModel]{
	name:     "private_hook",
	noun:     hookLibrary.noun,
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
	targetStacksDescription = "`ALL` checks every stack of the account, also those that other people manage. `NONE` switches the hook off."
	failureModeDescription  = "`FAIL` stops what the policy does not pass. `WARN` only logs an event on the stack."
)

func hookSchema(context.Context) schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A Rego policy that RFS evaluates before it plans, deploys or deletes a stack. " +
			"Editing the policy adds a version and activates it. The earlier versions are kept.",
		Attributes: merged(hookLibrary.attributes(), map[string]schema.Attribute{
			"policy_body": schema.StringAttribute{
				Optional:            true,
				MarkdownDescription: "The policy, which must define `hook_result` in package `policy`. Give this or `policy_uri`.",
				Validators:          []validator.String{stringvalidator.LengthAtLeast(1), stringvalidator.ExactlyOneOf(path.MatchRoot("policy_uri"))},
			},
			"policy_uri":    linkAttribute("A link to the policy in OBS. "+linkIsRead, ".rego", ".zip"),
			"policy_sha256": schema.StringAttribute{Computed: true, MarkdownDescription: "Identifies the policy of the active version."},
			"configuration": schema.SingleNestedAttribute{
				Required:            true,
				MarkdownDescription: "Where and how the policy is enforced. It is required because RFS ignores a hook that has none.",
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
				MarkdownDescription: "The active version, a semantic version. If left out, it starts at `1.0.0` and each new policy raises the " +
					"patch number of the highest version. A number that exists is activated if it holds the same policy, and is an error otherwise.",
			},
			"version_description": versionNoteAttribute(),
			"version_created_at":  schema.StringAttribute{Computed: true, MarkdownDescription: "When the active version was created, in RFC 3339."},
		}),
	}
}

func (m *hookModel) content() *versionContent {
	if m == nil {
		return nil
	}
	return &versionContent{body: &m.PolicyBody, uri: &m.PolicyURI, sha256: &m.PolicySHA256, createdAt: &m.VersionCreatedAt, digest: policyDigest}
}

func policyDigest(data []byte) digest {
	held, err := policy.Decode("policy", data)
	if err != nil {
		return opaqueDigest(data)
	}
	return digestOf(held)
}

func (m *hookModel) details() rfs.HookDetails {
	field := func(name string) string {
		text, _ := m.Configuration.Attributes()[name].(types.String)
		return text.ValueString()
	}
	return rfs.HookDetails{DefaultVersion: m.Version.ValueString(), TargetStacks: field("target_stacks"), FailureMode: field("failure_mode")}
}

func hookConfiguration(details rfs.HookDetails) types.Object {
	return objectOfValues(map[string]attr.Value{
		"target_stacks": types.StringValue(details.TargetStacks), "failure_mode": types.StringValue(details.FailureMode),
	})
}

// loadPolicy reads and checks the policy. It is the zero digest if that is not known yet, or is a link that was not read.
func (m *hookModel) loadPolicy(ctx context.Context, op *operation) (loaded digest, err error) {
	source, data := "policy_body", []byte(m.PolicyBody.ValueString())
	if link := m.PolicyURI.ValueString(); link != "" {
		source = "policy_uri"
		if data, err = readLink(ctx, op, source, link, "private hook "+m.Name.String()); data == nil {
			return digest{}, err
		}
	} else if len(data) == 0 {
		return digest{}, nil
	}
	read, err := policy.Decode(source, data)
	if err == nil {
		err = read.Check()
	}
	return policyDigest(data), attributeError(source, err)
}

func (m *hookModel) draft(loaded digest) (rfs.Draft, error) {
	draft, err := m.content().draft(loaded.sha256)
	draft.Number, draft.Description = m.Version.ValueString(), m.VersionDescription.ValueString()
	if draft.URI = m.PolicyURI.ValueString(); draft.URI == "" {
		draft.Body = loaded.text.ValueString()
	}
	return draft, err
}

func (m *hookModel) loadDraft(ctx context.Context, op *operation) (rfs.Draft, error) {
	loaded, err := m.loadPolicy(ctx, op)
	if err != nil {
		return rfs.Draft{}, err
	}
	return m.draft(loaded)
}

func planHook(ctx context.Context, op *operation, c *change[hookModel]) error {
	hookLibrary.warnOfLostVersions(ctx, op, entryStepOf(c))
	if c.planned == nil {
		return nil
	}
	loaded, err := c.planned.loadPolicy(ctx, op)
	if err != nil {
		return err
	}
	prior, numbered := c.prior.content(), !c.config.Version.IsNull()
	inPlace := prior != nil && !c.replacing()
	if !inPlace || numbered && !c.config.Version.Equal(c.prior.Version) {
		prior = nil
	}
	switch changed := c.planned.content().plan(prior, loaded.sha256); {
	case !changed:
		c.planned.Version = c.prior.Version
	case !numbered:
		c.planned.Version = types.StringUnknown()
	case inPlace && op.client != nil && c.planned.content().known() && !c.planned.Version.IsUnknown():
		draft, err := c.planned.draft(loaded)
		if err == nil {
			_, err = hookLibrary.holds(ctx, op, c.prior.ref(), draft)
		}
		return err
	}
	return nil
}

func createHook(ctx context.Context, op *operation, c *change[hookModel]) error {
	c.planned.Version = types.StringValue(cmp.Or(c.planned.Version.ValueString(), rfs.NextVersion(nil)))
	draft, err := c.planned.loadDraft(ctx, op)
	if err != nil {
		return err
	}
	if _, err := hookLibrary.create(ctx, op, &c.planned.entryModel, c.planned.details(), draft); err != nil {
		return err
	}
	_, err = hookLibrary.settle(ctx, op, c.planned.ref(), draft.Number, *c.planned.content())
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
	hook, activating := c.prior.ref(), c.planned.VersionCreatedAt.IsUnknown()
	if activating {
		if err := c.planned.publish(ctx, op, hook); err != nil {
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
		if _, err := hookLibrary.settle(ctx, op, hook, c.planned.Version.ValueString(), *c.planned.content()); err != nil {
			return err
		}
	}
	return hookLibrary.describe(ctx, op, entryStepOf(c))
}

// publish makes sure that the planned version exists, and chooses its number if the configuration does not.
func (m *hookModel) publish(ctx context.Context, op *operation, hook rfs.Ref) error {
	draft, err := m.loadDraft(ctx, op)
	if err != nil {
		return err
	}
	if draft.Number != "" {
		return hookLibrary.ensureVersion(ctx, op, hook, draft)
	}
	versions, err := hookLibrary.in(op.client).Versions(ctx, hook)
	if err != nil {
		return err
	}
	// An apply that failed between adding a version and activating it has left that version as the highest.
	if len(versions) > 0 && draft.Matches != nil {
		highest := versions[len(versions)-1].Number
		data, err := hookLibrary.fetchCurrent(ctx, op, hook, highest)
		if m.Version = types.StringValue(highest); err != nil || draft.Matches(data) {
			return err
		}
	}
	draft.Number = rfs.NextVersion(versions)
	m.Version = types.StringValue(draft.Number)
	_, err = hookLibrary.in(op.client).AddVersion(ctx, hook, draft)
	return err
}

func moveHook(old officialState, m *hookModel) {
	m.moveFrom(old, "")
	m.PolicyBody, m.PolicyURI, m.VersionDescription = old.text("policy_body"), old.text("policy_uri"), old.text("version_description")
}
