package content

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"html"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// minTellingLength is the length from which finding one text within another is unlikely to be chance.
const minTellingLength = 4

// spellingsOf lists the forms in which a message may quote secrets: whole or line by line, plain or escaped.
func spellingsOf(secrets []string) (spellings []string) {
	for _, secret := range secrets {
		if secret == "" {
			continue
		}
		spellings = append(spellings, escapesOf(secret)...)
		if len(secret) >= minTellingLength {
			spellings = append(spellings, base64.RawStdEncoding.EncodeToString([]byte(secret)))
		}
		for line := range strings.Lines(secret) {
			if line = strings.TrimSpace(line); line != secret && len(line) >= minTellingLength {
				spellings = append(spellings, escapesOf(line)...)
			}
		}
	}
	return spellings
}

// escapesOf returns a text as Terraform, providers and cloud services write it.
func escapesOf(text string) []string {
	unquoted := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	marshalled, _ := json.Marshal(text) // Any string can be.
	inJSON, inGo, inQuery := unquoted(string(marshalled)), unquoted(strconv.Quote(text)), url.QueryEscape(text)
	inPath := strings.ReplaceAll(inQuery, "+", "%20")
	return slices.Compact([]string{
		text,
		cmp.Or(strings.Join(strings.Fields(text), " "), text), // put on one line
		inGo,
		unquoted(strconv.QuoteToASCII(text)),
		unquoted(string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())),
		inJSON,
		strings.ReplaceAll(inGo, "/", `\/`),
		unquoted(strconv.Quote(inJSON)), // a JSON reply, quoted in an error
		inQuery,
		inPath,
		strings.ReplaceAll(inPath, "%2F", "/"),
		url.PathEscape(text),
		html.EscapeString(text),
	})
}
