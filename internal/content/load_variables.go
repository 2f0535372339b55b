package content

import (
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

var errEmptyVarsFile = errors.New("the file sets no variable, as after a failed export, so the template's defaults " +
	"would be deployed; if that is intended, remove vars_uri")

func (c *Content) loadVariables(ctx context.Context, links Downloader, faults *InputErrors) {
	give := func(input string, names []string) {
		for _, name := range names {
			if earlier, given := c.inputOf[name]; given {
				faults.add(input, fmt.Errorf("the variable %q is also set in %s; set it once", name, earlier))
			}
			c.inputOf[name] = input
		}
	}
	giveFile := func(input string, text []byte) {
		values, err := template.ParseValues(input, text)
		if input == InputVarsURI && err == nil && len(values) == 0 {
			err = errEmptyVarsFile
		}
		faults.add(input, err)
		give(input, sortedNames(values))
		maps.Copy(c.Values, values)
	}

	give(InputVars, sortedNames(c.Source.Vars))
	maps.Copy(c.Values, c.Source.Vars)
	if body := []byte(c.Source.VarsBody); len(body) > 0 {
		giveFile(InputVarsBody, body)
		c.varsBody, _ = template.CleanText(InputVarsBody, body) // ParseValues has reported what is wrong with it.
	}
	file, err := c.readVarsURI(ctx, links)
	faults.add(InputVarsURI, err)
	if c.varsURIRead() {
		giveFile(InputVarsURI, file)
	}
	give(InputSecrets, sortedNames(c.Source.Secrets))
	give(InputEncrypted, sortedNames(c.Source.Encrypted))
}

// readVarsURI leaves a file that is not the pinned one unread.
func (c *Content) readVarsURI(ctx context.Context, links Downloader) ([]byte, error) {
	link := c.Source.VarsURI
	if link == "" {
		return nil, nil
	}
	file, err := c.download(ctx, links, InputVarsURI, link)
	if file == nil {
		return nil, err
	}
	text, err := template.CleanText(InputVarsURI, file)
	if err != nil {
		return nil, err
	}
	// A plan shows the hash but not the address, so the address keeps a weak secret in the file from being guessed.
	hash := sha256Of(LinkAddress(link), text)
	if pin := c.Source.VarsURISHA256; pin == "" || pin == hash {
		c.VarsURISHA256 = hash
	}
	return file, nil
}
