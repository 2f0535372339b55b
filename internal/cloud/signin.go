package cloud

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

var errNoCredentials = errors.New(`no credentials were found. These places were looked in, in this order:
  - the provider block: assume_role_with_oidc, token, or access_key and secret_key
  - the environment: HW_ASSUME_ROLE_IDP_ID, HW_AUTH_TOKEN, or HW_ACCESS_KEY and HW_SECRET_KEY; ` +
	`then OS_AUTH_TOKEN, or OS_ACCESS_KEY and OS_SECRET_KEY
  - a KooCLI profile, if one is named by profile, shared_config_file, HW_PROFILE or HW_SHARED_CONFIG_FILE
  - the agency of this ECS instance, if use_instance_metadata = true`)

// A principal is someone to call as.
type principal struct {
	identity  identity
	domainID  string // empty if it has to be asked for
	usesToken bool
}

// chooseCaller takes credentials from the first place that has any, and then assumes the agencies.
func (s *Session) chooseCaller(saved profile) error {
	caller, fromProfile, err := s.ownPrincipal(saved)
	if err != nil {
		return err
	}
	if !fromProfile {
		saved = profile{} // its ids and its agency go with its keys, which may be another account's
	}
	caller.domainID = cmp.Or(s.settings.DomainID, saved.DomainID)

	agencies, err := s.settings.agencies(s.env, saved)
	if err != nil {
		return err
	}
	for _, agency := range agencies {
		caller = s.assume(caller, agency)
	}
	if len(agencies) == 0 { // An agency leads to another account, which has other projects.
		s.settings.ProjectID = cmp.Or(s.settings.ProjectID, s.settings.ownProject(saved))
	}
	if id := s.settings.ProjectID; id != "" && !projectIDPattern.MatchString(id) {
		return fmt.Errorf("project_id: %q is not the id of a project, which is in lower-case hexadecimal", id)
	}

	s.caller, s.keys = caller, caller.identity
	if caller.usesToken {
		s.keys = s.keysForToken(caller.identity)
	}
	return nil
}

// ownPrincipal never combines two places: a key from one and a secret from another belong to nobody.
func (s *Session) ownPrincipal(saved profile) (own principal, fromProfile bool, err error) {
	set, env := s.settings, s.env
	block := credentialSource{
		accessKey:     setting{"access_key", set.AccessKey},
		secretKey:     setting{"secret_key", set.SecretKey},
		securityToken: set.SecurityToken,
		token:         setting{"token", set.Token},
	}
	hw, openStack := env.credentialSource("HW_"), env.credentialSource("OS_")
	// A profile without keys is an error, unless the instance can give them.
	useProfile := saved.hasKeys() || saved.Name != "" && !set.UseInstanceMetadata
	switch {
	case set.AssumeRoleWithOIDC != nil:
		own.identity, err = s.federated(*set.AssumeRoleWithOIDC)
	case block.given() || block.securityToken != "":
		own, err = block.principal()
	case env.first("HW_ASSUME_ROLE_IDP_ID") != "":
		own.identity, err = s.federated(OIDC{})
	case hw.given():
		own, err = hw.principal()
	case openStack.given():
		own, err = openStack.principal()
	case useProfile:
		fromProfile = true
		own.identity, err = saved.identity()
	case set.UseInstanceMetadata:
		own.identity = renewing(s.instanceKeys)
	default:
		err = errNoCredentials
	}
	return own, fromProfile, err
}

// A credentialSource is a place that may hold a token or a pair of keys.
type credentialSource struct {
	accessKey, secretKey, token setting
	securityToken               string
}

// A setting is a value, and the name that its user knows it by.
type setting struct{ name, value string }

func (env environment) credentialSource(prefix string) credentialSource {
	variable := func(name string) setting { return setting{prefix + name, env.first(prefix + name)} }
	return credentialSource{
		accessKey:     variable("ACCESS_KEY"),
		secretKey:     variable("SECRET_KEY"),
		securityToken: env.first("HW_SECURITY_TOKEN"),
		token:         variable("AUTH_TOKEN"),
	}
}

func (s credentialSource) given() bool {
	return cmp.Or(s.token.value, s.accessKey.value, s.secretKey.value) != ""
}

// principal trims each value, as file() keeps a final newline.
func (s credentialSource) principal() (principal, error) {
	if token := strings.TrimSpace(s.token.value); token != "" {
		advice := fmt.Sprintf("Check %s: an IAM token lasts 24 hours, and is for one project.", s.token.name)
		return principal{identity: fixed(credentials{token: token, advice: advice}), usesToken: true}, nil
	}
	keys := credentials{
		accessKey:     strings.TrimSpace(s.accessKey.value),
		secretKey:     strings.TrimSpace(s.secretKey.value),
		securityToken: strings.TrimSpace(s.securityToken),
		advice:        fmt.Sprintf("Check %s and %s.", s.accessKey.name, s.secretKey.name),
	}
	if keys.accessKey == "" || keys.secretKey == "" {
		return principal{}, fmt.Errorf("set both %s and %s, or neither: "+
			"keys and their security token are taken from one place", s.accessKey.name, s.secretKey.name)
	}
	if keys.securityToken != "" {
		keys.advice += " Check too that the security token was issued with them, and has not expired."
	}
	return principal{identity: fixed(keys)}, nil
}
