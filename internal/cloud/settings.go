package cloud

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
)

// Settings say who is calling, and where. What is left empty comes from the environment, and then from a profile.
type Settings struct {
	Region    string
	ProjectID string // of Region only, in the account of the last agency if any is assumed
	DomainID  string // of the account that signs in, before any agency is assumed

	AccessKey, SecretKey, SecurityToken string
	Token                               string
	AssumeRoleWithOIDC                  *OIDC
	Profile, SharedConfigFile           string
	UseInstanceMetadata                 bool
	AssumeRole                          []Agency // each is assumed with the keys of the one before

	Cloud      string            // the domain that endpoints end in
	Endpoints  map[string]string // by Service
	CACertFile string
	UserAgent  string

	projectName  string // of a subproject of Region
	ownProjectID string // from the environment; like DomainID, it is of the account that signs in
}

// An environment looks up variables.
type environment func(name string) string

// first gives the first of the variables that is set. A file of variables with CRLF line ends leaves a CR on each.
func (env environment) first(names ...string) string {
	for _, name := range names {
		if value := strings.TrimSpace(env(name)); value != "" {
			return value
		}
	}
	return ""
}

var (
	cloudPattern     = regexp.MustCompile(`^([A-Za-z0-9-]+\.)+[A-Za-z0-9-]+$`)
	projectIDPattern = regexp.MustCompile(`^[0-9a-f]+$`)
)

// ownProject gives the project that the environment or a profile names in the account that signs in, if either does.
func (s *Settings) ownProject(saved profile) string {
	profileApplies := saved.Region == s.Region && s.projectName == ""
	if !profileApplies {
		return s.ownProjectID
	}
	return cmp.Or(s.ownProjectID, saved.ProjectID)
}

// locate completes and checks the settings that say where to call.
func (s *Settings) locate(env environment, saved profile) error {
	envRegion := env.first("HW_REGION_NAME", "OS_REGION_NAME")
	s.Region = cmp.Or(s.Region, envRegion, saved.Region)
	s.ProjectID = strings.TrimSpace(s.ProjectID) // file() keeps a final newline
	// A project lies in one region, so the environment's is no use to a provider block that names another.
	if envRegion == "" || envRegion == s.Region {
		s.ownProjectID = env.first("HW_PROJECT_ID", "OS_PROJECT_ID")
		s.projectName = env.first("HW_PROJECT_NAME", "OS_PROJECT_NAME")
	}
	s.DomainID = cmp.Or(s.DomainID, env.first("HW_DOMAIN_ID", "OS_DOMAIN_ID"))
	s.CACertFile = cmp.Or(s.CACertFile, env.first("OS_CACERT"))
	s.Cloud = cmp.Or(s.Cloud, env.first("HW_CLOUD"))

	regionErr := ValidateRegion(s.Region)
	if s.Region == "" {
		regionErr = errors.New("no region: set region in the provider block, or HW_REGION_NAME")
	}
	var cloudErr, endpointsErr error
	if s.Cloud != "" && !cloudPattern.MatchString(s.Cloud) {
		cloudErr = fmt.Errorf("cloud: %q is not a domain name such as myhuaweicloud.eu", s.Cloud)
	}
	s.Endpoints, endpointsErr = resolveEndpoints(s.Endpoints, env)
	return errors.Join(regionErr, cloudErr, endpointsErr)
}
