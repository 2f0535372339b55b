package content

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Held is the content that RFS holds for a stack or a stack set.
type Held struct {
	// Template is nil if there is none, or one that cannot be parsed. TemplateSHA256 is empty only in the first case.
	Template       *template.Template
	TemplateSHA256 string
	Vars           rfs.Vars
	// Failed means that the last deployment has failed, so the resources may run other content than this.
	Failed bool
}

// ParseHeld returns the variables that RFS holds in clear. With an error, it returns those that could be read.
func ParseHeld(vars rfs.Vars) (template.Values, error) {
	values := template.Values{}
	var failure error
	for _, text := range []string{vars.Body, vars.URIContent} {
		if text != "" {
			parsed, err := template.ParseValues("variables", []byte(text))
			maps.Copy(values, parsed)
			failure = cmp.Or(failure, err)
		}
	}
	for name, text := range vars.Plain {
		values[name] = cty.StringVal(text)
	}
	if failure != nil {
		return values, fmt.Errorf("reading the variables that RFS holds: %w", failure)
	}
	return values, nil
}

// readableValues is ParseHeld for a comparison, in which a variable that cannot be read is a difference.
func readableValues(vars rfs.Vars) template.Values {
	values, _ := ParseHeld(vars)
	return values
}

// mayHaveSecrets reports whether any variable is sensitive or encrypted, or could be.
func (h Held) mayHaveSecrets() bool {
	if h.Template == nil {
		return h.TemplateSHA256 != ""
	}
	isSensitive := func(variable template.Variable) bool { return variable.Sensitive }
	return len(h.Vars.Encrypted) > 0 || slices.ContainsFunc(h.Template.Variables(), isSensitive)
}

// withheld stands for the cause of a failure that cannot be shown to be free of secrets. A cloud service may quote the
// value that it refuses, and RFS keeps that message for longer than the value by which it could be recognised.
const withheld = "(withheld, because it may quote a sensitive variable)"

// Cause returns what may be stored of a message about a failure of any deployment, once a redactor has seen it.
func (h Held) Cause(message string) string {
	if message != "" && h.mayHaveSecrets() {
		return withheld
	}
	return message
}

var errUnreadableTemplate = errors.New("the template that RFS holds cannot be read")

// Files returns the template as it can be written to a directory. It is nil if there is none.
func (h Held) Files() (template.Archive, error) {
	switch {
	case h.Template != nil:
		return h.Template.Export()
	case h.TemplateSHA256 != "":
		return nil, errUnreadableTemplate
	default:
		return nil, nil
	}
}

// Content returns what is held in a form that can be previewed. It fails if RFS does not reveal all of it.
func (h Held) Content() (*Content, error) {
	values, err := ParseHeld(h.Vars)
	switch {
	case err != nil:
		return nil, err
	case h.Template == nil:
		return nil, errUnreadableTemplate
	}
	c := &Content{Template: h.Template, Values: template.Values{}, inputOf: map[string]string{}, templateIsHeld: true}
	c.Source = Source{Secrets: template.Values{}, Encrypted: h.Vars.Encrypted}
	for name, encrypted := range h.Vars.Encrypted {
		if encrypted.Value == rfs.Masked {
			return nil, errMasked(name)
		}
		c.inputOf[name] = InputEncrypted
	}
	for name, value := range values {
		switch {
		case isPublic(h.Template, name):
			c.Values[name], c.inputOf[name] = value, InputVars
		case isMasked(value):
			return nil, errMasked(name)
		default:
			c.Source.Secrets[name], c.inputOf[name] = value, InputSecrets
		}
	}
	return c, nil
}

func errMasked(name string) error { return fmt.Errorf("RFS does not reveal the variable %q", name) }

func isMasked(value cty.Value) bool { return value.RawEquals(cty.StringVal(rfs.Masked)) }
