package deploy

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// The inputs of a Source, as users name them.
const (
	InputTemplateBody = "template_body"
	InputTemplateDir  = "template_dir"
	InputTemplateURI  = "template_uri"
	InputVars         = "vars"
	InputVarsBody     = "vars_body"
	InputVarsURI      = "vars_uri"
	InputSecrets      = "vars_wo"
	InputEncrypted    = "encrypted_vars"
)

// Source says where a template and its variables come from. At most one template field is set.
type Source struct {
	TemplateBody, TemplateDir, TemplateURI string

	Vars              template.Values
	VarsBody, VarsURI string
	// Secrets are deployed and otherwise forgotten: nothing derived from their values is kept or shown.
	Secrets   template.Values
	Encrypted map[string]rfs.EncryptedVar

	// Partial means that more variables will be known later.
	Partial bool
}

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

// InputError is a fault in one input of a Source.
type InputError struct {
	Input string
	Err   error
}

func (e InputError) Error() string {
	// A problem in an inline text is located by the input's name already.
	if text := e.Err.Error(); strings.HasPrefix(text, e.Input+":") {
		return text
	}
	return e.Input + ": " + e.Err.Error()
}

// InputErrors lists every fault that was found, so that one run shows them all.
type InputErrors []InputError

func (e InputErrors) Error() string {
	lines := make([]string, len(e))
	for i, input := range e {
		lines[i] = input.Error()
	}
	return strings.Join(lines, "\n")
}

func (e *InputErrors) add(input string, err error) {
	if err != nil {
		*e = append(*e, InputError{Input: input, Err: err})
	}
}

func (e InputErrors) orNil() error {
	if len(e) == 0 {
		return nil
	}
	return e
}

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

// Downloader reads links.
type Downloader interface {
	Download(ctx context.Context, link string, limit int64) ([]byte, error)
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

// ReadLink returns nil for a link that is not read, and tells unread why. Only one that is too large is an error:
// RFS may reach what we cannot.
func ReadLink(ctx context.Context, downloader Downloader, link string, unread func(error)) ([]byte, error) {
	if downloader == nil {
		return nil, nil
	}
	data, err := downloader.Download(ctx, link, template.MaxBytes)
	switch {
	case err == nil:
		return append([]byte{}, data...), nil
	case errors.Is(err, cloud.ErrTooLarge), ctx.Err() != nil:
		return nil, err
	default:
		unread(err)
		return nil, nil
	}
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

// LinkAddress drops a link's signature.
func LinkAddress(link string) string {
	address, _, _ := strings.Cut(link, "?")
	return address
}

// LinkExpired reports whether a link is pre-signed, and only until some earlier time.
func LinkExpired(link string, now time.Time) bool {
	_, rawQuery, _ := strings.Cut(link, "?")
	query, _ := url.ParseQuery(rawQuery) // yields what is well formed
	expires, err := strconv.ParseInt(query.Get("Expires"), 10, 64)
	return err == nil && expires < now.Unix()
}

func shortHash(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:12])
}

func sortedNames[M ~map[string]V, V any](entries M) []string {
	return slices.Sorted(maps.Keys(entries))
}
