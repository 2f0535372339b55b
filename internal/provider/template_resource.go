package provider

import (
	"context"
	"errors"
	"fmt"
	"iter"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

var templateResource = &resourceType[libraryTemplateModel]{
	name:     "template",
	noun:     templateLibrary.noun,
	gone:     rfs.TemplateGone,
	schema:   libraryTemplateSchema,
	identity: []string{"name"},

	validate: func(ctx context.Context, _ *operation, config *libraryTemplateModel) error {
		return config.withoutVariables().validate(ctx)
	},
	plan:   planLibraryTemplate,
	create: createLibraryTemplate,
	read:   readLibraryTemplate,
	update: updateLibraryTemplate,
	delete: func(ctx context.Context, op *operation, state *libraryTemplateModel) error {
		return templateLibrary.delete(ctx, op, &state.entryModel)
	},
	moves: map[string]func(officialState, *libraryTemplateModel){"huaweicloud_rfs_template": moveLibraryTemplate},
	list: func(ctx context.Context, op *operation, _ *libraryTemplateModel) iter.Seq2[string, error] {
		return templateLibrary.names(ctx, op)
	},
}

type libraryTemplateModel struct {
	entryModel
	templateModel
	Version            types.String `tfsdk:"version"`
	VersionDescription types.String `tfsdk:"version_description"`
	VersionCreatedAt   types.String `tfsdk:"version_created_at"`
	ConsoleFormSHA256  types.String `tfsdk:"console_form_sha256"`
}

func libraryTemplateSchema(context.Context) schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A template in the RFS template library. " +
			"Editing its content adds a version and keeps the earlier ones.",
		Attributes: merged(templateLibrary.attributes(), templateAttributes(true), map[string]schema.Attribute{
			"version": schema.StringAttribute{
				Computed: true, MarkdownDescription: "The latest version: `V1`, `V2` and so on.",
			},
			"version_description": versionNoteAttribute(),
			"version_created_at": schema.StringAttribute{
				Computed: true, MarkdownDescription: "When the latest version was created, in RFC 3339.",
			},
			"console_form_sha256": schema.StringAttribute{
				Computed: true,
				MarkdownDescription: "Identifies the latest version's `.extension` file, " +
					"from which the console builds its form. Null if there is none.",
			},
		}),
	}
}

func (m *libraryTemplateModel) content() *versionContent {
	if m == nil {
		return nil
	}
	return &versionContent{
		sourceAttributes: m.attributes(),
		createdAt:        &m.VersionCreatedAt,
		digest:           templateDigest,
		portingUnknown:   m.PortTemplate.IsUnknown(),
	}
}

func templateDigest(data []byte) digest {
	held, err := template.Decode("template", data)
	if err != nil {
		return opaqueDigest(data)
	}
	return digestOf(held)
}

// withoutVariables is the content of a template that is not being deployed, so that its variables are left open.
func (m *templateModel) withoutVariables() *contentModel {
	model := &contentModel{templateModel: *m, undeployed: true}
	model.TemplateSHA256 = types.StringNull() // A library template cannot be pinned.
	return model
}

func planLibraryTemplate(ctx context.Context, op *operation, c *change[libraryTemplateModel]) error {
	losesVersions := templateLibrary.warnOfLostVersions(ctx, op, entryStepOf(c))
	if c.planned == nil {
		return nil
	}
	wanted, err := c.planned.withoutVariables().plan(ctx, op, "template "+c.planned.Name.String())
	if err != nil {
		return err
	}
	if losesVersions && c.config.content().linkExpired(wanted.TemplateSHA256()) {
		return errLinkExpired
	}
	prior := c.prior.content()
	if c.replacing() {
		prior = nil
	}
	changed := c.planned.content().plan(prior, wanted.TemplateSHA256())
	newForm := !changed && keepsForm(op, wanted) && !consoleFormHash(wanted.Template).Equal(c.prior.ConsoleFormSHA256)
	mayChange := !changed && c.config.content().linkAwaitsApply(op)
	if newForm || mayChange {
		changed = true
		c.planned.content().planVersion(wanted.TemplateSHA256())
	}
	if !changed {
		c.planned.Version, c.planned.ConsoleFormSHA256 = c.prior.Version, c.prior.ConsoleFormSHA256
		c.planned.keepSpelling(&c.prior.templateModel, wanted)
		return nil
	}
	c.planned.Version, c.planned.ConsoleFormSHA256 = types.StringUnknown(), plannedForm(op, wanted)
	if op.account == nil {
		return nil
	}
	if c.planned.ConsoleFormSHA256.IsNull() && wanted.Template.HasConsoleForm() {
		op.warn(fmt.Sprintf("Template %s is stored without its .extension file", c.planned.Name),
			"Only a zip can carry that file, from which the console builds its form. "+
				"Set the provider's artifact_bucket to upload one.")
	}
	return checkDeployable(ctx, op, wanted)
}

// loadTemplateDraft reads the template again, and uploads it if need be.
func loadTemplateDraft(ctx context.Context, op *operation, c *change[libraryTemplateModel]) (rfs.Draft, error) {
	wanted, err := c.config.withoutVariables().load(ctx, op)
	if err != nil {
		return rfs.Draft{}, err
	}
	draft, err := c.planned.content().draft(wanted.TemplateSHA256())
	if err != nil {
		return draft, err
	}
	draft.Description = c.planned.VersionDescription.ValueString()
	switch {
	case !keepsForm(op, wanted) || !wanted.Template.HasConsoleForm():
		var request rfs.Payload
		request, err = wanted.Payload(ctx, op.client, op.artifactBucket)
		draft.Body, draft.URI = request.TemplateBody, request.TemplateURI
	case wanted.LinkServes():
		draft.URI = wanted.Source.TemplateURI
	default:
		draft.URI, err = content.Upload(ctx, op.client, op.artifactBucket, wanted.Template)
	}
	return draft, err
}

// completeContent completes the plan once its version exists.
func (m *libraryTemplateModel) completeContent(ctx context.Context, op *operation) error {
	version, err := templateLibrary.in(op.client).Version(ctx, m.ref(), m.Version.ValueString())
	if err != nil {
		return err
	}
	if m.TemplateSHA256.IsUnknown() || m.ConsoleFormSHA256.IsUnknown() {
		m.TemplateSHA256 = types.StringNull()
		return m.refreshContent(ctx, op, version)
	}
	m.VersionCreatedAt = creationTime(version)
	return nil
}

func (m *libraryTemplateModel) refreshContent(ctx context.Context, op *operation, version rfs.Version) error {
	data, err := templateLibrary.fetchCurrent(ctx, op, m.ref(), version.Number)
	if err != nil {
		return err
	}
	m.content().refresh(version, data)
	held, _ := template.Decode("template", data) // What cannot be read has no form.
	m.Version, m.ConsoleFormSHA256 = types.StringValue(version.Number), consoleFormHash(held)
	return nil
}

func createLibraryTemplate(ctx context.Context, op *operation, c *change[libraryTemplateModel]) error {
	draft, err := loadTemplateDraft(ctx, op, c)
	if err != nil {
		return err
	}
	if _, err := templateLibrary.create(ctx, op, &c.planned.entryModel, rfs.TemplateDetails{}, draft); err != nil {
		return err
	}
	c.planned.Version = types.StringValue(rfs.FirstTemplateVersion)
	return c.planned.completeContent(ctx, op)
}

func readLibraryTemplate(ctx context.Context, op *operation, state *libraryTemplateModel) error {
	imported := state.ID.IsNull()
	if _, err := templateLibrary.read(ctx, op, &state.entryModel); err != nil {
		return err
	}
	versions, err := templateLibrary.in(op.client).Versions(ctx, state.ref())
	if err != nil {
		return err
	}
	if len(versions) == 0 {
		return errors.New("RFS lists no version of the template")
	}
	latest := versions[len(versions)-1]
	if imported {
		state.VersionDescription = stringOrNull(latest.Description)
	}
	if state.Version.ValueString() == latest.Number && state.content().isFrom(latest) {
		return nil
	}
	return state.refreshContent(ctx, op, latest)
}

func updateLibraryTemplate(ctx context.Context, op *operation, c *change[libraryTemplateModel]) error {
	if err := templateLibrary.updateDescription(ctx, op, entryStepOf(c)); err != nil {
		return err
	}
	if !c.planned.Version.IsUnknown() {
		return nil // The plan adds no version.
	}
	draft, err := loadTemplateDraft(ctx, op, c)
	if err != nil {
		return err
	}
	number, err := templateLibrary.in(op.client).AddVersion(ctx, c.prior.ref(), draft)
	if err != nil {
		return err
	}
	c.planned.Version = types.StringValue(number)
	*c.prior = *c.planned
	return c.planned.completeContent(ctx, op)
}

func moveLibraryTemplate(old officialState, m *libraryTemplateModel) {
	m.moveFrom(old, "template_")
	m.TemplateBody = old.text("template_body")
	m.TemplateURI = old.text("template_uri")
	m.VersionDescription = old.text("version_description")
}
