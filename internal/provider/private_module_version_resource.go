package provider

import (
	"context"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

var privateModuleVersionResource = &resourceType[moduleVersionModel]{
	name:     "private_module_version",
	noun:     "module version",
	gone:     rfs.ModuleVersionGone,
	schema:   moduleVersionSchema,
	identity: []string{"module_name", "version"},

	validate: func(ctx context.Context, op *operation, config *moduleVersionModel) error {
		_, _, err := config.load(ctx, op)
		return content.UnlessAbsent(err)
	},
	plan:   planModuleVersion,
	create: createModuleVersion,
	read:   readModuleVersion,
	update: updateStateOnly[moduleVersionModel],
	delete: func(ctx context.Context, op *operation, state *moduleVersionModel) error {
		return moduleLibrary.deleteChild(ctx, op, state.child())
	},
	moves: map[string]func(officialState, *moduleVersionModel){
		"huaweicloud_rfs_private_module_version": moveModuleVersion,
	},
}

type moduleVersionModel struct {
	versionModel
	ModuleName   types.String `tfsdk:"module_name"`
	ModuleID     types.String `tfsdk:"module_id"`
	ModuleDir    types.String `tfsdk:"module_dir"`
	ModuleURI    types.String `tfsdk:"module_uri"`
	ModuleSHA256 types.String `tfsdk:"module_sha256"`
	ModuleSource types.String `tfsdk:"module_source"`
	PortTemplate types.Bool   `tfsdk:"port_template"`
}

const moduleSourceDescription = "The `rf://` address to give as `source` in a template's `module` block."

func moduleVersionSchema(context.Context) schema.Schema {
	return schema.Schema{
		MarkdownDescription: "One version of a private module. A version never changes, " +
			"so editing its code replaces it.",
		Attributes: merged(moduleLibrary.versionAttributes("module_", validName), map[string]schema.Attribute{
			"module_dir": schema.StringAttribute{
				Optional: true,
				MarkdownDescription: "A directory whose `.tf` and `.tf.json` files, with the modules that they " +
					"call and the files that they read, are zipped into the " +
					"provider's `artifact_bucket`. Give this or `module_uri`.",
				Validators: []validator.String{
					stringvalidator.LengthAtLeast(1), stringvalidator.ExactlyOneOf(path.MatchRoot("module_uri")),
				},
			},
			"module_uri": linkAttribute("A link to the module in OBS. "+linkIsRead, ".zip"),
			"module_sha256": schema.StringAttribute{
				Computed: true, MarkdownDescription: "Identifies the version's Terraform code, however it was zipped.",
			},
			"module_source": constantAttribute(moduleSourceDescription),
			"port_template": portAttribute(),
		}),
	}
}

func (m *moduleVersionModel) child() childVersion {
	return childVersion{&m.versionModel, &m.ModuleName, &m.ModuleID}
}

func (m *moduleVersionModel) content() *versionContent {
	if m == nil {
		return nil
	}
	return &versionContent{
		sourceAttributes: sourceAttributes{dir: &m.ModuleDir, uri: &m.ModuleURI, sha256: &m.ModuleSHA256},
		createdAt:        &m.CreatedAt,
		digest:           moduleDigest,
		portingUnknown:   m.PortTemplate.IsUnknown(),
	}
}

// moduleDigest covers only what Terraform reads, so that a directory equals a zip that someone made of it by hand.
func moduleDigest(data []byte) digest {
	if module, err := template.Decode("module", data); err == nil {
		return digest{sha256: module.SHA256()}
	}
	// RFS does not parse a module, nor does it demand a file at the root.
	if archive, err := template.ReadArchive("module", data); err == nil {
		return digest{sha256: archive.SHA256()}
	}
	return opaqueDigest(data)
}

// load returns the module if it has to be uploaded, and the hash of either source. That is empty if the source is not
// known yet, or is a link that was not read.
func (m *moduleVersionModel) load(
	ctx context.Context, op *operation,
) (local *template.Template, sha256 string, err error) {
	asWritten := !boolOr(m.PortTemplate, true)
	dir, link := m.ModuleDir.ValueString(), m.ModuleURI.ValueString()
	switch {
	case m.PortTemplate.IsUnknown():
		return nil, "", nil
	case dir != "":
		if local, err = content.LoadModule(dir, asWritten); err != nil {
			return nil, "", attributeError("module_dir", err)
		}
		return local, local.SHA256(), nil
	case link != "":
		data, err := readLink(ctx, op, "module_uri", link, m.subject())
		if data == nil {
			return nil, "", err
		}
		if local, err = content.PortModuleZip("module_uri", data, asWritten); local != nil {
			return local, local.SHA256(), nil
		}
		return nil, moduleDigest(data).sha256, attributeError("module_uri", err)
	default:
		return nil, "", nil
	}
}

func (m *moduleVersionModel) subject() string {
	return "version " + m.Version.String() + " of private module " + m.ModuleName.String()
}

func planModuleVersion(ctx context.Context, op *operation, c *change[moduleVersionModel]) error {
	if c.planned == nil {
		return nil
	}
	local, sha256, err := c.planned.load(ctx, op)
	if err != nil {
		return err
	}
	showWarnings(op, content.WarningsOf(local), c.planned.subject())
	changed := c.planned.content().plan(c.prior.content(), sha256)
	if c.prior != nil {
		c.replaceFor.Append(c.planned.child().planReplacement(c.prior.child(), "module_")...)
		if changed && !c.replacing() {
			warnOfRepublishing(op, c.prior.ID, sha256 != "")
		}
		if changed {
			c.replaceFor.Append(path.Root("module_sha256"))
		}
	}
	if c.config.content().linkExpired(sha256) {
		forced := c.prior == nil && moduleLibrary.childExists(ctx, op, c.planned.child())
		if c.replacing() || forced {
			return errLinkExpired
		}
	}
	// Found at apply, these would come after the old version is gone.
	uploads := local != nil && (changed || c.replacing())
	switch {
	case !uploads || op.account == nil:
		return nil
	case op.artifactBucket == "":
		return errors.New("RFS takes a module only as a zip on OBS; set the provider's artifact_bucket, " +
			"so that a directory or a ported module is uploaded")
	default:
		return op.checkBucket(ctx)
	}
}

func warnOfRepublishing(op *operation, id types.String, codeKnown bool) {
	code := "other code"
	if !codeKnown {
		code = "code that this plan cannot compare"
	}
	op.warn(fmt.Sprintf("Version %s is deleted and added again with %s", id, code),
		"Its module_source stays the same, so stacks that call it get the new code at their next deployment, "+
			"whenever that is. To leave them alone, give the new code a new version.")
}

func createModuleVersion(ctx context.Context, op *operation, c *change[moduleVersionModel]) error {
	m := c.planned
	local, sha256, err := m.load(ctx, op)
	if err != nil {
		return err
	}
	draft, err := m.content().draft(sha256)
	if err != nil {
		return err
	}
	draft.URI = m.ModuleURI.ValueString()
	if local != nil {
		if draft.URI, err = content.Upload(ctx, op.client, op.artifactBucket, local); err != nil {
			return err
		}
	}
	if err := moduleLibrary.createChild(ctx, op, m.child(), draft); err != nil {
		return err
	}
	version, err := moduleLibrary.completeContent(ctx, op, m.child().parent(), m.Version.ValueString(), *m.content())
	m.ModuleSource = stringOrNull(version.Source)
	return err
}

func readModuleVersion(ctx context.Context, op *operation, state *moduleVersionModel) error {
	version, err := moduleLibrary.readChild(ctx, op, state.child())
	if err != nil {
		return err
	}
	state.ModuleSource = stringOrNull(version.Source)
	if state.content().isFrom(version) {
		return nil
	}
	data, err := moduleLibrary.fetchCurrent(ctx, op, state.child().parent(), version.Number)
	if err == nil {
		state.content().refresh(version, data)
	}
	return err
}

func moveModuleVersion(old officialState, m *moduleVersionModel) {
	m.child().moveFrom(old, "module_")
	m.ModuleURI = old.text("module_uri")
}
