// Package policy reads and checks the Rego policies of private hooks. It uses OPA's parser, not its evaluator.
package policy

import (
	"path"
	"path/filepath"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Policy is one Rego file, or the files of a zip.
type Policy struct {
	name   string
	files  map[string]string // the clean text of each Rego file, by its label
	text   string            // if there is nothing but one Rego file
	sha256 string
}

func decodeText(name string, data []byte) (*Policy, error) {
	text, err := template.CleanText(name, data)
	if err != nil {
		return nil, err
	}
	return &Policy{
		name: name, files: map[string]string{name: text}, text: text,
		sha256: template.Archive{"main.rego": text}.SHA256(),
	}, nil
}

// Decode reads what a link or the service returns: a zip, or the text of one file. The name labels errors.
func Decode(name string, data []byte) (*Policy, error) {
	if !template.IsZip(data) {
		return decodeText(name, data)
	}
	archive, err := template.ReadArchive(name, data)
	if err != nil {
		return nil, err
	}
	p := &Policy{name: name, files: map[string]string{}, sha256: archive.SHA256()}
	for file, content := range archive {
		// macOS packs a binary ._NAME beside each file.
		if hidden := path.Base(file)[0] == '.'; hidden || path.Ext(file) != ".rego" {
			continue
		}
		label := filepath.Join(name, file)
		if len(archive) == 1 {
			return decodeText(label, []byte(content))
		}
		if p.files[label], err = template.CleanText(label, []byte(content)); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// SHA256 identifies the policy. It is the same for a file and a zip around it, and blind to a byte order mark, line
// ends and the final newline.
func (p *Policy) SHA256() string { return p.sha256 }

// Text returns a policy of one file, with LF line ends and no byte order mark.
func (p *Policy) Text() (string, bool) { return p.text, p.text != "" }
