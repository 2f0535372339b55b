package provider

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

var privateProviderResource = &resourceType[privateProviderModel]{
	name:     "private_provider",
	noun:     providerLibrary.noun,
	gone:     rfs.ProviderGone,
	schema:   privateProviderSchema,
	identity: []string{"name"},

	plan:   planPrivateProvider,
	create: createPrivateProvider,
	read:   readPrivateProvider,
	update: updatePrivateProvider,
	delete: func(ctx context.Context, op *operation, state *privateProviderModel) error {
		return providerLibrary.delete(ctx, op, &state.entryModel)
	},
	moves: map[string]func(officialState, *privateProviderModel){
		"huaweicloud_rfs_private_provider": movePrivateProvider,
	},
}

type privateProviderModel struct {
	entryModel
	Agency             types.String `tfsdk:"agency"`
	Version            types.String `tfsdk:"version"`
	VersionDescription types.String `tfsdk:"version_description"`
	FunctionGraphURN   types.String `tfsdk:"function_graph_urn"`
	ProviderSource     types.String `tfsdk:"provider_source"`
}

const (
	providerSourceDescription = "The address to give as `source` in a template's `required_providers`."
	functionURNDescription    = "The URN of the FunctionGraph function that serves the version."
	agencyDescription         = "The name or URN of the agency through which RFS reaches FunctionGraph and OBS."
)

var (
	validProviderName = []validator.String{checkedBy(rfs.ValidateProviderName)}
	validFunctionURN  = checkedBy(func(urn string) error {
		_, err := rfs.FunctionRegion(urn)
		return err
	})
)

func privateProviderSchema(context.Context) schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A provider of your own, served by FunctionGraph, that templates can require. " +
			"Give its versions here, one after the other, or as `rfs_private_provider_version` resources.",
		Attributes: merged(providerLibrary.attributes(), map[string]schema.Attribute{
			"name": schema.StringAttribute{
				Required: true, Validators: validProviderName,
				MarkdownDescription: "The private provider's name: lower-case letters, digits and `-`, " +
					"with no `-` at either end. Changing it replaces the private provider.",
			},
			"agency": schema.StringAttribute{
				Optional: true, Validators: []validator.String{validAgency},
				MarkdownDescription: agencyDescription + " RFS cannot change it, so editing it replaces the private " +
					"provider and deletes every version.",
			},
			"version": schema.StringAttribute{
				Optional: true,
				Validators: []validator.String{
					checkedBy(rfs.ValidateVersion), stringvalidator.AlsoRequires(path.MatchRoot("function_graph_urn")),
				},
				MarkdownDescription: "A semantic version that the private provider must have. It is created along " +
					"with the provider, which RFS may insist on. Changing it adds a version. " +
					"Neither that nor removing it deletes one.",
			},
			"version_description": versionNoteAttribute(),
			"function_graph_urn": schema.StringAttribute{
				Optional: true,
				MarkdownDescription: functionURNDescription + " It must be in the same region, " +
					"and a new one needs a new `version`.",
				Validators: []validator.String{
					validFunctionURN, stringvalidator.AlsoRequires(path.MatchRoot("version")),
				},
			},
			"provider_source": constantAttribute(providerSourceDescription),
		}),
	}
}

func functionDraft(urn types.String) rfs.Draft {
	return rfs.Draft{
		Body: urn.ValueString(), Matches: func(held []byte) bool { return string(held) == urn.ValueString() },
	}
}

func (m *privateProviderModel) draft() rfs.Draft {
	if m.Version.IsNull() {
		return rfs.Draft{}
	}
	draft := functionDraft(m.FunctionGraphURN)
	draft.Number, draft.Description = m.Version.ValueString(), m.VersionDescription.ValueString()
	return draft
}

func checkFunctionRegion(op *operation, urn types.String) error {
	region, err := rfs.FunctionRegion(urn.ValueString())
	if err == nil && op.client != nil && region != op.client.Region() {
		return attributeError("function_graph_urn",
			fmt.Errorf("the function is in %s, and RFS takes only one in %s", region, op.client.Region()))
	}
	return nil
}

// sameAgency treats a name and a URN that ends in it as equal: RFS does not document which of the two it returns.
func sameAgency(a, b string) bool {
	return a == b || strings.HasSuffix(a, ":agency:"+b) || strings.HasSuffix(b, ":agency:"+a)
}

// wantsVersion reports whether an update names a version that state does not show.
func wantsVersion(c *change[privateProviderModel]) bool {
	if c.planned.Version.IsNull() {
		return false
	}
	return !c.planned.Version.Equal(c.prior.Version) || !c.planned.FunctionGraphURN.Equal(c.prior.FunctionGraphURN)
}

func mayChangeAgency(c *change[privateProviderModel]) bool {
	return c.planned.Agency.IsUnknown() || !sameAgency(c.planned.Agency.ValueString(), c.prior.Agency.ValueString())
}

func planPrivateProvider(ctx context.Context, op *operation, c *change[privateProviderModel]) error {
	if c.prior != nil && c.planned != nil && mayChangeAgency(c) {
		c.replaceFor.Append(path.Root("agency"))
	}
	providerLibrary.warnOfLostVersions(ctx, op, entryStepOf(c))
	if c.planned == nil {
		return nil
	}
	if err := checkFunctionRegion(op, c.planned.FunctionGraphURN); err != nil {
		return err
	}
	addsVersion := c.prior != nil && !c.replacing() && wantsVersion(c)
	canCheck := op.client != nil && whollyKnown(c.planned.Version, c.planned.FunctionGraphURN)
	if !addsVersion || !canCheck {
		return nil
	}
	_, err := providerLibrary.hasVersion(ctx, op, c.prior.ref(), c.planned.draft())
	return err
}

func createPrivateProvider(ctx context.Context, op *operation, c *change[privateProviderModel]) error {
	m := c.planned
	details := rfs.ProviderDetails{Agency: m.Agency.ValueString()}
	entry, err := providerLibrary.create(ctx, op, &m.entryModel, details, m.draft())
	if errors.Is(err, rfs.ErrInvalid) && m.Version.IsNull() {
		return fmt.Errorf("%w\n\nRFS may refuse a private provider that has no version. "+
			"Set version and function_graph_urn to create the first one with it", err)
	}
	m.ProviderSource = stringOrNull(entry.Details.Source)
	return err
}

func readPrivateProvider(ctx context.Context, op *operation, state *privateProviderModel) error {
	entry, err := providerLibrary.read(ctx, op, &state.entryModel)
	if err != nil {
		return err
	}
	state.ProviderSource = stringOrNull(entry.Details.Source)
	if !sameAgency(state.Agency.ValueString(), entry.Details.Agency) {
		state.Agency = stringOrNull(entry.Details.Agency)
	}
	if state.Version.IsNull() {
		return nil
	}
	version, err := providerLibrary.in(op.client).Version(ctx, entry.Ref, state.Version.ValueString())
	if errors.Is(err, rfs.ErrNotFound) {
		state.Version, err = types.StringNull(), nil
	}
	state.FunctionGraphURN = stringOrNull(version.FunctionURN)
	return err
}

func updatePrivateProvider(ctx context.Context, op *operation, c *change[privateProviderModel]) error {
	if wantsVersion(c) {
		if err := providerLibrary.ensureVersion(ctx, op, c.prior.ref(), c.planned.draft()); err != nil {
			return err
		}
		c.prior.Version, c.prior.FunctionGraphURN = c.planned.Version, c.planned.FunctionGraphURN
	}
	return providerLibrary.updateDescription(ctx, op, entryStepOf(c))
}

func movePrivateProvider(old officialState, m *privateProviderModel) {
	m.moveFrom(old, "provider_")
	m.Agency = old.text("provider_agency_urn")
	if m.Agency.IsNull() {
		m.Agency = old.text("provider_agency_name")
	}
	m.Version, m.VersionDescription = old.text("provider_version"), old.text("version_description")
}
