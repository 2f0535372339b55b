package provider

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
)

const maxLinkLength = 2048

// remote leaves links unread while the service cannot be reached.
func (op *operation) remote() content.Remote {
	if op.client == nil {
		return content.Remote{}
	}
	return content.Remote{Links: op.client.Session()}
}

func (op *operation) warnUnread(attribute, subject string, err error) {
	op.warn(fmt.Sprintf("Cannot read the %s of %s", attribute, subject),
		sentence(err)+"\n\nThe link is passed on to RFS as it is. Its content is not checked, "+
			"and new content at the same address goes unnoticed.")
}

// keptLink plans a link whose content has not changed. If only its signature is new, state keeps the old one, so that
// a link which is signed afresh for each run does not make an update of every plan.
func keptLink(prior, planned types.String) types.String {
	sameAddress := content.LinkAddress(planned.ValueString()) == content.LinkAddress(prior.ValueString())
	if planned.ValueString() != "" && sameAddress {
		return prior
	}
	return planned
}

func (m *contentModel) keepLinks(prior *contentModel) {
	m.TemplateURI = keptLink(prior.TemplateURI, m.TemplateURI)
	m.VarsURI = keptLink(prior.VarsURI, m.VarsURI)
}

// linkAttribute holds a link to a file with one of the given extensions. A pre-signed link is a credential.
func linkAttribute(description string, extensions ...string) schema.StringAttribute {
	return schema.StringAttribute{
		Optional: true, Sensitive: true,
		MarkdownDescription: description + " It must be pre-signed or public, and name a `" +
			strings.Join(extensions, "` or `") + "` file.",
		Validators: []validator.String{isLink(extensions)},
	}
}

// isLink stands in for the framework's validators, whose messages repeat the value.
type isLink []string

func (l isLink) Description(context.Context) string {
	return fmt.Sprintf("must be an https link of up to %d characters, without spaces, to a %s file", maxLinkLength,
		strings.Join(l, " or "))
}

func (l isLink) MarkdownDescription(ctx context.Context) string { return l.Description(ctx) }

var linkForm = regexp.MustCompile(`^(https?://[^\s?]+)(\?\S+)?$`)

func (l isLink) ValidateString(ctx context.Context, req validator.StringRequest, resp *validator.StringResponse) {
	if req.ConfigValue.IsNull() || req.ConfigValue.IsUnknown() {
		return
	}
	parts := linkForm.FindStringSubmatch(req.ConfigValue.ValueString())
	if parts != nil && len(parts[0]) <= maxLinkLength {
		for _, extension := range l {
			if strings.HasSuffix(parts[1], extension) {
				return
			}
		}
	}
	resp.Diagnostics.AddError("Invalid "+req.Path.String(), req.Path.String()+" "+l.Description(ctx)+".")
}
