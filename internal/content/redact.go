package content

import (
	"cmp"
	"encoding/base64"
	"regexp"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Hidden stands where a secret was taken out.
const Hidden = "(sensitive value)"

// Redactor takes secrets out of text that comes from RFS. The zero value takes out nothing.
//
// There is one policy: the value of a variable is a secret unless the template is known to declare the variable
// as not sensitive. So is the signature of a link.
type Redactor struct {
	declarations *template.Template
	// spellings are sorted longest first, so that a secret which holds another goes whole.
	spellings []string
	// incomplete means that there is a secret whose value RFS masks, and which therefore cannot be recognised.
	incomplete bool
}

// NewRedactor hides the secrets among variables that RFS holds. declarations is nil if the template is not known.
func NewRedactor(declarations *template.Template, held ...rfs.Vars) Redactor {
	return Redactor{declarations: declarations}.With(held...)
}

// Redactor hides the secrets of the content, and those among variables that RFS holds.
func (c *Content) Redactor(held ...rfs.Vars) Redactor {
	redactor := NewRedactor(c.Template, held...)
	var secrets []string
	for _, values := range []template.Values{c.Values, c.Source.Secrets} {
		for name, value := range values {
			if isSent := declares(c.Template, name); isSent && !isPublic(c.Template, name) {
				secrets = append(secrets, textsIn(value)...)
			}
		}
	}
	for _, link := range []string{c.Source.TemplateURI, c.Source.VarsURI} {
		_, signature, _ := strings.Cut(link, "?")
		secrets = append(secrets, signature)
	}
	redactor.incomplete = redactor.incomplete || len(c.Source.Encrypted) > 0
	return redactor.hiding(spellingsOf(secrets))
}

// Redactor hides the secrets among the held variables.
func (h Held) Redactor() Redactor {
	redactor := NewRedactor(h.Template, h.Vars)
	// After a failure, resources may hold the secrets of another deployment than the one that RFS shows.
	if h.Failed && h.mayHaveSecrets() {
		redactor.incomplete = true
	}
	return redactor
}

// With also hides the secrets among further variables that RFS holds.
func (r Redactor) With(held ...rfs.Vars) Redactor {
	var secrets []string
	for _, vars := range held {
		values, err := ParseHeld(vars)
		r.incomplete = r.incomplete || err != nil || len(vars.Encrypted) > 0
		for name, value := range values {
			if !isPublic(r.declarations, name) {
				secrets = append(secrets, textsIn(value)...)
				r.incomplete = r.incomplete || isMasked(value)
			}
		}
	}
	return r.hiding(spellingsOf(secrets))
}

// And also hides what another redactor hides.
func (r Redactor) And(other Redactor) Redactor {
	r.incomplete = r.incomplete || other.incomplete
	return r.hiding(other.spellings)
}

func (r Redactor) hiding(spellings []string) Redactor {
	all := slices.Concat(r.spellings, spellings)
	slices.SortFunc(all, func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) })
	r.spellings = slices.Compact(all)
	return r
}

// Complete reports whether every secret can be recognised.
func (r Redactor) Complete() bool { return !r.incomplete }

// Text replaces each secret in a message.
func (r Redactor) Text(message string) string {
	var patterns []string
	for _, spelling := range r.spellings {
		if strings.Contains(message, spelling) {
			patterns = append(patterns, patternOf(spelling))
		}
	}
	if len(patterns) == 0 {
		return message
	}
	// What is hidden already comes first, so that a text can be redacted twice.
	pattern := regexp.QuoteMeta(Hidden) + "|" + strings.Join(patterns, "|")
	return regexp.MustCompile(pattern).ReplaceAllLiteralString(message, Hidden)
}

var wordForm = regexp.MustCompile(`^\w+$`)

// patternOf matches a very short secret only as a whole word, since it is part of many by chance.
func patternOf(spelling string) string {
	if len(spelling) < minTellingLength && wordForm.MatchString(spelling) {
		return `\b` + spelling + `\b`
	}
	return regexp.QuoteMeta(spelling)
}

// Value hides the whole of a value if it holds a secret, even in base64, as user data does.
func (r Redactor) Value(value string) string {
	decoded, _ := base64.StdEncoding.DecodeString(value)
	if r.Text(value) != value || r.Text(string(decoded)) != string(decoded) {
		return Hidden
	}
	return value
}

// Attribute is Value for a resource's attributes, where secrets end up. It hides all unless the redactor is Complete.
func (r Redactor) Attribute(value string) string {
	if r.incomplete {
		return Hidden
	}
	return r.Value(value)
}

// Event hides the secrets in an event. The key of its resource is none: Terraform allows no sensitive value there.
func (r Redactor) Event(event rfs.Event) rfs.Event {
	event.Message, event.ResourceIDValue = r.Text(event.Message), r.Value(event.ResourceIDValue)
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

// Message is Text for what RFS says of the template. It also puts in the user's own files, if the template is known.
func (r Redactor) Message(message string) string {
	message = r.Text(message)
	if r.declarations == nil {
		return message
	}
	return r.declarations.Locate(message)
}

// Explain is Message for an error.
func (r Redactor) Explain(err error) error {
	if err == nil {
		return nil
	}
	return rewordedError{error: err, text: r.Message(err.Error())}
}

// textsIn lists the strings and numbers in a value.
func textsIn(value cty.Value) (texts []string) {
	for _, inner := range cty.DeepValues(value) {
		switch {
		case inner.IsNull() || !inner.IsKnown() || isMasked(inner):
		case inner.Type() == cty.String:
			texts = append(texts, inner.AsString())
		case inner.Type() == cty.Number:
			texts = append(texts, inner.AsBigFloat().Text('f', -1))
		}
	}
	return texts
}
