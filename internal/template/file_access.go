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

// allowedPath returns a path as the tree knows it, if the template's functions may look there.
func (t *Template) allowedPath(name string) (string, error) {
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

// readForFunction returns a file that one of the template's functions names.
func (t *Template) readForFunction(name string) (string, error) {
	clean, err := t.allowedPath(name)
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

// matchForFileset lists files as fileset does, each ended by a zero byte.
func (t *Template) matchForFileset(dir, pattern string) (string, error) {
	base, rest := doublestar.SplitPattern(path.Join(filepath.ToSlash(dir), pattern))
	base, err := t.allowedPath(base)
	if err != nil {
		return "", err
	}
	var names []string
	err = doublestar.GlobWalk(t.tree.below(base), rest, func(match string, _ fs.DirEntry) error {
		name, err := filepath.Rel(filepath.Clean(dir), filepath.Join(base, match))
		names = append(names, filepath.ToSlash(name)+"\x00")
		if len(names) > maxMatches {
			return fmt.Errorf("more than %d files match", maxMatches)
		}
		return err
	}, doublestar.WithFilesOnly())
	slices.Sort(names)
	return strings.Join(names, ""), err
}
