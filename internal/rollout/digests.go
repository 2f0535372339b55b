package rollout

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Digests maps the names of variables to digests of their values.
type Digests map[string]string

const (
	// doubtful is the digest of a variable that may or may not be overridden. It equals no real one.
	doubtful = "?"
	// secretMark begins the digest of a variable that may be sensitive. A weak value can be guessed
	// from its digest, so a plan never shows anything that is derived from one.
	secretMark = "!"
)

// digestValues gives equal digests to values that t, which may be nil, reads as equal, however they are spelt.
func digestValues(t *template.Template, values template.Values) Digests {
	digests := make(Digests, len(values))
	for name, value := range converted(t, values) {
		mark := secretMark
		if t != nil {
			if variable, declared := t.Variable(name); declared && !variable.Sensitive {
				mark = ""
			}
		}
		digests[name] = mark + digest(template.Values{name: value}.Encode())
	}
	return digests
}

// converted returns values as t, which may be nil, reads them.
func converted(t *template.Template, values template.Values) template.Values {
	if t == nil {
		return values
	}
	result := make(template.Values, len(values))
	for name, value := range values {
		result[name] = t.Convert(name, value)
	}
	return result
}

// secrets returns the variables that may be sensitive.
func (d Digests) secrets() Digests {
	secrets := maps.Clone(d)
	maps.DeleteFunc(secrets, func(_, sum string) bool { return !strings.HasPrefix(sum, secretMark) })
	return secrets
}

// publicKey is like key, but blind to the values of secrets.
func (d Digests) publicKey() string {
	public := maps.Clone(d)
	for name := range d.secrets() {
		public[name] = secretMark
	}
	return public.key()
}

// key is equal for equal digests.
func (d Digests) key() string {
	var key strings.Builder
	for _, name := range slices.Sorted(maps.Keys(d)) {
		fmt.Fprintf(&key, "%q=%s,", name, d[name])
	}
	return key.String()
}

// certain reports whether name is known to be among the variables.
func (d Digests) certain(name string) bool { return d[name] != "" && d[name] != doubtful }

func (d Digests) anyDoubtful() bool { return slices.Contains(slices.Collect(maps.Values(d)), doubtful) }

// outside returns the names that vars lacks, in order.
func (d Digests) outside(vars Digests) []string {
	var names []string
	for name := range d {
		if _, ok := vars[name]; !ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}
