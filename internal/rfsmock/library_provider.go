package rfsmock

import (
	"cmp"
	"regexp"
)

var providerFamily = &family{
	noun:  "provider",
	title: "PrivateProvider",
	path:  "/v1/private-providers",
	checkName: func(field, name string) error {
		return cmp.Or(checkLength(field, name, 1, 128), checkPattern(field, name, providerNamePattern, badName))
	},
	formatTime: milliseconds,

	numberField:             "provider_version",
	versionDescriptionField: "version_description",
	contentFields:           []string{"function_graph_urn"},
	load:                    (*Server).loadFunction,

	createFields: []string{"provider_agency_name", "provider_agency_urn"},
	configure: func(_ *call, body fields, e *entry) error {
		e.agencyName, e.agencyURN = body["provider_agency_name"], body["provider_agency_urn"]
		return checkAgency("provider_agency", e.agencyName, e.agencyURN)
	},
	startsEmpty: func(c *call, body fields) bool {
		noVersionGiven := body["provider_version"] == "" && body["function_graph_urn"] == ""
		return noVersionGiven && !c.config.Readings.EmptyProviderRefused
	},
	keepsDescription: func(r Readings) bool { return r.DescriptionsStick },
	showEntry: func(_ *call, e *entry, shown map[string]any, _ bool) {
		shown["provider_source"] = providerSource(e)
		shown["provider_agency_name"] = e.agencyName
		shown["provider_agency_urn"] = e.agencyURN
	},
	showVersion: func(_ *call, e *entry, v *version, shown map[string]any, listed bool) {
		shown["function_graph_urn"] = v.functionURN
		if !listed {
			shown["provider_source"] = providerSource(e)
		}
	},
}

var (
	providerNamePattern = regexp.MustCompile(`^[a-z0-9]([a-z0-9-]*[a-z0-9])?$`)
	functionURNPattern  = regexp.MustCompile(`^urn:fss:([a-z0-9-]+):[0-9a-f]+:function:[^:\s]+:\S+$`)
)

func providerSource(e *entry) string { return "huawei.com/private-provider/" + e.name }

// privateProviders returns the versions of the project's private providers, by source.
func (p *project) privateProviders() map[string][]string {
	versions := map[string][]string{}
	for _, e := range p.libraries[providerFamily] {
		for _, v := range e.versions {
			versions[providerSource(e)] = append(versions[providerSource(e)], v.number)
		}
	}
	return versions
}

// loadFunction checks the URN's form and region. RFS does not look whether the function exists.
func (*Server) loadFunction(c *call, body fields, v *version) error {
	v.functionURN = body["function_graph_urn"]
	if err := checkPattern("function_graph_urn", v.functionURN, functionURNPattern, invalid); err != nil {
		return err
	}
	if functionURNPattern.FindStringSubmatch(v.functionURN)[1] != c.project.region {
		return invalid.with("function_graph_urn must name a function in %s", c.project.region)
	}
	return nil
}
