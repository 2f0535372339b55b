package template

import (
	"cmp"
	"path"
	"regexp"
	"strconv"
	"strings"
)

// position matches Terraform's two ways to point into a file: "main.tf line 7" and "main.tf:7,3-12".
var position = regexp.MustCompile(`([\pL\pM\pN_./-]+\.tf(?:\.json)?)( line |:)(\d+)(,\d+(?:-\d+(?:,\d+)?)?)?`)

// Locate rewrites the files and lines in a message of the service to those that the user wrote. It takes
// the template to have been sent inline if it fits, unless it is a zip that has not been through porting.
func (t *Template) Locate(message string) string {
	return position.ReplaceAllStringFunc(message, func(reference string) string {
		parts := position.FindStringSubmatch(reference)
		line, _ := strconv.Atoi(parts[3]) // on overflow, a line that no file has
		f, line := t.source(path.Clean(parts[1]), line)
		switch {
		case f == nil:
			return reference
		case t.forecastOf != nil:
			return cmp.Or(t.forecastOf.labelOf(f.path), f.path) // The rewriting has moved the lines.
		case line == 0:
			return f.label
		default:
			return f.label + parts[2] + strconv.Itoa(f.originalLine(line))
		}
	})
}

// labelOf returns what the user calls the file at a path, or nothing if there is none.
func (t *Template) labelOf(name string) string {
	for _, f := range t.files {
		if f.path == name {
			return f.label
		}
	}
	return ""
}

// originalLine returns the line of the user's file that a line of what was sent comes from.
func (f *packedFile) originalLine(line int) int {
	if len(f.edits) == 0 {
		return line
	}
	return min(f.edits.OriginalLine(f.text, line), strings.Count(withFinalLineEnd(f.text), "\n"))
}

// source returns the file behind a position in what was sent, and the line in it, or 0 if that is lost.
func (t *Template) source(name string, line int) (*packedFile, int) {
	sent, inline := t.inline()
	sentAsLinked := t.origin == fromZip && !t.isPorted() && t.forecastOf == nil
	needsZip := t.origin != fromText && !inline
	if sentAsLinked || needsZip {
		for _, f := range t.files {
			if f.path == name {
				return &f, line
			}
		}
		return nil, 0
	}
	// RFS does not document what it calls a single text, so any name will do but that of a module's file.
	if path.Dir(name) != rootDir {
		return nil, 0
	}
	if text, _ := t.text(); inline && sent != text {
		return &t.files[0], 0 // minified
	}
	for _, f := range t.files[:len(t.files)-1] {
		length := strings.Count(withFinalLineEnd(f.sent), "\n")
		if line <= length {
			return &f, line
		}
		line -= length
	}
	return &t.files[len(t.files)-1], line
}
