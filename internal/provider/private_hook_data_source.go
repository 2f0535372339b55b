package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// hookEnforcement is what the data sources say of a hook beyond its summary.
type hookEnforcement struct {
	ActiveVersion types.String `tfsdk:"active_version"`
	Configuration types.Object `tfsdk:"configuration"`
}

func enforcementOf(details rfs.HookDetails) hookEnforcement {
	return hookEnforcement{stringOrNull(details.DefaultVersion), hookConfiguration(details)}
}

func enforcementAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"active_version": computedString("The version that RFS enforces."),
		"configuration": schema.SingleNestedAttribute{
			Computed: true, MarkdownDescription: "Where and how the policy is enforced.",
			Attributes: map[string]schema.Attribute{
				"target_stacks": computedString(targetStacksDescription),
				"failure_mode":  computedString(failureModeDescription),
			},
		},
	}
}

type hookData struct {
	entryData
	hookEnforcement
	PolicyBody   types.String `tfsdk:"policy_body"`
	PolicySHA256 types.String `tfsdk:"policy_sha256"`
}

var privateHookDataSource = &dataSourceType[hookData]{
	name: "private_hook",
	noun: hookLibrary.noun,
	schema: func() schema.Schema {
		return schema.Schema{
			MarkdownDescription: "Reads a private hook, and the policy of one of its versions.",
			Attributes: merged(hookLibrary.dataAttributes(validName, "the active one"), enforcementAttributes(),
				map[string]schema.Attribute{
					"policy_body":   computedString("The version's policy. Null if that is a zip of several files."),
					"policy_sha256": computedString("Identifies the version's policy."),
				}),
		}
	},
	read: func(ctx context.Context, op *operation, m *hookData) error {
		activeVersion := func(details rfs.HookDetails) string { return details.DefaultVersion }
		hook, version, err := hookLibrary.readData(ctx, op, &m.entryData, activeVersion)
		if err != nil {
			return err
		}
		data, err := hookLibrary.in(op.client).Content(ctx, hook.Ref, version.Number)
		held := policyDigest(data)
		m.hookEnforcement = enforcementOf(hook.Details)
		m.PolicyBody = held.text
		m.PolicySHA256 = types.StringValue(held.sha256)
		return err
	},
}

type hooksData struct {
	regionModel
	Hooks []listedHook `tfsdk:"hooks"`
}

type listedHook struct {
	entrySummary
	hookEnforcement
}

var privateHooksDataSource = &dataSourceType[hooksData]{
	name:   "private_hooks",
	noun:   "private hooks",
	schema: func() schema.Schema { return hookLibrary.listSchema("hooks", enforcementAttributes()) },
	read: func(ctx context.Context, op *operation, m *hooksData) (err error) {
		m.Hooks, err = listEntries(ctx, op, hookLibrary, func(hook rfs.Entry[rfs.HookDetails]) listedHook {
			return listedHook{summarize(hook), enforcementOf(hook.Details)}
		})
		return err
	},
}
