package provider

import (
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// A library template's .extension file describes a form of the console. It is no part of template_sha256, because no
// deployment reads it, but editing it adds a version.

func consoleFormHash(t *template.Template) types.String {
	if t == nil {
		return types.StringNull()
	}
	return stringOrNull(t.ConsoleFormSHA256())
}

// keepsForm reports whether the source is sent in a way that would carry an .extension file. Inline text does not.
func keepsForm(op *operation, wanted *content.Content) bool {
	mayHaveBucket := op.account == nil || op.artifactBucket != ""
	mayBeUploaded := wanted.Source.TemplateBody == "" && mayHaveBucket
	return wanted.Template != nil && (wanted.LinkServes() || mayBeUploaded)
}

// plannedForm is the console_form_sha256 of a version that is made from the content.
func plannedForm(op *operation, wanted *content.Content) types.String {
	switch {
	case op.account == nil, wanted.Template == nil:
		return types.StringUnknown()
	case keepsForm(op, wanted):
		return consoleFormHash(wanted.Template)
	default:
		return types.StringNull()
	}
}
