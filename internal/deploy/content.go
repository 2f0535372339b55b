package deploy

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Content is a Source that has been read and checked.
type Content struct {
	Source Source
	// Template is nil if there is none, or if its link was not read.
	Template *template.Template
	// Values holds every variable that is neither secret nor encrypted, from all inputs.
	Values template.Values
	// Unread says which links could not be read. They are passed on as they are.
	Unread InputErrors

	// inputOf says which input gave each variable.
	inputOf map[string]string
	// varsBody is Source.VarsBody as it is sent.
	varsBody    string
	varsURIRead bool
}

// Load reads a source and checks all that can be checked without the service. Its error is InputErrors.
// With a nil downloader, links are left unread.
func Load(ctx context.Context, source Source, downloader Downloader) (*Content, error) {
	content := &Content{Source: source, Values: template.Values{}, inputOf: map[string]string{}}
	var faults InputErrors
	faults.add(content.templateInput(), content.loadTemplate(ctx, downloader))
	faults = append(faults, content.loadVariables(ctx, downloader)...)
	if len(faults) == 0 {
		faults = content.checkVariables()
	}
	if err := faults.orNil(); err != nil {
		return nil, err
	}
	return content, nil
}

// HasTemplate reports whether the source names a template at all.
func (c *Content) HasTemplate() bool { return c.templateInput() != "" }

// MayImport reports whether even a first deployment may find resources that exist already, and replace them.
func (c *Content) MayImport() bool { return c.Template == nil || c.Template.HasImports() }

func (c *Content) templateInput() string {
	switch {
	case c.Source.TemplateBody != "":
		return InputTemplateBody
	case c.Source.TemplateDir != "":
		return InputTemplateDir
	case c.Source.TemplateURI != "":
		return InputTemplateURI
	default:
		return ""
	}
}

func (c *Content) loadTemplate(ctx context.Context, downloader Downloader) (err error) {
	switch c.templateInput() {
	case InputTemplateBody:
		c.Template, err = template.Parse(InputTemplateBody, []byte(c.Source.TemplateBody))
	case InputTemplateDir:
		c.Template, err = template.LoadDir(c.Source.TemplateDir)
	case InputTemplateURI:
		var data []byte
		if data, err = c.download(ctx, downloader, InputTemplateURI, c.Source.TemplateURI); data != nil {
			c.Template, err = template.Decode(InputTemplateURI, data)
		}
	}
	if err != nil || c.Template == nil {
		return err
	}
	return c.Template.Check()
}

func (c *Content) loadVariables(ctx context.Context, downloader Downloader) (faults InputErrors) {
	give := func(input string, names []string) {
		for _, name := range names {
			if earlier, given := c.inputOf[name]; given {
				faults.add(input, fmt.Errorf("the variable %q is also set in %s; set it once", name, earlier))
			}
			c.inputOf[name] = input
		}
	}
	giveFile := func(input string, text []byte) {
		values, err := template.ParseValues(input, text)
		faults.add(input, err)
		give(input, sortedNames(values))
		maps.Copy(c.Values, values)
	}

	give(InputVars, sortedNames(c.Source.Vars))
	maps.Copy(c.Values, c.Source.Vars)
	if body := []byte(c.Source.VarsBody); len(body) > 0 {
		giveFile(InputVarsBody, body)
		c.varsBody, _ = template.CleanText(InputVarsBody, body) // ParseValues has reported what is wrong with it.
	}
	if c.Source.VarsURI != "" {
		data, err := c.download(ctx, downloader, InputVarsURI, c.Source.VarsURI)
		faults.add(InputVarsURI, err)
		if c.varsURIRead = data != nil; c.varsURIRead {
			giveFile(InputVarsURI, data)
		}
	}
	give(InputSecrets, sortedNames(c.Source.Secrets))
	give(InputEncrypted, sortedNames(c.Source.Encrypted))
	return faults
}

func (c *Content) download(ctx context.Context, downloader Downloader, input, link string) ([]byte, error) {
	return ReadLink(ctx, downloader, link, func(err error) { c.Unread.add(input, err) })
}

// TemplateSHA256 is empty if the template has not been read.
func (c *Content) TemplateSHA256() string {
	if c.Template == nil {
		return ""
	}
	return c.Template.SHA256()
}

// SecretNames lists the variables whose values must be forgotten.
func (c *Content) SecretNames() []string { return sortedNames(c.Source.Secrets) }

// Digest identifies wholly known content. The values of secrets and the signatures of links are no part of it.
func (c *Content) Digest() string {
	parts := []string{c.TemplateSHA256(), c.Values.Encode(), strings.Join(c.SecretNames(), " ")}
	if c.Template == nil {
		parts = append(parts, LinkAddress(c.Source.TemplateURI))
	}
	if !c.varsURIRead {
		parts = append(parts, LinkAddress(c.Source.VarsURI))
	}
	for _, name := range sortedNames(c.Source.Encrypted) {
		encrypted := c.Source.Encrypted[name]
		parts = append(parts, name, encrypted.Value, encrypted.KMSKeyID, encrypted.CipherText)
	}
	return shortHash(parts...)
}

func shortHash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:12])
}

func sortedNames[M ~map[string]V, V any](entries M) []string {
	return slices.Sorted(maps.Keys(entries))
}
