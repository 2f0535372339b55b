package rfsmock

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"unicode/utf8"
)

// call is a request on its way through a handler.
type call struct {
	*http.Request
	operation string
	body      []byte
	query     url.Values
	config    *Config
	fault     FaultKind

	caller  *Credential
	account *account
	project *project // for RFS calls
}

// writes reports whether the call can change anything.
func (c *call) writes() bool {
	onlyReads := c.Method == http.MethodGet || c.Method == http.MethodHead || c.operation == "ParseTemplateVariables"
	return !onlyReads
}

// decode reads the JSON body into a wire struct, and refuses fields that the struct lacks.
func (c *call) decode(into any) error {
	switch {
	case len(bytes.TrimSpace(c.body)) == 0:
		return noBody.with("The request has no body")
	case !utf8.Valid(c.body) || !json.Valid(c.body):
		return badJSON.with("The request body is not valid JSON")
	}
	var tree any
	_ = json.Unmarshal(c.body, &tree) // a number that is out of range is for the decoder below to refuse
	if field := fieldWithCapitals(tree); field != "" {
		return unknownField.with("Unrecognized parameter %q", field)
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

// fieldWithCapitals finds a field whose name has capitals, which encoding/json would take for the one without.
func fieldWithCapitals(tree any) (field string) {
	switch tree := tree.(type) {
	case []any:
		for _, item := range tree {
			field = cmp.Or(field, fieldWithCapitals(item))
		}
	case map[string]any:
		for name, value := range tree {
			if name != strings.ToLower(name) {
				return name
			}
			field = cmp.Or(field, fieldWithCapitals(value))
		}
	}
	return field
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
