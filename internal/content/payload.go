package content

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// artifactPrefix keeps uploads together, so that one lifecycle rule of the bucket can expire them.
const artifactPrefix = "terraform-provider-rfs/"

// artifactHashLength is short, since the link has to fit a security token too.
const artifactHashLength = 32

// WithoutEmptyDefaults leaves out each null or empty value that is its variable's default, since RFS may refuse such a
// value. That does not suit a stack set, whose instances can override only the variables that it was sent.
func (c *Content) WithoutEmptyDefaults() *Content {
	lean := *c
	lean.Values, lean.Source.Secrets = maps.Clone(c.Values), maps.Clone(c.Source.Secrets)
	for name, value := range c.Values {
		empty := value.IsNull() || value.RawEquals(cty.StringVal(""))
		if empty && isDefault(c.Template, name, value) {
			delete(lean.Values, name)
			if c.inputOf[name] == InputVarsBody {
				lean.varsBody = ""
			}
		}
	}
	// An empty secret stays, since only its echo shows that it is the one that RFS holds.
	maps.DeleteFunc(lean.Source.Secrets, func(name string, value cty.Value) bool {
		return value.IsNull() && isDefault(c.Template, name, value)
	})
	return &lean
}

// Payload turns wholly known content into what RFS is sent, uploading a template that does not fit inline.
// A link that was read is sent as the content that was checked, where that fits.
func (c *Content) Payload(ctx context.Context, client *rfs.Client, bucket string) (rfs.Payload, error) {
	if err := c.CheckDeployable(bucket); err != nil {
		return rfs.Payload{}, err
	}
	payload, err := c.variablesPayload()
	if err != nil {
		return rfs.Payload{}, err
	}
	if c, err = c.withHeldLineEnds(ctx); err != nil {
		return rfs.Payload{}, err
	}
	body, fits := c.inlineTemplate()
	switch {
	case fits:
		payload.TemplateBody = body
	case c.NeedsUpload():
		payload.TemplateURI, err = Upload(ctx, client, bucket, c.Template)
	default:
		payload.TemplateURI = c.Source.TemplateURI
	}
	return payload, err
}

// withHeldLineEnds sends again the template that RFS holds, if the source differs from it only in line ends. That is
// no change to a plan, so it must not change the value of a heredoc either.
func (c *Content) withHeldLineEnds(ctx context.Context) (*Content, error) {
	if c.Template == nil || c.templateIsHeld || c.heldTemplate == nil || !c.Template.HasHeredocs() {
		return c, nil
	}
	data, err := c.heldTemplate(ctx)
	if errors.Is(err, rfs.ErrNotFound) || errors.Is(err, rfs.ErrNoTemplate) {
		return c, nil
	}
	if err != nil {
		return nil, fmt.Errorf("reading the deployed template, to keep the line ends of its heredocs: %w", err)
	}
	held, hash := template.DecodeHeld("the deployed template", data)
	portedAlike := held != nil && held.IsSealed() == (c.Template.IsRewritten() || c.Template.IsSealed())
	if !portedAlike || hash != c.Template.SHA256() || held.SameLineEnds(c.Template) {
		return c, nil
	}
	kept := *c
	kept.Template, kept.templateIsHeld = held, true
	return &kept, nil
}

// Upload puts a template into the bucket as a zip that is named by its hash, and returns a pre-signed link.
func Upload(ctx context.Context, client *rfs.Client, bucket string, packed *template.Template) (string, error) {
	archive, err := packed.Zip()
	if err != nil {
		return "", err
	}
	key := artifactPrefix + sha256Of(string(archive))[:artifactHashLength] + ".zip"
	link, err := client.Session().Upload(ctx, client.Region(), bucket, key, archive)
	if err != nil {
		return "", fmt.Errorf("artifact_bucket: %w", err)
	}
	return link, nil
}

func (c *Content) inlineTemplate() (body string, fits bool) {
	if c.Template == nil {
		return "", false
	}
	return c.Template.Inline()
}

// NeedsUpload reports whether the template goes through the artifact bucket.
func (c *Content) NeedsUpload() bool {
	_, fits := c.inlineTemplate()
	return c.Template != nil && !fits && !c.LinkServes()
}

// LinkServes reports whether the source's link leads to just what is to be sent.
func (c *Content) LinkServes() bool {
	return c.Source.TemplateURI != "" && !c.templateIsHeld && (c.Template == nil || !c.Template.IsRewritten())
}

// variablesPayload puts all values into one tfvars text, which unlike vars_structure takes every type and name.
func (c *Content) variablesPayload() (rfs.Payload, error) {
	payload := rfs.Payload{Encrypted: c.Source.Encrypted}
	if c.varsURIRead() {
		if payload.VarsBody = c.encodeVariables(true); len(payload.VarsBody) <= template.MaxInlineBytes {
			return payload, nil
		}
	}
	payload.VarsBody, payload.VarsURI = c.encodeVariables(false), c.Source.VarsURI
	if len(payload.VarsBody) > template.MaxInlineBytes {
		return rfs.Payload{}, fmt.Errorf("vars, vars_wo and vars_body together come to more than the %d bytes that "+
			"RFS takes inline; give the large values through vars_uri", template.MaxInlineBytes)
	}
	return payload, nil
}

// encodeVariables leaves out the values that are not known yet, and those that a file holds for other templates,
// which RFS would keep in clear and may refuse. A vars_body that has none of those goes as it was written.
func (c *Content) encodeVariables(withLinked bool) string {
	values, body := maps.Clone(c.Values), c.varsBody
	maps.Copy(values, c.Source.Secrets)
	for name, input := range c.inputOf {
		if input == InputVarsBody && !declares(c.Template, name) {
			body = ""
		}
	}
	maps.DeleteFunc(values, func(name string, value cty.Value) bool {
		input := c.inputOf[name]
		sentInBody := input == InputVarsBody && body != ""
		sentByLink := input == InputVarsURI && !withLinked
		return sentInBody || sentByLink || !declares(c.Template, name) || !value.IsWhollyKnown()
	})
	return values.Encode() + body
}
