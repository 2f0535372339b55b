package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// templateModel holds the attributes that say where a template comes from.
type templateModel struct {
	TemplateBody   types.String `tfsdk:"template_body"`
	TemplateDir    types.String `tfsdk:"template_dir"`
	TemplateURI    types.String `tfsdk:"template_uri"`
	TemplateSHA256 types.String `tfsdk:"template_sha256"`
	PortTemplate   types.Bool   `tfsdk:"port_template"`
}

// varsModel holds the variables that state may show.
type varsModel struct {
	Vars     types.Dynamic `tfsdk:"vars"`
	VarsBody types.String  `tfsdk:"vars_body"`
	VarsURI  types.String  `tfsdk:"vars_uri"`
}

// secretsModel holds the variables that state may not show.
type secretsModel struct {
	VarsWO        types.Dynamic `tfsdk:"vars_wo"`
	VarsWOVersion types.Int64   `tfsdk:"vars_wo_version"`
	EncryptedVars types.Map     `tfsdk:"encrypted_vars"`
}

// contentModel is what a stack or an execution plan deploys. A type with fewer of these attributes fills in its part.
type contentModel struct {
	templateModel
	varsModel
	secretsModel

	// undeployed marks a template that is only stored or read, so that its variables need no values.
	undeployed bool
}

func (m *templateModel) hasTemplate() bool {
	return !m.TemplateBody.IsNull() || !m.TemplateDir.IsNull() || !m.TemplateURI.IsNull()
}

func (m *templateModel) templateKnown() bool {
	return whollyKnown(m.TemplateBody, m.TemplateDir, m.TemplateURI, m.TemplateSHA256, m.PortTemplate)
}

func (m *contentModel) contentKnown() bool {
	return m.templateKnown() && whollyKnown(m.Vars, m.VarsBody, m.VarsURI, m.VarsWO, m.VarsWOVersion, m.EncryptedVars)
}

// source leaves out what is not known yet.
func (m *contentModel) source() content.Source {
	source := content.Source{
		TemplateBody: m.TemplateBody.ValueString(),
		TemplateDir:  m.TemplateDir.ValueString(),
		TemplateURI:  m.TemplateURI.ValueString(),
		AsWritten:    !boolOr(m.PortTemplate, true),
		Undeployed:   m.undeployed,
		Vars:         valuesOf(m.Vars),
		VarsBody:     m.VarsBody.ValueString(),
		VarsURI:      m.VarsURI.ValueString(),
		Secrets:      valuesOf(m.VarsWO),
		Encrypted:    map[string]rfs.EncryptedVar{},

		SecretsVersion: m.VarsWOVersion.ValueInt64Pointer(),
		TemplateSHA256: m.TemplateSHA256.ValueString(),
	}
	if m.PortTemplate.IsUnknown() {
		// What is sent depends on the porting, so the template counts as unknown too.
		source.TemplateBody, source.TemplateDir, source.TemplateURI = "", "", ""
	}
	for _, input := range []attr.Value{m.Vars, m.VarsBody, m.VarsURI, m.VarsWO, m.EncryptedVars} {
		source.Partial = source.Partial || !toCty(input).IsKnown()
	}
	for name, element := range m.EncryptedVars.Elements() {
		object, _ := element.(types.Object)
		source.Encrypted[name] = rfs.EncryptedVar{
			Value:      stringField(object, "value"),
			KMSKeyID:   stringField(object, "kms_key_id"),
			CipherText: stringField(object, "encrypted_data_key"),
		}
	}
	return source
}

func valuesOf(vars types.Dynamic) template.Values {
	values := template.Values{}
	for name, value := range attributesOf(vars) {
		values[name] = toCty(value)
	}
	return values
}

// load reads and checks what is known of a configuration's content. Links are read only if the service can be reached.
func (m *contentModel) load(ctx context.Context, op *operation) (*content.Content, error) {
	return content.Load(ctx, m.source(), op.remote())
}

// plan loads a configuration's content for a plan, and shows its warnings.
func (m *contentModel) plan(ctx context.Context, op *operation, subject string) (*content.Content, error) {
	wanted, err := m.load(ctx, op)
	if err == nil {
		warnOfContent(op, wanted, subject)
	}
	return wanted, err
}

func warnOfContent(op *operation, wanted *content.Content, subject string) {
	for _, unread := range wanted.Unread {
		op.warnUnread(unread.Input, subject, unread.Err)
	}
	showWarnings(op, wanted.Warnings, subject)
}

func showWarnings(op *operation, warnings []content.Warning, subject string) {
	for _, warning := range warnings {
		op.warn(fmt.Sprintf(warning.Summary, subject), warning.Detail)
	}
}

// validate checks a configuration's content without the network.
func (m *contentModel) validate(ctx context.Context) error {
	if input := m.source().VariablesInput(); input != "" && !m.hasTemplate() {
		err := errors.New("variables need a template: set template_body, template_dir or template_uri")
		return attributeError(input, err)
	}
	return content.Validate(ctx, m.source())
}

// plannedSHA256 is unknown for a template that has not been read, or whose files are not known yet.
func plannedSHA256(wanted *content.Content) types.String {
	if wanted.TemplateSHA256() == "" {
		return types.StringUnknown()
	}
	return types.StringValue(wanted.TemplateSHA256())
}

// keepSpelling plans the recorded text of a template that has not changed, where an import has spelt it otherwise:
// RFS returns the ported text, and Terraform writes JSON into a configuration as a call of jsonencode.
func (m *templateModel) keepSpelling(prior *templateModel, wanted *content.Content) {
	unchanged := prior.TemplateSHA256.ValueString() == wanted.TemplateSHA256()
	if !unchanged || prior.TemplateBody.IsNull() || m.TemplateBody.ValueString() == "" {
		return
	}
	recorded, err := template.Parse(content.InputTemplateBody, []byte(prior.TemplateBody.ValueString()))
	isPorted := err == nil && recorded.IsSealed()
	isJSON := json.Valid([]byte(m.TemplateBody.ValueString()))
	if isPorted || isJSON {
		m.TemplateBody = prior.TemplateBody
	}
}
