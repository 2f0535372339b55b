package rfsmock

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
	"unicode/utf8"
)

// call is a request on its way through a handler.
type call struct {
	*http.Request
	operation string
	body      []byte
	query     url.Values
	config    *Config

	caller  *Credential
	account *account
	project *project // for RFS calls
}

// decode reads the JSON body into a wire struct, and refuses fields that the struct lacks.
func (c *call) decode(into any) error {
	switch {
	case len(bytes.TrimSpace(c.body)) == 0:
		return noBody.with("The request has no body")
	case !utf8.Valid(c.body) || !json.Valid(c.body):
		return badJSON.with("The request body is not valid JSON")
	}
	decoder := json.NewDecoder(bytes.NewReader(c.body))
	decoder.DisallowUnknownFields()
	err := decoder.Decode(into)
	if err == nil {
		return nil
	}
	// encoding/json has no type for this error.
	if field, ok := strings.CutPrefix(err.Error(), "json: unknown field "); ok {
		return unknownField.with("Unrecognized parameter %s", field)
	}
	return badJSON.with("The request body is malformed: %v", err)
}

// decodeOptional is decode for a call whose body may be left out.
func (c *call) decodeOptional(into any) error {
	if len(c.body) == 0 {
		return nil
	}
	return c.decode(into)
}

// stackName is the stack that the call is about, for the log and for faults.
func (c *call) stackName() string {
	var body struct {
		Name string `json:"stack_name"`
	}
	if c.operation == "CreateStack" {
		_ = json.Unmarshal(c.body, &body) // the handler refuses a bad body
	}
	return cmp.Or(c.PathValue("stack_name"), body.Name)
}

var (
	namePattern = regexp.MustCompile(`^[\x{4E00}-\x{9FA5}A-Za-z][\x{4E00}-\x{9FA5}A-Za-z0-9_-]*$`)
	idPattern   = regexp.MustCompile(`^[a-z0-9][a-z0-9-]*$`)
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

// wholeSeconds is how stacks, plans, events and templates give a time. The zero time is left out.
func wholeSeconds(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

// milliseconds is how the rest of RFS gives a time.
func milliseconds(t time.Time) string {
	return t.UTC().Format("2006-01-02T15:04:05.000Z")
}
