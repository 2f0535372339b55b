package provider

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// templateModel holds the attributes that say where a template comes from.
type templateModel struct {
	TemplateBody   types.String `tfsdk:"template_body"`
	TemplateDir    types.String `tfsdk:"template_dir"`
	TemplateURI    types.String `tfsdk:"template_uri"`
	TemplateSHA256 types.String `tfsdk:"template_sha256"`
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
}

func (m *templateModel) hasTemplate() bool {
	return !m.TemplateBody.IsNull() || !m.TemplateDir.IsNull() || !m.TemplateURI.IsNull()
}

func (m *templateModel) templateKnown() bool {
	return whollyKnown(m.TemplateBody, m.TemplateDir, m.TemplateURI)
}

func (m *contentModel) contentKnown() bool {
	return m.templateKnown() && whollyKnown(m.Vars, m.VarsBody, m.VarsURI, m.VarsWO, m.VarsWOVersion, m.EncryptedVars)
}

// sameVariableInputs reports whether two models spell their variables alike, and so that no more is needed to compare them.
func (m *contentModel) sameVariableInputs(other *contentModel) bool {
	return m.VarsURI.IsNull() && other.VarsURI.IsNull() && m.VarsBody.Equal(other.VarsBody) &&
		m.EncryptedVars.Equal(other.EncryptedVars) && toCty(m.Vars).RawEquals(toCty(other.Vars))
}

// source leaves out what is not known yet.
func (m *contentModel) source() deploy.Source {
	source := deploy.Source{
		TemplateBody: m.TemplateBody.ValueString(),
		TemplateDir:  m.TemplateDir.ValueString(),
		TemplateURI:  m.TemplateURI.ValueString(),
		Vars:         valuesOf(m.Vars),
		VarsBody:     m.VarsBody.ValueString(),
		VarsURI:      m.VarsURI.ValueString(),
		Secrets:      valuesOf(m.VarsWO),
		Encrypted:    map[string]rfs.EncryptedVar{},
	}
	for _, input := range []attr.Value{m.Vars, m.VarsBody, m.VarsURI, m.VarsWO, m.EncryptedVars} {
		source.Partial = source.Partial || !toCty(input).IsKnown()
	}
	for name, element := range m.EncryptedVars.Elements() {
		object, _ := element.(types.Object)
		field := func(name string) string {
			text, _ := object.Attributes()[name].(types.String)
			return text.ValueString()
		}
		source.Encrypted[name] = rfs.EncryptedVar{Value: field("value"), KMSKeyID: field("kms_key_id"), CipherText: field("encrypted_data_key")}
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
func (m *contentModel) load(ctx context.Context, op *operation) (*deploy.Content, error) {
	return deploy.Load(ctx, m.source(), op.downloader())
}

func (op *operation) downloader() deploy.Downloader {
	if op.client == nil {
		return nil
	}
	return op.client.Session()
}

func (op *operation) warnUnread(attribute, subject string, err error) {
	op.warn(fmt.Sprintf("Cannot read the %s of %s", attribute, subject),
		sentence(err)+"\n\nThe link is passed on to RFS as it is. Its content is not checked, and new content at the same address goes unnoticed.")
}

// plan loads a configuration's content for a plan, and says which of its links could not be read.
func (m *contentModel) plan(ctx context.Context, op *operation, subject string) (*deploy.Content, error) {
	content, err := m.load(ctx, op)
	if err != nil {
		return nil, err
	}
	for _, unread := range content.Unread {
		op.warnUnread(unread.Input, subject, unread.Err)
	}
	return content, nil
}

// validate checks a configuration's content without the network.
func (m *contentModel) validate(ctx context.Context, op *operation) error {
	if input := m.source().VariablesInput(); input != "" && !m.hasTemplate() {
		return attributeError(input, errors.New("variables need a template: set template_body, template_dir or template_uri"))
	}
	_, err := m.load(ctx, op)
	return err
}

// plannedSHA256 is unknown for a template that has not been read.
func plannedSHA256(content *deploy.Content) types.String {
	if content.Template == nil {
		return types.StringUnknown()
	}
	return types.StringValue(content.TemplateSHA256())
}

// keptLink plans a link whose content has not changed. If only its signature is new, state keeps the old one, so that
// a link which is signed afresh for each run does not make an update of every plan.
func keptLink(prior, planned types.String) types.String {
	if planned.ValueString() != "" && deploy.LinkAddress(planned.ValueString()) == deploy.LinkAddress(prior.ValueString()) {
		return prior
	}
	return planned
}

func (m *contentModel) keepLinks(prior *contentModel) {
	m.TemplateURI, m.VarsURI = keptLink(prior.TemplateURI, m.TemplateURI), keptLink(prior.VarsURI, m.VarsURI)
}

// keepJSON plans the recorded spelling of a JSON template that has not changed. Where Terraform writes the configuration
// of an import, it turns JSON into a call of jsonencode, which spells it differently.
func (m *templateModel) keepJSON(prior *templateModel, content *deploy.Content) {
	if !prior.TemplateBody.IsNull() && prior.TemplateSHA256.ValueString() == content.TemplateSHA256() && json.Valid([]byte(m.TemplateBody.ValueString())) {
		m.TemplateBody = prior.TemplateBody
	}
}

// observeTemplate makes the model describe the template that RFS holds, which is nil if it cannot be parsed.
// It keeps the spelling of one that is equal, and for one that is not, leaves a difference that a plan will show.
func (m *templateModel) observeTemplate(held *template.Template, sha256 string, importing bool) {
	m.hashMovedTemplate()
	recorded := m.TemplateSHA256.ValueString()
	m.TemplateSHA256 = stringOrNull(sha256)
	if recorded == sha256 {
		return
	}
	if recorded != "" {
		m.TemplateURI = types.StringNull()
	}
	if importing || !m.TemplateBody.IsNull() {
		m.TemplateBody = types.StringNull()
		if held != nil {
			if text, single := held.Text(); single {
				m.TemplateBody = types.StringValue(text)
			}
		}
	}
}

// hashMovedTemplate completes state that was moved from the official provider, which has a text and no hash.
func (m *templateModel) hashMovedTemplate() {
	if !m.TemplateSHA256.IsNull() || m.TemplateBody.IsNull() {
		return
	}
	if moved, err := template.Parse(deploy.InputTemplateBody, []byte(m.TemplateBody.ValueString())); err == nil {
		m.TemplateSHA256 = types.StringValue(moved.SHA256())
	}
}

// observeVariables makes the model show the given variables, keeping the spelling of those that it shows already.
func (m *contentModel) observeVariables(held deploy.Source) {
	m.VarsBody = respelt(m.VarsBody, held.VarsBody)

	vars, changed := attributesOf(m.Vars), false
	for name := range vars {
		if _, kept := held.Vars[name]; !kept {
			delete(vars, name)
			changed = true
		}
	}
	for name, value := range held.Vars {
		if shown, ok := vars[name]; !ok || !toCty(shown).RawEquals(value) {
			vars[name], changed = fromCty(value), true
		}
	}
	if changed {
		m.Vars = types.DynamicValue(objectOfValues(vars))
	}

	if len(held.Encrypted) == 0 && len(m.EncryptedVars.Elements()) == 0 {
		return
	}
	encrypted := map[string]attr.Value{}
	for name, variable := range held.Encrypted {
		encrypted[name] = objectOfValues(map[string]attr.Value{
			"value":              types.StringValue(variable.Value),
			"kms_key_id":         types.StringValue(variable.KMSKeyID),
			"encrypted_data_key": types.StringValue(variable.CipherText),
		})
	}
	m.EncryptedVars = types.MapValueMust(m.EncryptedVars.ElementType(context.Background()), encrypted)
}

// contentRecord is the private memory of content that was sent.
type contentRecord struct {
	Digest      string   `json:"digest,omitempty"`
	SecretNames []string `json:"secret_names,omitempty"`
}

func contentRecordOf(content *deploy.Content) contentRecord {
	return contentRecord{Digest: content.Digest(), SecretNames: content.SecretNames()}
}

// recorded is what a state says of its content.
func (m *contentModel) recorded(record contentRecord) deploy.Recorded {
	return deploy.Recorded{
		Source: m.source(), TemplateSHA256: m.TemplateSHA256.ValueString(),
		Digest: record.Digest, SecretNames: record.SecretNames,
	}
}

// moveContent takes over the four attributes that the official provider's types share.
func (m *contentModel) moveContent(old officialState) {
	m.TemplateBody, m.TemplateURI = old.text("template_body"), old.text("template_uri")
	m.VarsBody, m.VarsURI = old.text("vars_body"), old.text("vars_uri")
}
