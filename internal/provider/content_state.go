package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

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

// moveContent takes over the four attributes that the official provider's types share.
func (m *contentModel) moveContent(old officialState) {
	m.TemplateBody, m.TemplateURI = old.text("template_body"), old.text("template_uri")
	m.VarsBody, m.VarsURI = old.text("vars_body"), old.text("vars_uri")
}
