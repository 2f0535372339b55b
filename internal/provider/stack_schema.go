package provider

import (
	"context"
	"regexp"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
)

const (
	maxAgencies           = 10
	maxProviderNameLength = 128

	stackStatusDescription = "The stack's status, such as `DEPLOYMENT_COMPLETE`. " +
		"`ROLLBACK_COMPLETE` means that the last deployment failed."
	outputsDescription = "The template's outputs, as an object in which each has its own type. " +
		"Sensitive ones are left out, because RFS does not reveal them."
	sensitiveOutputsDescription = "The names of the outputs that are sensitive, and so missing from `outputs`."
)

var agencyForm = regexp.MustCompile(`^([^:]{1,64}|iam:\*?:[A-Za-z0-9-]{1,64}:agency:.{1,64})$`)

var validAgency = stringvalidator.RegexMatches(agencyForm,
	"must be an agency's name of up to 64 characters, or its URN, iam::ACCOUNT_ID:agency:NAME")

var validAgencies = []validator.Map{
	mapvalidator.SizeAtMost(maxAgencies),
	mapvalidator.NoNullValues(),
	mapvalidator.KeysAre(stringvalidator.LengthBetween(1, maxProviderNameLength)),
	mapvalidator.ValueStringsAre(validAgency),
}

func stackSchema(ctx context.Context) schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A stack: a Terraform template that RFS runs, with the resources that it creates. " +
			"A stack without a template manages only its settings, " +
			"and leaves its content to `rfs_execution_plan` or to other people.",
		Attributes: merged(templateAttributes(false), pinAttributes(), varsAttributes(), secretAttributes(),
			stackSettingAttributes(), stackResultAttributes()),
		Blocks: map[string]schema.Block{
			"timeouts": timeouts.Block(ctx, timeouts.Opts{
				Create: true, Read: true, Update: true, Delete: true,
				CreateDescription: "How long to wait for the first deployment, such as `\"90m\"`. " +
					"Defaults to one hour.",
				ReadDescription:   "How long to wait for a refresh, and for a preview. Defaults to ten minutes.",
				UpdateDescription: "How long to wait for a later deployment. Defaults to one hour.",
				DeleteDescription: "How long to wait for the deletion. Defaults to one hour.",
			}),
		},
	}
}

func stackSettingAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"name":        nameAttribute("stack"),
		"description": descriptionAttribute("What the stack is for."),
		"agencies": schema.MapAttribute{
			Optional: true, ElementType: types.StringType,
			MarkdownDescription: "The agency, by name or URN, that RFS acts as for each of the template's providers, " +
				"such as `{ huaweicloud = \"rf_admin_trust\" }`. Without one, RFS acts with the caller's rights.",
			Validators: validAgencies,
		},
		"enable_auto_rollback":       flagAttribute("Whether RFS returns to the last good deployment when one fails."),
		"enable_deletion_protection": flagAttribute("Whether RFS refuses to delete the stack."),
		"retain_all_resources": flagAttribute(
			"Whether deleting the stack leaves its resources in place. It takes effect once it has been applied.",
		),
		"preview_changes": schema.BoolAttribute{
			Optional: true,
			MarkdownDescription: "Whether a plan shows what a redeployment would change inside the stack, and the " +
				"apply destroys only that. With `false`, an apply may delete or replace any resource that is not " +
				"protected. Defaults to the provider's setting. " +
				"A stack with `protected_resources` or `detect_drift` is previewed in any case.",
		},
		"preview_values":      previewValuesAttribute(),
		"protected_resources": protectedResourcesAttribute("no deployment or deletion may delete or replace"),
		content.InputVarsURISHA256: pinAttribute("A hash of the address in `vars_uri` and the file behind it, as " +
			"last deployed. It binds a saved plan to that file. If you set it, or put it in `ignore_changes`, " +
			"no other file is deployed."),
		"detect_drift": schema.BoolAttribute{
			Optional: true,
			MarkdownDescription: "Whether every plan previews the stack, and redeploys it if its resources were " +
				"changed outside RFS. This makes each plan wait for RFS to plan, and fail if it cannot. " +
				"Defaults to `false`.",
		},
	}
}

const previewValuesDescription = "Whether a preview shows the old and new values of arguments, except those that " +
	"come from a variable which the template marks `sensitive`. A value that only your configuration marks as " +
	"sensitive is shown, because Terraform does not tell a provider of that."

func previewValuesAttribute() schema.BoolAttribute {
	return schema.BoolAttribute{
		Optional: true, MarkdownDescription: previewValuesDescription + " Defaults to the provider's setting.",
	}
}

const patternsDescription = "Each is a pattern over `type.name[index]`, where `*` stands for any text; " +
	"one without an index covers every instance."

var validPatterns = []validator.Set{
	setvalidator.NoNullValues(), setvalidator.ValueStringsAre(checkedBy(deploy.ValidatePattern)),
}

func protectedResourcesAttribute(forbidden string) schema.SetAttribute {
	return schema.SetAttribute{
		Optional: true, ElementType: types.StringType, Validators: validPatterns,
		MarkdownDescription: "Resources in the stack, in any module, that " + forbidden + ". " + patternsDescription,
	}
}

func stackResultAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"id":         schema.StringAttribute{Computed: true, MarkdownDescription: "The stack's id."},
		"project_id": schema.StringAttribute{Computed: true, MarkdownDescription: "The project that holds the stack."},
		"status":     schema.StringAttribute{Computed: true, MarkdownDescription: stackStatusDescription},
		"created_at": schema.StringAttribute{
			Computed: true, MarkdownDescription: "When the stack was created, in RFC 3339.",
		},
		"updated_at": schema.StringAttribute{
			Computed:            true,
			MarkdownDescription: "When the stack was last deployed or its settings changed, in RFC 3339.",
		},
		"outputs": schema.DynamicAttribute{
			Computed: true, MarkdownDescription: outputsDescription + " Their names are known at plan time.",
		},
		"sensitive_output_names": schema.ListAttribute{
			Computed: true, ElementType: types.StringType, MarkdownDescription: sensitiveOutputsDescription,
		},
		"receipt_id": schema.StringAttribute{
			Computed: true,
			MarkdownDescription: "Unknown in a plan whose preview lets its apply delete or replace resources, and " +
				"null in any other. After that apply, and until the next plan, " +
				"it is the id of the receipt that the plan had left in RFS.",
		},
		"changes": schema.ListNestedAttribute{
			Computed: true,
			MarkdownDescription: "What the plan does inside the stack: what a new stack creates, what a redeployment " +
				"changes, or what `-replace` deletes. It is unknown where that is not certain, as in a forecast. " +
				"State keeps it only until the next plan.",
			NestedObject: schema.NestedAttributeObject{Attributes: changeAttributes()},
		},
	}
}

func changeAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"address": schema.StringAttribute{
			Computed: true,
			MarkdownDescription: addressDescription + " The address starts with the module only where the provider " +
				"works the changes out itself, for a new stack or a stack set.",
		},
		"action": schema.StringAttribute{Computed: true, MarkdownDescription: actionDescription},
		"attributes": schema.ListAttribute{
			Computed: true, ElementType: types.StringType,
			MarkdownDescription: "The attributes that change in an update or a replacement.",
		},
		"before": schema.MapAttribute{
			Computed: true, ElementType: types.StringType,
			MarkdownDescription: "With `preview_values`, the old values of the arguments that a redeployment " +
				"changes, as RFS writes them.",
		},
		"after": schema.MapAttribute{
			Computed: true, ElementType: types.StringType, MarkdownDescription: "The new values, in the same way.",
		},
	}
}

const actionDescription = "One of `create`, `update`, `replace`, `delete` and `import`."
