package content

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Remote reads what a source points to outside this machine. The zero value reads nothing.
type Remote struct {
	Links Downloader
	// HeldTemplate fetches the template that RFS holds. It is nil for an object that does not exist yet.
	HeldTemplate func(context.Context) ([]byte, error)
}

// Load reads a source and checks all that can be checked without the service. Its error is InputErrors.
func Load(ctx context.Context, source Source, remote Remote) (*Content, error) {
	c := &Content{Source: source, Values: template.Values{}, inputOf: map[string]string{}}
	var faults InputErrors
	faults.add(source.templateInput(), c.loadTemplate(ctx, remote.Links))
	if len(faults) == 0 {
		faults.add(InputTemplateSHA256, c.pinTemplate(ctx, remote))
	}
	c.loadVariables(ctx, remote.Links, &faults)
	if len(faults) == 0 {
		faults = c.checkVariables()
	}
	if err := faults.orNil(); err != nil {
		return nil, err
	}
	return c, nil
}

// Validate checks a source as it is written, without the network. Terraform has not applied ignore_changes to that yet,
// so a pin is the user's own, and must not silently hold back an edit.
func Validate(ctx context.Context, source Source) error {
	pin := source.TemplateSHA256
	source.TemplateSHA256 = ""
	c, err := Load(ctx, source, Remote{})
	if err != nil || pin == "" || c.Template == nil || pin == c.TemplateSHA256() {
		return err
	}
	var faults InputErrors
	faults.add(InputTemplateSHA256, errNotPinned(pin, c.TemplateSHA256()))
	return faults
}

func (c *Content) loadTemplate(ctx context.Context, links Downloader) (err error) {
	switch c.Source.templateInput() {
	case InputTemplateBody:
		c.Template, err = template.Parse(InputTemplateBody, []byte(c.Source.TemplateBody))
	case InputTemplateDir:
		c.Template, err = template.LoadDir(c.Source.TemplateDir)
	case InputTemplateURI:
		var data []byte
		if data, err = c.download(ctx, links, InputTemplateURI, c.Source.TemplateURI); data != nil {
			c.Template, err = template.Decode(InputTemplateURI, data)
		}
	}
	if err != nil || c.Template == nil {
		return err
	}
	return c.Template.Check()
}

// pinTemplate takes the template that RFS holds, if that is the pinned one and the source's is not.
func (c *Content) pinTemplate(ctx context.Context, remote Remote) error {
	pin, found := c.Source.TemplateSHA256, c.TemplateSHA256()
	if pin == "" || pin == found {
		return nil
	}
	c.Template, c.Unread = nil, nil
	if remote.Links == nil {
		return nil // Only RFS can tell.
	}
	if remote.HeldTemplate != nil {
		data, err := remote.HeldTemplate(ctx)
		if err != nil {
			return fmt.Errorf("the configured template is not the pinned one, and the deployed one cannot be read: %w", err)
		}
		if held, hash := template.DecodeHeld("the deployed template", data); held != nil && hash == pin {
			c.Template, c.templateIsHeld = held, true
			return nil
		}
	}
	return errNotPinned(pin, found)
}

func errNotPinned(pin, found string) error {
	if found == "" {
		return fmt.Errorf("only the template with the hash %s may be deployed, and the configured one cannot be read", pin)
	}
	return fmt.Errorf("only the template with the hash %s may be deployed, and the configured one has the hash %s; "+
		"to deploy it, set that hash or remove the argument", pin, found)
}

var errEmptyVarsFile = errors.New("the file sets no variable, as after a failed export, so the template's defaults " +
	"would be deployed; if that is intended, remove vars_uri")

func (c *Content) loadVariables(ctx context.Context, links Downloader, faults *InputErrors) {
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
		if input == InputVarsURI && err == nil && len(values) == 0 {
			err = errEmptyVarsFile
		}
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
	file, err := c.readVarsURI(ctx, links)
	faults.add(InputVarsURI, err)
	if c.varsURIRead() {
		giveFile(InputVarsURI, file)
	}
	give(InputSecrets, sortedNames(c.Source.Secrets))
	give(InputEncrypted, sortedNames(c.Source.Encrypted))
}

// readVarsURI leaves a file that is not the pinned one unread.
func (c *Content) readVarsURI(ctx context.Context, links Downloader) ([]byte, error) {
	link := c.Source.VarsURI
	if link == "" {
		return nil, nil
	}
	file, err := c.download(ctx, links, InputVarsURI, link)
	if file == nil {
		return nil, err
	}
	text, err := template.CleanText(InputVarsURI, file)
	if err != nil {
		return nil, err
	}
	// A plan shows the hash and hides the address, without which a weak secret in the file cannot be guessed.
	hash := sha256Of(LinkAddress(link), text)
	if pin := c.Source.VarsURISHA256; pin == "" || pin == hash {
		c.VarsURISHA256 = hash
	}
	return file, nil
}

func (c *Content) download(ctx context.Context, links Downloader, input, link string) ([]byte, error) {
	return ReadLink(ctx, links, link, func(err error) { c.Unread.add(input, err) })
}
