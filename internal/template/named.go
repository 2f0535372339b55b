package template

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// maxMatches bounds what one fileset may list.
const maxMatches = 10_000

// privateName also matches the backups that people and editors make of such files.
var privateName = regexp.MustCompile(`(?i)^\.env(rc)?($|[^a-z])|\.env$|\.tfstate|\.tfvars`)

// isPrivate reports whether a file is of a kind that holds secrets, and is therefore never sent.
func isPrivate(name string) bool { return privateName.MatchString(path.Base(name)) }

// absentError is fs.ErrNotExist, in words that name the file.
type absentError string

func (e absentError) Error() string { return fmt.Sprintf("there is no file %q", string(e)) }
func (absentError) Unwrap() error   { return fs.ErrNotExist }

var errNoDirectory = errors.New("a single text has no files beside it; use template_dir")

// admit returns a path as the tree knows it, if the template's functions may look there.
func (t *Template) admit(name string) (string, error) {
	if t.tree == nil {
		return "", errNoDirectory
	}
	clean := path.Clean(filepath.ToSlash(name))
	moduleDirs := slices.Sorted(maps.Values(t.origins))
	isInside := slices.ContainsFunc(moduleDirs, func(dir string) bool { return t.tree.holds(dir, clean) })
	switch {
	case strings.HasPrefix(clean, "~") || !isInside:
		return "", fmt.Errorf("%q lies outside the template, or is a link that leads out of it; "+
			"move it in, or pass its content as a variable", name)
	case isPrivate(clean) || isPrivate(t.tree.real(clean)):
		return "", fmt.Errorf("%q is a .env, state or tfvars file, and those are never sent; "+
			"pass its values as variables", name)
	}
	return clean, nil
}

// readNamed returns a file that one of the template's functions names.
func (t *Template) readNamed(name string) (string, error) {
	clean, err := t.admit(name)
	if err != nil {
		return "", err
	}
	content, err := t.tree.read(clean, MaxBytes)
	switch {
	case errors.Is(err, fs.ErrNotExist), name == "":
		return "", absentError(name)
	case err != nil:
		return "", fmt.Errorf("%q cannot be read: %w", name, cause(err))
	case len(content) > MaxBytes:
		return "", tooLarge(name)
	}
	return content, nil
}

// matchNamed lists files as fileset does, each ended by a zero byte.
func (t *Template) matchNamed(dir, pattern string) (string, error) {
	base, rest := doublestar.SplitPattern(path.Join(filepath.ToSlash(dir), pattern))
	base, err := t.admit(base)
	if err != nil {
		return "", err
	}
	var names []string
	err = doublestar.GlobWalk(t.tree.below(base), rest, func(match string, _ fs.DirEntry) error {
		name, err := filepath.Rel(filepath.Clean(dir), filepath.Join(base, match))
		if names = append(names, filepath.ToSlash(name)+"\x00"); len(names) > maxMatches {
			return fmt.Errorf("more than %d files match", maxMatches)
		}
		return err
	}, doublestar.WithFilesOnly())
	slices.Sort(names)
	return strings.Join(names, ""), err
}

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
		a.text, a.err = h.template.readNamed(q.name)
	case ofExistence:
		if _, a.err = h.template.readNamed(q.name); a.err == nil {
			a.text = "exists"
		} else if errors.Is(a.err, fs.ErrNotExist) {
			a.err = nil
		}
	case ofMatches:
		a.text, a.err = h.template.matchNamed(q.name, q.pattern)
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
