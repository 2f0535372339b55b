package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// versionModel is embedded by the resource of a module's or a provider's version.
type versionModel struct {
	objectModel
	ProjectID   types.String `tfsdk:"project_id"`
	Version     types.String `tfsdk:"version"`
	Description types.String `tfsdk:"description"`
	CreatedAt   types.String `tfsdk:"created_at"`
}

// childVersion is such a model together with its attributes for the parent, whose names differ between the two.
type childVersion struct {
	*versionModel
	parentName, parentID *types.String
}

func (v childVersion) parent() rfs.Ref {
	return rfs.Ref{Name: v.parentName.ValueString(), ID: v.parentID.ValueString()}
}

func (v childVersion) setID() {
	v.ID = types.StringValue(v.parentName.ValueString() + "/" + v.Version.ValueString())
}

// moveFrom reads the official provider's attributes, which start with a prefix such as "module_".
func (v childVersion) moveFrom(old officialState, prefix string) {
	*v.parentName, *v.parentID = old.text(prefix+"name"), old.text(prefix+"id")
	v.Version, v.Description = old.text(prefix+"version"), old.text("version_description")
	v.setID()
}

// planReplacement lists the attributes that force a replacement, besides the identity and the content.
func (v childVersion) planReplacement(prior childVersion, prefix string) (replaceFor path.Paths) {
	if !v.parentID.Equal(*prior.parentID) {
		replaceFor.Append(path.Root(prefix + "id"))
	}
	if v.Description.IsUnknown() || v.Description.ValueString() != prior.Description.ValueString() {
		replaceFor.Append(path.Root("description"))
	}
	return replaceFor
}

func (l library[D]) versionAttributes(prefix string, validParentName []validator.String) map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"id":         constantAttribute("The " + l.noun + "'s name and the version, joined by `/`."),
		"project_id": constantAttribute("The project that holds the " + l.noun + "."),
		prefix + "name": schema.StringAttribute{
			Required: true, Validators: validParentName, MarkdownDescription: "The " + l.noun + "'s name.",
		},
		prefix + "id": schema.StringAttribute{
			Required: true, Validators: notEmpty,
			MarkdownDescription: "The " + l.noun + "'s id. Replacing the " + l.noun +
				" deletes its versions, and through this id the same plan adds this one again.",
		},
		"version": schema.StringAttribute{
			Required: true, Validators: validVersion,
			MarkdownDescription: "A semantic version. Changing it deletes the old version: to keep that, " +
				"add another resource instead.",
		},
		"description": descriptionAttribute(
			"What is new in the version. A version never changes, so editing this replaces it.",
		),
		"created_at": constantAttribute("When the version was created, in RFC 3339."),
	}
}

// childExists tells a replacement by taint or -replace, which a provider sees as a creation, from a real creation.
func (l library[D]) childExists(ctx context.Context, op *operation, v childVersion) bool {
	if op.client == nil || !whollyKnown(*v.parentName, *v.parentID, v.Version) {
		return false
	}
	_, err := l.in(op.client).Version(ctx, v.parent(), v.Version.ValueString())
	return err == nil
}

// createChild sets the model's id as soon as the version exists.
func (l library[D]) createChild(ctx context.Context, op *operation, v childVersion, draft rfs.Draft) error {
	if err := checkProject(ctx, op, &v.ProjectID); err != nil {
		return err
	}
	draft.Number, draft.Description = v.Version.ValueString(), v.Description.ValueString()
	if _, err := l.in(op.client).AddVersion(ctx, v.parent(), draft); err != nil {
		return err
	}
	v.setID()
	return nil
}

// readChild leaves created_at to its caller, which may need the old value.
func (l library[D]) readChild(ctx context.Context, op *operation, v childVersion) (rfs.Version, error) {
	if err := checkProject(ctx, op, &v.ProjectID); err != nil {
		return rfs.Version{}, err
	}
	if v.parentID.IsNull() {
		parent, err := l.in(op.client).Get(ctx, v.parent())
		if err != nil {
			return rfs.Version{}, err
		}
		*v.parentID = types.StringValue(parent.ID)
	}
	version, err := l.in(op.client).Version(ctx, v.parent(), v.Version.ValueString())
	v.Description = refreshedString(v.Description, version.Description)
	v.setID()
	return version, err
}

func (l library[D]) deleteChild(ctx context.Context, op *operation, v childVersion) error {
	if err := checkProject(ctx, op, &v.ProjectID); err != nil {
		return err
	}
	return l.in(op.client).DeleteVersion(ctx, v.parent(), v.Version.ValueString())
}

// updateStateOnly is the update of a version, which only ever gets another spelling of what RFS holds.
func updateStateOnly[M any](context.Context, *operation, *change[M]) error { return nil }
