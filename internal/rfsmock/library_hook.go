package rfsmock

import (
	"cmp"
	"regexp"
	"slices"
)

var hookFamily = &family{
	noun:         "hook",
	title:        "PrivateHook",
	path:         "/v1/private-hooks",
	versionQuota: 200,
	checkName:    checkName,
	formatTime:   milliseconds,

	numberField:             "hook_version",
	versionDescriptionField: "hook_version_description",
	contentFields:           []string{"policy_body", "policy_uri"},
	load:                    (*Server).loadPolicy,
	contentOperation:        "ShowPrivateHookVersionPolicy",
	contentPath:             "/policies",

	createFields:     []string{configurationField},
	updateFields:     []string{configurationField, "default_version"},
	configure:        configureHook,
	keepsDescription: func(r Readings) bool { return r.DescriptionsStick },
	checkDeletion: func(_ *call, e *entry, v *version) error {
		if v.number == e.defaultVersion {
			return forbidden.with("The default version of a hook cannot be deleted")
		}
		return nil
	},
	showEntry: func(c *call, e *entry, shown map[string]any, _ bool) {
		shown["default_version"] = e.defaultVersion
		if e.configuration != nil || c.config.Readings.HookDefaultsShown {
			shown[configurationField] = cmp.Or(e.configuration, &defaultHookConfiguration)
		}
	},
}

const configurationField = "configuration"

type hookConfiguration struct {
	TargetStacks string `json:"target_stacks"`
	FailureMode  string `json:"failure_mode"`
}

var defaultHookConfiguration = hookConfiguration{TargetStacks: "NONE", FailureMode: "WARN"}

func configureHook(c *call, body fields, e *entry) error {
	e.defaultVersion = cmp.Or(body["default_version"], e.defaultVersion, e.versions[0].number)
	if e.version(e.defaultVersion) == nil {
		return c.either(invalid, notFound).with("The hook has no version %s", e.defaultVersion)
	}
	if body[configurationField] == "" {
		return nil
	}
	configuration := defaultHookConfiguration
	if e.configuration != nil && !c.config.Readings.PartialConfigurationResets {
		configuration = *e.configuration
	}
	nested := call{body: []byte(body[configurationField])}
	if err := nested.decode(&configuration); err != nil {
		return err
	}
	validTarget := slices.Contains([]string{"NONE", "ALL"}, configuration.TargetStacks)
	validMode := slices.Contains([]string{"WARN", "FAIL"}, configuration.FailureMode)
	if !validTarget || !validMode {
		return invalid.with("target_stacks must be NONE or ALL, and failure_mode WARN or FAIL")
	}
	e.configuration = &configuration
	return nil
}

var policyURIPattern = regexp.MustCompile(`^https?://\S*\.(rego|zip)(\?\S+)?$`)

func (s *Server) loadPolicy(c *call, body fields, v *version) (err error) {
	switch text, uri := body["policy_body"], body["policy_uri"]; {
	case (text == "") == (uri == ""):
		return invalid.with("Exactly one of policy_body and policy_uri is required")
	case len(text) > maxFileBytes:
		return tooLong.with("policy_body is longer than %d bytes", maxFileBytes)
	case text != "":
		v.content = singleFile("main.rego", []byte(text))
	default:
		if v.content, err = s.loadPackage(c, "policy_uri", uri, policyURIPattern); err != nil {
			return err
		}
	}
	if v.policy, err = compilePolicy(v.content.files); err != nil {
		return invalid.with("The policy is invalid: %v", err)
	}
	return nil
}

// A hook is the default version of a hook that is switched on. It judges each run before that touches anything.
type hook struct {
	name     string
	policy   *policy
	failsRun bool // otherwise a denial is only logged
}

// hooks returns the hooks that are switched on, oldest first.
func (p *project) hooks() []hook {
	var hooks []hook
	for _, e := range slices.Backward(p.libraries[hookFamily]) {
		if e.configuration != nil && e.configuration.TargetStacks == "ALL" {
			hooks = append(hooks, hook{
				name:     e.name,
				policy:   e.version(e.defaultVersion).policy,
				failsRun: e.configuration.FailureMode == "FAIL",
			})
		}
	}
	return hooks
}
