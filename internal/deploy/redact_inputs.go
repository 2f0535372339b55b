package deploy

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// inputTexts holds the texts in a stack's variables. A provider cannot see which of them the configuration marks as
// sensitive, so a preview shows none, not even as the key of a resource.
type inputTexts []inputText

type inputText struct{ variable, text, folded string }

// minTellingLength is the length from which finding one text within another is unlikely to be chance.
const minTellingLength = 4

func inputTextsOf(inputs ...template.Values) (texts inputTexts) {
	for _, values := range inputs {
		for _, name := range sortedNames(values) {
			for _, text := range textsIn(values[name], true) {
				texts = append(texts, inputText{variable: name, text: text, folded: strings.ToLower(text)})
			}
		}
	}
	return texts
}

// address names the variable in place of a key that comes from one. A count index is no value.
func (t inputTexts) address(item rfs.PlanItem) string {
	key := strings.ToLower(item.Index)
	if position, err := strconv.Atoi(key); key == "" || err == nil && position >= 0 && position < template.MaxCount {
		return item.Address()
	}
	for _, input := range t {
		if key == input.folded || len(input.folded) >= minTellingLength && strings.Contains(key, input.folded) ||
			len(key) >= minTellingLength && strings.Contains(input.folded, key) {
			return fmt.Sprintf("%s.%s[key from var.%s]", item.Type, item.Name, input.variable)
		}
	}
	return item.Address()
}

// hideIn adds the texts to a redactor, for the message of a preview that failed.
func (t inputTexts) hideIn(redactor Redactor) Redactor {
	var texts []string
	for _, input := range t {
		if len(input.text) >= minTellingLength {
			texts = append(texts, input.text)
		}
	}
	return redactor.with(texts...)
}
