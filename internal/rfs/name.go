package rfs

import (
	"fmt"
	"regexp"
	"unicode/utf8"
)

// Ref names an object. Names can be reused, so with an ID a call fails rather than touch another object of that name.
type Ref struct{ Name, ID string }

// MaxNameLength is the limit on names, in characters.
const MaxNameLength = 128

var namePattern = regexp.MustCompile(`^[\x{4E00}-\x{9FA5}A-Za-z][\x{4E00}-\x{9FA5}A-Za-z0-9_-]*$`)

// ValidateName checks the name of a stack, plan, stack set, template, hook or module.
func ValidateName(name string) error {
	if length := utf8.RuneCountInString(name); length > MaxNameLength {
		return fmt.Errorf("a name has at most %d characters, and this one has %d", MaxNameLength, length)
	}
	if !namePattern.MatchString(name) {
		return fmt.Errorf("%q is not a valid name: start with an English or Chinese letter, and go on with letters, "+
			"digits, _ and -", name)
	}
	return nil
}
