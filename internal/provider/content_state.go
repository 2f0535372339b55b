package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// sourceAttributes points at the attributes in which a resource gives a template, a policy or a module, and at its
// hash. body and dir are nil in a resource that lacks them.
type sourceAttributes struct{ body, dir, uri, sha256 *types.String }

// observe makes the attributes describe what RFS holds. It keeps the spelling of content that is equal, and for
// content that is not, leaves a difference that a plan will show.
func (a sourceAttributes) observe(held digest, importing bool) {
	recorded := a.sha256.ValueString()
	*a.sha256 = stringOrNull(held.sha256)
	if recorded == held.sha256 {
		return
	}
	if a.body != nil && (importing || !a.body.IsNull()) {
		*a.body = held.text
	}
	if recorded != "" && !a.uri.IsNull() {
		// The link no longer stands for what RFS holds, and if it cannot be read nothing else would show that.
		*a.uri = types.StringValue("")
	}
}

func (m *templateModel) attributes() sourceAttributes {
	return sourceAttributes{body: &m.TemplateBody, dir: &m.TemplateDir, uri: &m.TemplateURI, sha256: &m.TemplateSHA256}
}

// observeTemplate makes the model describe the template of a stack or a stack set.
func (m *templateModel) observeTemplate(held content.Held, importing bool) {
	shown := digest{sha256: held.TemplateSHA256}
	if held.Template != nil {
		shown = digestOf(held.Template)
	}
	m.hashMovedTemplate()
	m.attributes().observe(shown, importing)
}

// shownContent is what a data source gives of the content that RFS holds.
func shownContent(held content.Held) (body, sha256 types.String, vars types.Dynamic) {
	var shown templateModel
	shown.observeTemplate(held, true)
	return shown.TemplateBody, shown.TemplateSHA256, types.DynamicValue(fromCty(cty.ObjectVal(held.PublicValues())))
}

// hashMovedTemplate completes state that was moved from the official provider, which has a text and no hash.
func (m *templateModel) hashMovedTemplate() {
	if !m.TemplateSHA256.IsNull() || m.TemplateBody.IsNull() {
		return
	}
	if moved, err := template.Parse(content.InputTemplateBody, []byte(m.TemplateBody.ValueString())); err == nil {
		m.TemplateSHA256 = types.StringValue(moved.SHA256())
	}
}

// observeVariables makes the model show the given variables, keeping the spelling of those that it shows already.
func (m *contentModel) observeVariables(held content.Source) {
	m.VarsBody = refreshedString(m.VarsBody, held.VarsBody)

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
