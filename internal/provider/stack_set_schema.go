package provider

import (
	"context"
	"regexp"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/mapvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rollout"
)

const callIdentityDescription = "`DELEGATED_ADMIN` to work on the organization's service-managed stack sets as a " +
	"delegated administrator. Defaults to `SELF`."

var (
	validCallIdentity = oneOf(rfs.AsSelf, rfs.AsDelegatedAdmin)
	instanceAddress   = regexp.MustCompile(`^[a-z][a-z0-9-]*/[0-9a-f]{32}$`)
	validAgencyName   = stringvalidator.RegexMatches(regexp.MustCompile(`^[^:]{1,64}$`),
		"must be an agency's name of up to 64 characters, not a URN")
	validAccountID = stringvalidator.RegexMatches(rollout.AccountID,
		"must be an account's id, 32 lower-case hexadecimal digits")
)

func oneOf[Text ~string](values ...Text) []validator.String {
	texts := make([]string, len(values))
	for i, value := range values {
		texts[i] = string(value)
	}
	return []validator.String{stringvalidator.OneOf(texts...)}
}

func stackSetSchema(ctx context.Context) schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A stack set: one template, rolled out as a stack to each of many accounts and regions. " +
			"The set owns its instances, and an apply touches only those that differ. RFS keeps a set's " +
			"variables in clear.",
		Attributes: merged(templateAttributes(true), pinAttributes(), varsAttributes(), stackSetSettingAttributes(),
			rolloutAttributes(), setPreviewAttributes()),
		Blocks: map[string]schema.Block{
			"timeouts": timeouts.Block(ctx, timeouts.Opts{
				Create: true, Read: true, Update: true, Delete: true,
				CreateDescription: "How long to wait for the whole first rollout, such as `\"6h\"`. " +
					"Defaults to one hour.",
				ReadDescription:   "How long to wait for a refresh or a plan. Defaults to ten minutes.",
				UpdateDescription: "How long to wait for a whole later rollout. Defaults to one hour.",
				DeleteDescription: "How long to wait for all instances to be deleted. Defaults to one hour.",
			}),
		},
	}
}

func stackSetSettingAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"name":                      nameAttribute("stack set"),
		"description":               descriptionAttribute("What the stack set is for."),
		"initial_stack_description": descriptionAttribute("The description that each stack gets when it is created."),
		"permission_model": schema.StringAttribute{
			Optional: true, Computed: true, Default: stringdefault.StaticString(string(rfs.SelfManaged)),
			MarkdownDescription: "`SELF_MANAGED`, the default, to reach listed accounts through agencies of " +
				"your own, or `SERVICE_MANAGED` to reach organizational units through agencies that RFS makes. " +
				"Changing it replaces the stack set.",
			Validators: oneOf(rfs.SelfManaged, rfs.ServiceManaged),
		},
		"administration_agency": schema.StringAttribute{
			Optional: true, Validators: []validator.String{validAgency},
			MarkdownDescription: "The agency in this account, by name or URN, that RFS acts as. " +
				"A self-managed set needs it.",
		},
		"managed_agency": schema.StringAttribute{
			Optional: true, Validators: []validator.String{validAgencyName},
			MarkdownDescription: "The name of the agency in each target account that trusts this one. " +
				"A self-managed set needs it.",
		},
		"call_identity": schema.StringAttribute{
			Optional: true, Validators: validCallIdentity, MarkdownDescription: callIdentityDescription,
		},
		"enable_parallel_operations": flagAttribute("Whether RFS lets up to ten operations run on the set at once. " +
			"The provider itself sends one at a time."),
		"enable_deletion_protection": flagAttribute("Whether the provider refuses every plan that deletes an " +
			"instance. RFS does not know of this setting, so it does not stop other tools."),

		"id":         constantAttribute("The stack set's id."),
		"project_id": constantAttribute("The project of the credentials that manage the stack set."),
		"created_at": constantAttribute("When the stack set was created, in RFC 3339."),
	}
}

func rolloutAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"targets": schema.MapNestedAttribute{
			Optional: true, Validators: []validator.Map{mapvalidator.NoNullValues()},
			MarkdownDescription: "Where instances belong, as groups with names of your choice. Each puts an " +
				"instance in every one of its regions in every one of its accounts, and an instance that none " +
				"selects is deleted, with its resources. Without this attribute no instance is created or deleted, " +
				"and those that exist are kept up to date.",
			NestedObject: schema.NestedAttributeObject{Attributes: targetAttributes()},
		},
		"target_vars": schema.DynamicAttribute{
			Optional: true, Validators: []validator.Dynamic{isObject{}},
			MarkdownDescription: "For the name of a target, an object of the variables in which its instances " +
				"differ from the set. Only variables that the set gives a value can be overridden.",
		},
		"abandoned_instances": textList("Instances that the provider no longer creates, deploys or deletes, each as "+
			"`region/domain_id`, such as those of a closed account. RFS cannot delete a set that still holds "+
			"one, so a destroy deletes the other instances and then forgets the set.",
			stringvalidator.RegexMatches(instanceAddress, "must be a region and an account's id, as region/domain_id")),
		content.InputVarsURISHA256: pinAttribute("A hash of the address in `vars_uri` and the file behind " +
			"it, as last applied. If you set it, or put it in `ignore_changes`, no other file is deployed."),
		"operation_preferences": schema.SingleNestedAttribute{
			Optional: true, Attributes: preferenceAttributes(),
			MarkdownDescription: "The pace of every operation, deletions included. By default RFS works on one " +
				"instance at a time and stops at the first failure.",
		},
		"instances": schema.MapAttribute{
			Computed: true, ElementType: types.StringType,
			MarkdownDescription: "What each instance runs, by `region/domain_id`: a digest of its template and of " +
				"the variables that are not sensitive. An instance whose last operation has not succeeded shows its " +
				"status instead, such as `OPERATION_FAILED` or `CANCEL_COMPLETE`, one that may be outdated shows " +
				"`" + unverified + "`, and one in `abandoned_instances` shows `" + abandoned + "`.",
		},
	}
}

// textList is a list rather than a set, which the framework checks in quadratic time. Order and repeats mean nothing.
func textList(description string, element validator.String, validators ...validator.List) schema.ListAttribute {
	return schema.ListAttribute{
		Optional: true, ElementType: types.StringType, MarkdownDescription: description,
		Validators: append(validators, listvalidator.NoNullValues(), listvalidator.ValueStringsAre(element)),
	}
}

func sibling(name string) path.Expression { return path.MatchRelative().AtParent().AtName(name) }

func targetAttributes() map[string]schema.Attribute {
	regions := textList("The regions.", checkedBy(cloud.ValidateRegion), listvalidator.SizeAtLeast(1))
	regions.Optional, regions.Required = false, true
	return map[string]schema.Attribute{
		"regions": regions,
		"wave": schema.Int64Attribute{
			Optional: true, Validators: []validator.Int64{int64validator.AtLeast(0)},
			MarkdownDescription: "When the target's instances get a change. Waves go in rising order, and " +
				"any failure in one keeps the change from the later ones. An instance that several targets select " +
				"goes in the earliest of their waves. Defaults to 0.",
		},
		"domain_ids": textList("The accounts, by id.", validAccountID),
		"domain_ids_uri": linkAttribute("In place of `domain_ids`, a link to a list of account ids in OBS, "+
			"separated by commas or line breaks, of up to 100 KB. It is read at plan time.", ".csv"),
		"organizational_unit_ids": textList("For a service-managed set, the organizational units or the root. Their "+
			"accounts, those in nested units included, are looked up at plan time. The management account is "+
			"never selected.",
			stringvalidator.LengthAtLeast(1), listvalidator.SizeAtLeast(1)),
		"domain_id_filter_type": schema.StringAttribute{
			Optional:   true,
			Validators: oneOf(rfs.FilterNone, rfs.FilterIntersection, rfs.FilterDifference, rfs.FilterUnion),
			MarkdownDescription: "How the listed accounts combine with the units: `INTERSECTION` selects those in " +
				"both, `DIFFERENCE` leaves the listed ones out, and `UNION` adds them. `NONE`, the default, " +
				"takes no list.",
		},
	}
}

func preferenceAttributes() map[string]schema.Attribute {
	count := func(description string, least int64, percentage string) schema.Attribute {
		return schema.Int64Attribute{
			Optional: true, MarkdownDescription: description,
			Validators: []validator.Int64{
				int64validator.AtLeast(least), int64validator.ConflictsWith(sibling(percentage)),
			},
		}
	}
	percentage := func(description string, least int64) schema.Attribute {
		return schema.Int64Attribute{
			Optional: true, MarkdownDescription: description,
			Validators: []validator.Int64{int64validator.Between(least, 100)},
		}
	}
	return map[string]schema.Attribute{
		"region_concurrency_type": schema.StringAttribute{
			Optional: true, Validators: oneOf(rfs.SequentialRegions, rfs.ParallelRegions),
			MarkdownDescription: "`SEQUENTIAL`, the default, for one region at a time, or `PARALLEL`.",
		},
		"region_order": textList("With `SEQUENTIAL`, the regions that go first in each wave, in order. Others follow.",
			checkedBy(cloud.ValidateRegion), listvalidator.UniqueValues()),
		"failure_tolerance_count": count("How many instances may fail in a region, in one operation, before the "+
			"rest are cancelled. Defaults to 0.", 0, "failure_tolerance_percentage"),
		"failure_tolerance_percentage": percentage("In place of the count, a share of the operation's accounts, "+
			"rounded down.", 0),
		"max_concurrent_count": count("How many instances are worked on at once in a region. Defaults to 1. In the "+
			"strict mode it may exceed the failure tolerance by one at most.", 1, "max_concurrent_percentage"),
		"max_concurrent_percentage": percentage("In place of the count, a share of the operation's accounts, "+
			"rounded down but at least one.", 1),
		"failure_tolerance_mode": schema.StringAttribute{
			Optional: true, Validators: oneOf(rfs.StrictTolerance, rfs.SoftTolerance),
			MarkdownDescription: "`STRICT_FAILURE_TOLERANCE`, the default, slows down as instances fail. " +
				"`SOFT_FAILURE_TOLERANCE` keeps its pace, so more may fail than the tolerance.",
		},
	}
}
