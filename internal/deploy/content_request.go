package deploy

import (
	"context"
	"fmt"
	"maps"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// artifactPrefix keeps uploads together, so that one lifecycle rule of the bucket can expire them.
const artifactPrefix = "terraform-provider-rfs/"

// Request turns wholly known content into what RFS is sent, uploading a template that does not fit inline.
// A link that was read is sent as the content that was checked, where that fits.
func (c *Content) Request(ctx context.Context, client *rfs.Client, bucket string) (rfs.Content, error) {
	if err := c.CheckDeployable(bucket); err != nil {
		return rfs.Content{}, err
	}
	request, err := c.variablesRequest()
	if err != nil {
		return rfs.Content{}, err
	}
	body, fits := c.inlineTemplate()
	switch {
	case fits:
		request.TemplateBody = body
	case c.needsUpload():
		request.TemplateURI, err = Upload(ctx, client, bucket, c.Template)
	default:
		request.TemplateURI = c.Source.TemplateURI
	}
	return request, err
}

// Upload puts a template into the bucket as a zip that is named by its hash, and returns a pre-signed link.
func Upload(ctx context.Context, client *rfs.Client, bucket string, packed *template.Template) (string, error) {
	archive, err := packed.Zip()
	if err != nil {
		return "", err
	}
	link, err := client.Session().Upload(ctx, client.Region(), bucket, artifactPrefix+packed.Archive().SHA256()+".zip", archive)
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

func (c *Content) needsUpload() bool {
	_, fits := c.inlineTemplate()
	return c.Template != nil && !fits && c.Source.TemplateURI == ""
}

// variablesRequest puts all values into one tfvars text, which unlike vars_structure takes every type and name.
func (c *Content) variablesRequest() (rfs.Content, error) {
	request := rfs.Content{Encrypted: c.Source.Encrypted}
	if c.varsURIRead {
		if request.VarsBody = c.encodeVariables(true); len(request.VarsBody) <= template.MaxInlineBytes {
			return request, nil
		}
	}
	request.VarsBody, request.VarsURI = c.encodeVariables(false), c.Source.VarsURI
	if len(request.VarsBody) > template.MaxInlineBytes {
		return rfs.Content{}, fmt.Errorf(
			"vars, vars_wo and vars_body together come to more than the %d bytes that RFS takes inline; give the large values through vars_uri",
			template.MaxInlineBytes)
	}
	return request, nil
}

// encodeVariables leaves out the values that are not known yet, and those that a file holds for other templates:
// RFS would keep them in clear, and does not document that it tolerates them. Otherwise vars_body goes as it was written.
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
		return input == InputVarsBody && body != "" || input == InputVarsURI && !withLinked || !declares(c.Template, name) || !value.IsWhollyKnown()
	})
	return values.Encode() + body
}
