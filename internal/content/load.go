package content

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"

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
	c.heldTemplate = remote.HeldTemplate
	var faults InputErrors
	faults.add(source.templateInput(), c.readTemplate(ctx, remote.Links))
	c.loadVariables(ctx, remote.Links, &faults)
	if len(faults) == 0 {
		faults.add(source.templateInput(), c.portTemplate(remote.Links))
	}
	if len(faults) == 0 {
		faults.add(InputTemplateSHA256, c.pinTemplate(ctx, remote))
	}
	if len(faults) == 0 {
		faults = c.checkVariables()
	}
	if err := faults.orNil(); err != nil {
		return nil, err
	}
	if !c.templateIsHeld {
		c.Warnings = WarningsOf(c.Template)
	}
	c.warnOfUnusedValues()
	return c, nil
}

// Validate checks a source as it is written, without the network. Terraform has not applied ignore_changes to that yet,
// so a pin is the user's own, and must not silently hold back an edit.
func Validate(ctx context.Context, source Source) error {
	pin := source.TemplateSHA256
	source.TemplateSHA256 = ""
	c, err := Load(ctx, source, Remote{})
	if err != nil {
		return UnlessAbsent(err)
	}
	found := c.TemplateSHA256()
	if pin != "" && found != "" && pin != found {
		return InputErrors{{InputTemplateSHA256, errNotPinned(pin, found)}}
	}
	return nil
}

// UnlessAbsent leaves it to the plan to report files that are not there. Terraform also validates before a destroy,
// which needs none of them.
func UnlessAbsent(err error) error {
	faults, ok := errors.AsType[InputErrors](err)
	if !ok {
		return err
	}
	return slices.DeleteFunc(faults, func(fault InputError) bool { return template.OnlyAbsent(fault.Err) }).orNil()
}

func (c *Content) readTemplate(ctx context.Context, links Downloader) (err error) {
	switch c.Source.templateInput() {
	case InputTemplateBody:
		c.Template, err = template.Parse(InputTemplateBody, []byte(c.Source.TemplateBody))
	case InputTemplateDir:
		c.Template, err = readDir(c.Source.TemplateDir, c.Source.AsWritten)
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

// readDir reads a directory, which brings its remote modules along unless it is to be sent as written.
func readDir(dir string, asWritten bool) (*template.Template, error) {
	if asWritten {
		return template.LoadDirAsWritten(dir)
	}
	return template.LoadDir(dir)
}

func (c *Content) portTemplate(links Downloader) error {
	if c.Template == nil || c.Source.AsWritten {
		return nil
	}
	c.Template = c.Template.Port(c.argument)
	linkAwaitsPlan := c.Source.VarsURI != "" && links == nil
	valuesToCome := c.Source.Partial || linkAwaitsPlan || !cty.ObjectVal(c.Values).IsWhollyKnown()
	c.awaitsValues = valuesToCome && c.Template.NeedsArguments()
	return c.Template.Check()
}

// argument tells porting the value of a variable, as a template.Arguments. It is cty.NilVal for one that is not given.
func (c *Content) argument(name string) cty.Value {
	value, isPlain := c.Values[name]
	mayBeGiven := !c.AllVariablesNamed() && !c.Source.Undeployed
	switch {
	case isPlain:
		return value
	case c.gives(name), mayBeGiven:
		return cty.DynamicVal
	}
	return cty.NilVal
}

// pinTemplate takes the template that RFS holds, if that is the pinned one and the source's is not.
func (c *Content) pinTemplate(ctx context.Context, remote Remote) error {
	pin, found := c.Source.TemplateSHA256, c.TemplateSHA256()
	// Anyone can write a seal, so only what RFS holds already is believed to be what its seal says.
	sealed := c.Template != nil && c.Template.IsSealed()
	isPinnedOne := pin == found && !sealed
	if pin == "" || isPinnedOne {
		return nil
	}
	c.Template = nil
	c.Unread = slices.DeleteFunc(c.Unread, func(link InputError) bool { return link.Input == InputTemplateURI })
	if remote.Links == nil || c.awaitsValues {
		return nil // Only RFS, or the apply, can tell.
	}
	if remote.HeldTemplate != nil {
		data, err := remote.HeldTemplate(ctx)
		if err != nil {
			return fmt.Errorf("the configured template is not the pinned one, "+
				"and the deployed one cannot be read: %w", err)
		}
		if held, hash := template.DecodeHeld("the deployed template", data); held != nil && hash == pin {
			c.Template, c.templateIsHeld = held, true
			return nil
		}
	}
	return errNotPinned(pin, found)
}

func errNotPinned(pin, found string) error {
	if found == pin {
		return errors.New("the configured template has been ported already, " +
			"so its hash is only what it says of itself; pin the files that it was ported from, or remove the argument")
	}
	if found == "" {
		return fmt.Errorf("only the template with the hash %s may be deployed, "+
			"and the configured one cannot be read", pin)
	}
	return fmt.Errorf("only the template with the hash %s may be deployed, and the configured one has the hash %s; "+
		"to deploy it, set that hash or remove the argument", pin, found)
}

func (c *Content) download(ctx context.Context, links Downloader, input, link string) ([]byte, error) {
	return ReadLink(ctx, links, link, func(err error) { c.Unread.add(input, err) })
}
