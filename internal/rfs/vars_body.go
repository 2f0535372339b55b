package rfs

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// sendingVars makes a request that holds a vars_body, which RFS parses itself and may take less of than Terraform does.
// A body of comments alone is left out. If one with comments is refused, it is sent again without them: a refused
// request has done nothing, and no source says with which code RFS would refuse a comment.
func sendingVars[Result any](c *Client, body string, send func(body *string) (Result, error)) (Result, error) {
	bare := withoutComments(body)
	if bare == "" || c.commentsRefused.Load() {
		body = bare
	}
	result, err := send(optional(body))
	commentsMayBeRefused := body != bare && errors.Is(err, ErrInvalid) && !errors.Is(err, ErrOtherID)
	if commentsMayBeRefused {
		if result, err = send(&bare); err == nil {
			c.commentsRefused.Store(true)
		}
	}
	return result, namingEmptyValues(err, bare)
}

// withoutComments returns "" for a text that has only comments and white space.
func withoutComments(tfvars string) string {
	tokens, _ := hclsyntax.LexConfig([]byte(tfvars), "", hcl.InitialPos) // RFS says what is wrong with a bad text
	var bare strings.Builder
	copied := 0
	for _, token := range tokens {
		if token.Type != hclsyntax.TokenComment {
			continue
		}
		bare.WriteString(tfvars[copied:token.Range.Start.Byte])
		copied = token.Range.End.Byte
		switch endsLine := strings.HasSuffix(string(token.Bytes), "\n"); {
		case !endsLine:
			bare.WriteString(" ")
		case token.Range.Start.Column > 1:
			bare.WriteString("\n")
		}
	}
	bare.WriteString(tfvars[copied:])
	if strings.TrimSpace(bare.String()) == "" {
		return ""
	}
	return bare.String()
}

// namingEmptyValues adds to RFS's refusal of an empty value which variables it can mean.
func namingEmptyValues(err error, tfvars string) error {
	refusal, refused := errors.AsType[*Error](err)
	if !refused || canonicalCode(refusal.Code) != codeEmptyValue {
		return err
	}
	file, _ := hclsyntax.ParseConfig([]byte(tfvars), "", hcl.InitialPos)
	assignments, _ := file.Body.JustAttributes()
	var names []string
	for name, assignment := range assignments {
		given, _ := assignment.Expr.Value(nil)
		if given.IsNull() || given.RawEquals(cty.StringVal("")) {
			names = append(names, strconv.Quote(name))
		}
	}
	if len(names) == 0 {
		return err
	}
	slices.Sort(names)
	return fmt.Errorf("%w\n\nRFS refuses an empty or null value, which is given for %s. Give another value, "+
		"or make it the variable's default in the template and give none", err, strings.Join(names, ", "))
}
