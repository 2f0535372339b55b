package cloud

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
)

const defaultConfigFile = "~/.hcloud/config.json"

// A profile is an entry in KooCLI's configuration file.
type profile struct {
	Name, Mode string
	profileKeys
	SSOAuth                                      struct{ STSToken profileKeys }
	Region, ProjectID, DomainID                  string
	AgencyName, AgencyDomainID, AgencyDomainName string

	encrypted bool
}

type profileKeys struct{ AccessKeyID, SecretAccessKey, SecurityToken string }

// loadProfile gives the zero profile unless a profile or a file is named.
func loadProfile(settings Settings, env environment) (profile, error) {
	name := cmp.Or(settings.Profile, env.first("HW_PROFILE"))
	path := cmp.Or(settings.SharedConfigFile, env.first("HW_SHARED_CONFIG_FILE"))
	if name == "" && path == "" {
		return profile{}, nil
	}
	path = cmp.Or(path, defaultConfigFile)
	text, err := readText(path, env)
	if err != nil {
		return profile{}, fmt.Errorf("shared_config_file: %w", err)
	}
	found, err := parseProfile(text, name)
	if err != nil {
		return profile{}, fmt.Errorf("%s: %w", path, err)
	}
	return found, nil
}

// parseProfile finds a profile by name, or the file's current one.
func parseProfile(text []byte, name string) (profile, error) {
	var file struct {
		Current     string
		AuthEncrypt any // "true" or true
		Profiles    []profile
	}
	if err := json.Unmarshal(text, &file); err != nil {
		return profile{}, fmt.Errorf("not a KooCLI configuration file: %w", err)
	}
	if name = cmp.Or(name, file.Current); name == "" {
		return profile{}, errors.New("no profile is current: set profile, or HW_PROFILE")
	}
	var names []string
	for _, p := range file.Profiles {
		if p.Name == name {
			p.encrypted, _ = strconv.ParseBool(fmt.Sprint(file.AuthEncrypt))
			return p, nil
		}
		names = append(names, p.Name)
	}
	return profile{}, fmt.Errorf("there is no profile %q, only %q", name, names)
}

func (p profile) keys() profileKeys {
	if p.Mode == "SSO" {
		return p.SSOAuth.STSToken
	}
	return p.profileKeys
}

func (p profile) hasKeys() bool { return p.keys().AccessKeyID != "" && p.keys().SecretAccessKey != "" }

func (p profile) identity() (identity, error) {
	const decrypt = "run `hcloud configure set --cli-auth-encrypt=false`"
	remedy := fmt.Sprintf("set them with `hcloud configure set --cli-profile=%s`", p.Name)
	if p.Mode == "SSO" {
		remedy = fmt.Sprintf("sign in with `hcloud configure sso --cli-profile=%s`", p.Name)
	}
	switch {
	case !p.hasKeys():
		return nil, fmt.Errorf("profile %q has no keys: %s", p.Name, remedy)
	case p.encrypted:
		return nil, fmt.Errorf("the keys of profile %q are encrypted, and only KooCLI can read them: %s, "+
			"or give the keys another way", p.Name, decrypt)
	}
	keys := p.keys()
	return fixed(credentials{
		accessKey: keys.AccessKeyID, secretKey: keys.SecretAccessKey, securityToken: keys.SecurityToken,
		advice: fmt.Sprintf("Check the keys of profile %q. If they are wrong or have expired, %s. "+
			"If they are encrypted, %s.", p.Name, remedy, decrypt),
	}), nil
}

// agency prefers the account's name, since KooCLI's agencies are those of IAM.
func (p profile) agency() Agency {
	if p.AgencyDomainName != "" {
		return Agency{Name: p.AgencyName, DomainName: p.AgencyDomainName}
	}
	return Agency{Name: p.AgencyName, DomainID: p.AgencyDomainID}
}
