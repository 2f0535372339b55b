package rfsmock

var templateFamily = &family{
	noun:       "template",
	title:      "Template",
	path:       "/v1/{project_id}/templates",
	entryQuota: 100,
	checkName:  checkName,
	formatTime: wholeSeconds,

	numberField:             versionID,
	versionDescriptionField: "version_description",
	contentFields:           []string{"template_body", "template_uri"},
	load:                    (*Server).loadLibraryTemplate,
	contentOperation:        "ShowTemplateVersionContent",

	checkDeletion: func(c *call, e *entry, _ *version) error {
		if len(e.versions) == 1 {
			return c.either(invalid, forbidden).with("The last version of a template cannot be deleted")
		}
		return nil
	},
	showEntry: func(_ *call, e *entry, shown map[string]any, listed bool) {
		if listed {
			shown["latest_version_id"] = e.versions[0].number
			shown["latest_version_description"] = e.versions[0].description
		}
	},
	showVersion: func(_ *call, _ *entry, _ *version, shown map[string]any, listed bool) {
		if !listed {
			delete(shown, versionID)
		}
	},
}

func (s *Server) loadLibraryTemplate(c *call, body fields, v *version) (err error) {
	source := templateSource{TemplateBody: body["template_body"], TemplateURI: body["template_uri"]}
	if c.config.Readings.LibraryParsesTemplates {
		v.content, _, err = s.loadCheckedTemplate(c.project, source)
	} else {
		v.content, err = s.loadTemplate(c.project, source)
	}
	return err
}
