package deploy

import (
	"strings"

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
