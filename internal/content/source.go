package content

import (
	"fmt"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// The inputs of a Source, as users name them.
const (
	InputTemplateBody   = "template_body"
	InputTemplateDir    = "template_dir"
	InputTemplateURI    = "template_uri"
	InputTemplateSHA256 = "template_sha256"
	InputPortTemplate   = "port_template"
	InputVars           = "vars"
	InputVarsBody       = "vars_body"
	InputVarsURI        = "vars_uri"
	InputVarsURISHA256  = "vars_uri_sha256"
	InputSecrets        = "vars_wo"
	InputEncrypted      = "encrypted_vars"
)

// Source says where a template and its variables come from. At most one of the first three fields is set.
type Source struct {
	TemplateBody, TemplateDir, TemplateURI string
	// AsWritten means that the template is not ported.
	AsWritten bool

	Vars              template.Values
	VarsBody, VarsURI string
	// Secrets are deployed and otherwise forgotten: nothing derived from their values is kept or shown.
	Secrets        template.Values
	SecretsVersion *int64
	Encrypted      map[string]rfs.EncryptedVar

	// In a configuration these pin the content: nothing else may be deployed. In state they say what was.
	TemplateSHA256, VarsURISHA256 string

	// Partial means that more variables will be known later.
	Partial bool
	// Undeployed means that the template is only stored or read, so that its variables are left open.
	Undeployed bool
}

// Pinned reports whether a configuration pins any content, as it does under ignore_changes.
func (s Source) Pinned() bool { return s.TemplateSHA256 != "" || s.VarsURISHA256 != "" }

// VariablesInput names the first input that gives any variable, or is empty.
func (s Source) VariablesInput() string {
	switch {
	case len(s.Vars) > 0:
		return InputVars
	case s.VarsBody != "":
		return InputVarsBody
	case s.VarsURI != "":
		return InputVarsURI
	case len(s.Secrets) > 0:
		return InputSecrets
	case len(s.Encrypted) > 0:
		return InputEncrypted
	default:
		return ""
	}
}

func (s Source) templateInput() string {
	switch {
	case s.TemplateBody != "":
		return InputTemplateBody
	case s.TemplateDir != "":
		return InputTemplateDir
	case s.TemplateURI != "":
		return InputTemplateURI
	default:
		return ""
	}
}

// Digest identifies a wholly known source as it is written, without the files and links that it points to.
// The values of secrets and the signatures of links are no part of it.
func (s Source) Digest() string {
	version := ""
	if s.SecretsVersion != nil {
		version = fmt.Sprint(*s.SecretsVersion)
	}
	return ShortHash(s.TemplateBody, s.TemplateDir, LinkAddress(s.TemplateURI), fmt.Sprint(s.AsWritten),
		s.Vars.Encode(), s.VarsBody, LinkAddress(s.VarsURI), version, fmt.Sprint(s.Encrypted))
}
