package rfsmock

import (
	"cmp"
	"regexp"
	"unicode/utf8"
)

var (
	namePattern = regexp.MustCompile(`^[\x{4E00}-\x{9FA5}A-Za-z][\x{4E00}-\x{9FA5}A-Za-z0-9_-]*$`)
	idPattern   = regexp.MustCompile(`^[a-z0-9][a-z0-9-]*$`)
	// agencyURNPattern captures the account and the name.
	agencyURNPattern = regexp.MustCompile(`^iam:\*?:([A-Za-z0-9-]{1,64}):agency:(.{1,64})$`)
)

// The checks below return nil or a refusal, so that cmp.Or yields the first of several.

func checkLength(field, value string, shortest, longest int) error {
	switch length := utf8.RuneCountInString(value); {
	case length == 0 && shortest > 0:
		return fieldMissing.with("%s is required", field)
	case length < shortest:
		return tooShort.with("%s is shorter than %d characters", field, shortest)
	case length > longest:
		return tooLong.with("%s is longer than %d characters", field, longest)
	}
	return nil
}

func checkPattern(field, value string, pattern *regexp.Regexp, otherwise refusal) error {
	if !pattern.MatchString(value) {
		return otherwise.with("%s does not match %s", field, pattern)
	}
	return nil
}

func checkName(field, name string) error {
	return cmp.Or(checkLength(field, name, 1, 128), checkPattern(field, name, namePattern, badName))
}

func checkDescription(field, description string) error {
	return checkLength(field, description, 0, 1024)
}

// checkAgency checks an optional agency, whose two fields are the prefix with _name and with _urn.
func checkAgency(prefix, name, urn string) error {
	switch {
	case name != "" && urn != "":
		return invalid.with("Only one of %[1]s_name and %[1]s_urn may be given", prefix)
	case urn != "":
		return checkPattern(prefix+"_urn", urn, agencyURNPattern, invalid)
	}
	return checkLength(prefix+"_name", name, 0, 64)
}

// checkURI checks the form of a link to a file.
func checkURI(field, uri string, pattern *regexp.Regexp, otherwise refusal) error {
	return cmp.Or(checkLength(field, uri, 1, 2048), checkPattern(field, uri, pattern, otherwise))
}

// checkID checks the form of an optional id.
func checkID(field, id string) error {
	if id == "" {
		return nil
	}
	return cmp.Or(checkLength(field, id, 36, 36), checkPattern(field, id, idPattern, invalid))
}

// checkGuard checks the optional id that a caller sends along with a name.
func checkGuard(field, sent, actual string, otherwise refusal) error {
	if sent == "" || sent == actual {
		return nil
	}
	return cmp.Or(checkID(field, sent), otherwise.with("%s %s does not belong to the object of that name", field, sent))
}
