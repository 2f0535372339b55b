package template

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// question is something that porting asks about the world outside the .tf files.
type question struct {
	topic         topic
	name, pattern string
}

type topic string

const (
	ofContent   topic = "content"
	ofExistence topic = "existence"
	ofMatches   topic = "matches"
	ofArgument  topic = "argument"
)

type answer struct {
	text string
	err  error
}

func (a answer) equal(other answer) bool {
	return a.text == other.text && fmt.Sprint(a.err) == fmt.Sprint(other.err)
}

// host is a port.Host that remembers its answers. While they hold, so does the template that was ported with them.
type host struct {
	template *Template
	values   Arguments
	answers  map[question]answer
}

func (h *host) ask(q question) answer {
	if _, asked := h.answers[q]; !asked {
		h.answers[q] = h.lookUp(q)
	}
	return h.answers[q]
}

func (h *host) lookUp(q question) (a answer) {
	switch q.topic {
	case ofContent:
		a.text, a.err = h.template.readForFunction(q.name)
	case ofExistence:
		if _, a.err = h.template.readForFunction(q.name); a.err == nil {
			a.text = "exists"
		} else if errors.Is(a.err, fs.ErrNotExist) {
			a.err = nil
		}
	case ofMatches:
		a.text, a.err = h.template.matchForFileset(q.name, q.pattern)
	case ofArgument:
		if value := h.values(q.name); value != cty.NilVal {
			a.text = value.GoString()
		}
	}
	return a
}

func (h *host) Read(name string) (string, error) {
	a := h.ask(question{topic: ofContent, name: name})
	return a.text, a.err
}

func (h *host) Exists(name string) (bool, error) {
	a := h.ask(question{topic: ofExistence, name: name})
	return a.text != "", a.err
}

func (h *host) Match(dir, pattern string) ([]string, error) {
	a := h.ask(question{ofMatches, dir, pattern})
	return strings.FieldsFunc(a.text, func(r rune) bool { return r == 0 }), a.err
}

func (h *host) Argument(name string) cty.Value {
	h.ask(question{topic: ofArgument, name: name})
	return h.values(name)
}

func (h *host) ParseTemplate(name, text string) (hclsyntax.Expression, error) {
	label := filepath.Join(h.template.name, filepath.FromSlash(name))
	syntax, diags := new(guard).parseTemplate(text, label, hcl.InitialPos)
	if diags.HasErrors() {
		return nil, firstError(label, diags, true)
	}
	return syntax, nil
}

// variables names those of the root module that porting has asked for.
func (h *host) variables() (names []string) {
	for q := range h.answers {
		if q.topic == ofArgument {
			names = append(names, q.name)
		}
	}
	return names
}

// filesDigest identifies what was learnt from files, to the byte. It is empty if that is nothing.
func (h *host) filesDigest() string {
	var entries []string
	for q, a := range h.answers {
		if q.topic != ofArgument && a.err == nil {
			entry := fmt.Sprintf("%s %q %q %s\n", q.topic, path.Clean(q.name), q.pattern, hexSum(a.text))
			entries = append(entries, entry)
		}
	}
	slices.Sort(entries)
	return strings.Join(slices.Compact(entries), "")
}
