package rfsmock

import (
	"cmp"
	"errors"
	"maps"
	"regexp"
	"slices"
	"unicode/utf8"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// varsSource is the part of a request that gives variables.
type varsSource struct {
	VarsBody      string    `json:"vars_body"`
	VarsURI       string    `json:"vars_uri"`
	VarsStructure []varItem `json:"vars_structure"`
}

type varItem struct {
	Key        string      `json:"var_key"`
	Value      string      `json:"var_value"`
	Encryption *encryption `json:"encryption,omitempty"`
}

type encryption struct {
	KMS struct {
		ID         string `json:"id"`
		CipherText string `json:"cipher_text"`
	} `json:"kms"`
}

// variables are a deployment's variables, as RFS holds and returns them.
type variables struct {
	Body       string    `json:"vars_body,omitempty"`
	URIContent string    `json:"vars_uri_content,omitempty"`
	Structure  []varItem `json:"vars_structure,omitempty"`

	names []string // from all three
}

var (
	varsURIPattern = regexp.MustCompile(`^https?://\S*\.tfvars(\?\S+)?$`)
	varKeyPattern  = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]*$`)
	kmsKeyPattern  = regexp.MustCompile(`^[0-9a-z]{8}(-[0-9a-z]{4}){3}-[0-9a-z]{12}$`)
)

// loadVars gets the variables of a request and checks them, without regard to any template.
func (s *Server) loadVars(p *project, source varsSource) (variables, error) {
	vars := variables{Body: source.VarsBody, Structure: source.VarsStructure}
	if s.bodyTooLong(vars.Body) {
		return vars, varsBodyTooLong.with("vars_body is longer than %d", maxBodyLength)
	}
	var err error
	if vars.names, err = tfvarsNames(vars.Body); err != nil {
		return vars, badVarsBody.with("vars_body is invalid: %v", err)
	}
	if err := checkVarsBody(vars.Body, s.config.Readings); err != nil {
		return vars, err
	}
	if source.VarsURI != "" {
		text, names, err := s.loadVarsFile(p, source.VarsURI)
		if err != nil {
			return vars, err
		}
		vars.URIContent, vars.names = text, append(vars.names, names...)
	}
	if len(vars.Structure) > 100 {
		return vars, tooLong.with("vars_structure has more than 100 items")
	}
	for _, item := range vars.Structure {
		if err := s.checkVarItem(item); err != nil {
			return vars, err
		}
		vars.names = append(vars.names, item.Key)
	}
	slices.Sort(vars.names)
	for i := 1; i < len(vars.names); i++ {
		if vars.names[i] == vars.names[i-1] {
			return vars, invalid.with("The variable %s is given more than once", vars.names[i])
		}
	}
	return vars, nil
}

// loadVarsFile gets the file behind vars_uri, and the names that it sets.
func (s *Server) loadVarsFile(p *project, uri string) (text string, names []string, err error) {
	if err := checkURI("vars_uri", uri, varsURIPattern, badVarsURI); err != nil {
		return "", nil, err
	}
	data, err := s.readURI(p, uri)
	if err != nil {
		return "", nil, badVarsURI.with("vars_uri cannot be read: %v", err)
	}
	text = string(data)
	if names, err = tfvarsNames(text); err != nil {
		return "", nil, badVarsFile.with("The file behind vars_uri is invalid: %v", err)
	}
	return text, names, nil
}

// checkVarsBody refuses the valid tfvars texts that RFS is not known to take.
func checkVarsBody(body string, readings Readings) error {
	if readings.CommentsRefused {
		tokens, _ := hclsyntax.LexConfig([]byte(body), "", hcl.InitialPos)
		isComment := func(token hclsyntax.Token) bool { return token.Type == hclsyntax.TokenComment }
		if slices.ContainsFunc(tokens, isComment) {
			return badVarsBody.with("vars_body is invalid")
		}
	}
	if readings.BodyWithoutVarsRefused && body != "" && len(valueTexts(body)) == 0 {
		return badVarsBody.with("vars_body is invalid")
	}
	if readings.EmptyBodyValuesRefused {
		for _, text := range valueTexts(body) {
			if text == `""` || text == "null" {
				return emptyValue.with("The value of a variable is empty")
			}
		}
	}
	return nil
}

func (s *Server) checkVarItem(item varItem) error {
	if item.Value == "" && s.config.Readings.EmptyVarRefused {
		return emptyValue.with("var_value of %s is empty", item.Key)
	}
	err := cmp.Or(
		checkLength("var_key", item.Key, 1, 32),
		checkPattern("var_key", item.Key, varKeyPattern, badVarKey),
		checkLength("var_value", item.Value, 0, 2048),
	)
	if err != nil || item.Encryption == nil {
		return err
	}
	kms := item.Encryption.KMS
	return cmp.Or(
		checkPattern("kms.id", kms.ID, kmsKeyPattern, invalid),
		checkLength("kms.cipher_text", kms.CipherText, 2, 2048),
	)
}

// tfvarsNames lists, in order of name, the variables that a tfvars text sets.
func tfvarsNames(text string) ([]string, error) {
	assignments, err := parseTfvars(text)
	return slices.Sorted(maps.Keys(assignments)), err
}

func parseTfvars(text string) (hcl.Attributes, error) {
	if !utf8.ValidString(text) {
		return nil, errors.New("it is not UTF-8")
	}
	file, problems := hclsyntax.ParseConfig([]byte(text), "terraform.tfvars", hcl.InitialPos)
	if problems.HasErrors() {
		return nil, problems
	}
	assignments, problems := file.Body.JustAttributes()
	if problems.HasErrors() {
		return nil, problems
	}
	return assignments, nil
}

// valueTexts gives the text of each value in the two sources that are tfvars, by name.
func (v variables) valueTexts() map[string]string {
	return valueTexts(v.Body + "\n" + v.URIContent)
}

// valueTexts gives the text of each value in a tfvars text that has been checked, by name.
func valueTexts(tfvars string) map[string]string {
	assignments, _ := parseTfvars(tfvars)
	texts := map[string]string{}
	for name, assignment := range assignments {
		texts[name] = string(assignment.Expr.Range().SliceBytes([]byte(tfvars)))
	}
	return texts
}
