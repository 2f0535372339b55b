package template

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// parseString parses the content of a JSON string for package port, which sees every one that Terraform evaluates.
func (r *fileReader) parseString(content string, at hcl.Range) hclsyntax.Expression {
	native, diags := r.guard.parseJSONTemplate(content, at)
	if diags.HasErrors() {
		diags[0].Subject = &at // A JSON string sits on one line, whatever newlines its content has.
		r.syntax = append(r.syntax, firstError(r.label, diags, true)...)
		return nil
	}
	return native
}

// jsonString returns the content of a JSON string, with its interpolations left as they are.
func jsonString(expr hcl.Expression) (string, bool) {
	v, _ := expr.Value(nil)
	if v.Type() != cty.String {
		return "", false
	}
	return v.AsString(), true
}

// decodeJSON gives an object as a map[string][]any, because Terraform lets the name of a block repeat.
// Each number is replaced by what convertNumber makes of it.
func decodeJSON(text string, convertNumber func(json.Number) any) (any, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	return nextJSON(decoder, convertNumber)
}

func nextJSON(decoder *json.Decoder, convertNumber func(json.Number) any) (any, error) {
	token, err := decoder.Token()
	if number, isNumber := token.(json.Number); isNumber {
		return convertNumber(number), nil
	}
	if _, opens := token.(json.Delim); !opens {
		return token, err
	}
	items := []any{}
	for decoder.More() {
		item, err := nextJSON(decoder, convertNumber)
		if err != nil {
			return nil, err
		}
		items = append(items, item)
	}
	if _, err := decoder.Token(); err != nil || token == json.Delim('[') {
		return items, err
	}
	members := map[string][]any{}
	for pair := range slices.Chunk(items, 2) {
		key, _ := pair[0].(string)
		members[key] = append(members[key], pair[1])
	}
	return members, nil
}
