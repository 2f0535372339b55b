package deploy

import (
	"cmp"
	"encoding/base64"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Hidden stands where a secret was taken out.
const Hidden = "(sensitive value)"

// Redactor takes secrets out of text that comes from RFS. The zero value takes out nothing.
type Redactor struct {
	secrets []string
	// incomplete means that there is a secret whose value RFS withholds, and which therefore cannot be recognised.
	incomplete bool
}

// RedactorFor hides the variables that RFS holds, except those that the template declares as not sensitive.
func RedactorFor(declarations *template.Template, held ...rfs.Vars) Redactor {
	var redactor Redactor
	for _, vars := range held {
		for name, value := range heldValues(vars) {
			if !isPublic(declarations, name) {
				redactor = redactor.with(textsIn(value, false)...)
				redactor.incomplete = redactor.incomplete || isMasked(value)
			}
		}
		redactor.incomplete = redactor.incomplete || len(vars.Encrypted) > 0
	}
	return redactor
}

// Redactor hides the content's sensitive variables, the signatures of its links, and the sensitive ones of held.
func (c *Content) Redactor(held ...rfs.Vars) Redactor {
	var redactor Redactor
	if c.Template != nil {
		redactor = RedactorFor(c.Template, held...)
	}
	for name, value := range c.Values {
		if c.Template != nil && declares(c.Template, name) && !isPublic(c.Template, name) {
			redactor = redactor.with(textsIn(value, false)...)
		}
	}
	for value := range maps.Values(c.Source.Secrets) {
		redactor = redactor.with(textsIn(value, false)...)
	}
	for _, link := range []string{c.Source.TemplateURI, c.Source.VarsURI} {
		_, signature, _ := strings.Cut(link, "?")
		redactor = redactor.with(signature)
	}
	redactor.incomplete = redactor.incomplete || len(c.Source.Encrypted) > 0
	return redactor
}

// And hides what either redactor hides.
func (r Redactor) And(other Redactor) Redactor {
	return Redactor{secrets: slices.Concat(r.secrets, other.secrets), incomplete: r.incomplete || other.incomplete}.with()
}

// with also hides the given texts, plain or escaped as Terraform and providers quote them.
func (r Redactor) with(texts ...string) Redactor {
	secrets := slices.Clip(r.secrets)
	for _, text := range texts {
		if text == "" {
			continue
		}
		for _, quoted := range []string{strconv.Quote(text), string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())} {
			secrets = append(secrets, quoted[1:len(quoted)-1])
		}
		secrets = append(secrets, text)
	}
	// Longest first, so that a secret which holds another goes whole.
	slices.SortFunc(secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	r.secrets = slices.Compact(secrets)
	return r
}

// Text replaces each secret in a message.
func (r Redactor) Text(message string) string {
	var patterns []string
	for _, secret := range r.secrets {
		if strings.Contains(message, secret) {
			patterns = append(patterns, patternOf(secret))
		}
	}
	if len(patterns) == 0 {
		return message
	}
	return regexp.MustCompile(strings.Join(patterns, "|")).ReplaceAllLiteralString(message, Hidden)
}

var wordForm = regexp.MustCompile(`^\w+$`)

// patternOf matches a very short secret only as a whole word, since it is part of many by chance.
func patternOf(secret string) string {
	if len(secret) < minTellingLength && wordForm.MatchString(secret) {
		return `\b` + secret + `\b`
	}
	return regexp.QuoteMeta(secret)
}

// Value hides the whole of a value if it holds a secret, even in base64, as user data does.
func (r Redactor) Value(value string) string {
	decoded, _ := base64.StdEncoding.DecodeString(value)
	if r.Text(value) != value || r.Text(string(decoded)) != string(decoded) {
		return Hidden
	}
	return value
}

// Attribute is Value for the attributes of resources, where secrets end up. If one cannot be recognised, all are hidden.
func (r Redactor) Attribute(value string) string {
	if r.incomplete {
		return Hidden
	}
	return r.Value(value)
}

// Event hides the secrets in an event.
func (r Redactor) Event(event rfs.Event) rfs.Event {
	event.Message, event.ResourceKey = r.Text(event.Message), r.Value(event.ResourceKey)
	event.ResourceIDValue = r.Value(event.ResourceIDValue)
	return event
}

// rewordedError keeps an error's meaning under another text.
type rewordedError struct {
	error
	text string
}

func (e rewordedError) Error() string { return e.text }
func (e rewordedError) Unwrap() error { return e.error }

// Error hides the secrets in an error.
func (r Redactor) Error(err error) error {
	if err == nil {
		return nil
	}
	return rewordedError{error: err, text: r.Text(err.Error())}
}

// Explain takes the secrets out of an error of RFS, and puts in the user's own files, if the template is known.
func Explain(err error, deployed *template.Template, redactor Redactor) error {
	if err != nil && deployed != nil {
		err = rewordedError{error: err, text: deployed.Locate(err.Error())}
	}
	return redactor.Error(err)
}

// textsIn lists the strings and numbers in a value, and on request the keys of its maps.
func textsIn(value cty.Value, withKeys bool) []string {
	var texts []string
	for _, inner := range cty.DeepValues(value) {
		switch innerType := inner.Type(); {
		case inner.IsNull() || !inner.IsKnown() || isMasked(inner):
		case innerType == cty.String:
			texts = append(texts, inner.AsString())
		case innerType == cty.Number:
			texts = append(texts, inner.AsBigFloat().Text('f', -1))
		case withKeys && (innerType.IsObjectType() || innerType.IsMapType()):
			texts = slices.AppendSeq(texts, maps.Keys(inner.AsValueMap()))
		}
	}
	return texts
}
