package rfsmock

import (
	"fmt"
	"regexp"
	"strings"
)

var moduleFamily = &family{
	noun:       "module",
	title:      "PrivateModule",
	path:       "/v1/private-modules",
	checkName:  checkName,
	formatTime: milliseconds,

	numberField:             "module_version",
	versionDescriptionField: "version_description",
	contentFields:           []string{"module_uri"},
	load:                    (*Server).loadModule,
	contentOperation:        "ShowPrivateModuleVersionContent",

	startsEmpty:      func(_ *call, body fields) bool { return body["module_uri"] == "" },
	keepsDescription: func(Readings) bool { return true },
	showVersion: func(c *call, e *entry, v *version, shown map[string]any, listed bool) {
		if !listed {
			shown["module_source"] = c.project.moduleSource(e, v)
		}
	},
}

var moduleURIPattern = regexp.MustCompile(`^https?://\S*\.(zip)(\?\S+)?$`)

// loadModule checks the packaging. RFS does not parse a module until a stack calls it.
func (s *Server) loadModule(c *call, body fields, v *version) (err error) {
	if v.content, err = s.loadPackage(c, "module_uri", body["module_uri"], moduleURIPattern); err != nil {
		return err
	}
	hasTemplate := false
	for path := range v.content.files {
		if strings.HasSuffix(path, ".tfvars") {
			return tfvarsInZip.with("The zip must not hold the variables file %s", path)
		}
		hasTemplate = hasTemplate || isConfiguration(path)
	}
	if !hasTemplate {
		return invalid.with("The zip has no .tf or .tf.json file")
	}
	return nil
}

// moduleSource has the doubled = that RFS documents.
func (p *project) moduleSource(e *entry, v *version) string {
	return fmt.Sprintf("rf://rfs.%s.myhuaweicloud.com/private/%s/%s?version==%s",
		p.region, p.account.id, e.name, v.number)
}

// moduleFiles finds the private module that a template calls.
func (p *project) moduleFiles(source string) (map[string][]byte, bool) {
	for _, e := range p.libraries[moduleFamily] {
		for _, v := range e.versions {
			if p.moduleSource(e, v) == source {
				return v.content.files, true
			}
		}
	}
	return nil, false
}
