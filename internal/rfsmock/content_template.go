package rfsmock

import (
	"bytes"
	"regexp"
	"strings"
	"unicode/utf8"
)

const maxBodyLength = 51200

// templateSource is the part of a request that gives a template.
type templateSource struct {
	TemplateBody string `json:"template_body"`
	TemplateURI  string `json:"template_uri"`
}

// template is a template as RFS holds it. It never changes.
type template struct {
	name  string // main.tf, main.tf.json or template.zip
	data  []byte // as it was received
	files map[string][]byte
}

const zipName = "template.zip"

var templateURIPattern = regexp.MustCompile(`^https?://\S*\.(tf|tf\.json|zip)(\?\S+)?$`)

// loadTemplate gets a template and checks its packaging. It does not parse it.
func (s *Server) loadTemplate(p *project, source templateSource) (*template, error) {
	body, uri := source.TemplateBody, source.TemplateURI
	switch {
	case body != "" && uri != "":
		return nil, bothTemplates.with("Only one of template_body and template_uri may be given")
	case body == "" && uri == "":
		return nil, noTemplateSource.with("One of template_body and template_uri is required")
	case s.bodyTooLong(body):
		return nil, tooLong.with("template_body is longer than %d", maxBodyLength)
	case strings.HasPrefix(strings.TrimLeft(body, "\ufeff \t\r\n"), "{"):
		return newTemplate("main.tf.json", []byte(body))
	case body != "":
		return newTemplate("main.tf", []byte(body))
	}
	if err := checkURI("template_uri", uri, templateURIPattern, badTemplateURI); err != nil {
		return nil, err
	}
	data, err := s.readURI(p, uri)
	if err != nil {
		return nil, badTemplateURI.with("template_uri cannot be read: %v", err)
	}
	if extension := templateURIPattern.FindStringSubmatch(uri)[1]; extension != "zip" {
		return newTemplate("main."+extension, data)
	}
	return newTemplate(zipName, data)
}

func (s *Server) bodyTooLong(body string) bool {
	if s.config.Readings.LimitsInBytes {
		return len(body) > maxBodyLength
	}
	return utf8.RuneCountInString(body) > maxBodyLength
}

func isJSON(path string) bool          { return strings.HasSuffix(path, ".tf.json") }
func isConfiguration(path string) bool { return strings.HasSuffix(path, ".tf") || isJSON(path) }
func atRoot(path string) bool          { return !strings.Contains(path, "/") }

func singleFile(name string, data []byte) *template {
	return &template{name: name, data: data, files: map[string][]byte{name: data}}
}

func newTemplate(name string, data []byte) (*template, error) {
	t := singleFile(name, data)
	if name == zipName {
		var err error
		if t.files, err = unzip(data); err != nil {
			return nil, badTemplate.with("The zip is invalid: %v", err)
		}
	}
	hasRoot := false
	for path, text := range t.files {
		switch {
		case strings.HasSuffix(path, ".tfvars"):
			return nil, tfvarsInZip.with("The zip must not hold the variables file %s", path)
		case !isConfiguration(path):
			continue
		case !utf8.Valid(text):
			return nil, badTemplate.with("%s is not UTF-8", path)
		case isJSON(path) && bytes.HasPrefix(text, []byte("\ufeff")):
			return nil, badTemplate.with("%s starts with a byte order mark", path)
		}
		hasRoot = hasRoot || atRoot(path)
	}
	if !hasRoot {
		return nil, noRootTemplate.with("The zip has no .tf or .tf.json file at its root")
	}
	return t, nil
}

// redirectToTemplate answers a call for a template's content.
func (s *Server) redirectToTemplate(t *template) (any, error) {
	if t.name == zipName || !s.config.Readings.ZippedTemplates {
		return s.redirectTo(t.name, t.data), nil
	}
	packed, err := zipFiles(t.files)
	return s.redirectTo(zipName, packed), err
}
