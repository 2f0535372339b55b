package template

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Export returns the template's Archive if any system can write it to a directory: each path stays inside, is one
// line of text, and names a file of its own. Reading has refused absolute paths and ".." already.
func (t *Template) Export() (Archive, error) {
	files := t.Archive()
	pathOf := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if !isPortable(name) {
			return nil, fmt.Errorf("the path %q is not safe to write to", name)
		}
		folded := cases.Fold().String(norm.NFC.String(name))
		if other, taken := pathOf[folded]; taken {
			return nil, fmt.Errorf("%q and %q are one file on some systems", other, name)
		}
		pathOf[folded] = name
	}
	return files, nil
}

// isPortable allows for Windows, where a colon ends a drive's letter and a name loses its final dots and spaces.
func isPortable(name string) bool {
	isSpecial := func(r rune) bool { return r == ':' || r == '\\' || unicode.IsControl(r) }
	losesItsEnd := func(part string) bool { return strings.TrimRight(part, ". ") != part }
	return utf8.ValidString(name) &&
		!strings.ContainsFunc(name, isSpecial) &&
		!slices.ContainsFunc(strings.Split(name, "/"), losesItsEnd)
}
