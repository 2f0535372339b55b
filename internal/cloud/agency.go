package cloud

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// The lifetimes that keys for an agency can be asked for. STS allows less, by the agency's own setting.
const (
	MinAgencyDuration = 15 * time.Minute
	MaxAgencyDuration = 24 * time.Hour
)

// Agency is an agency to assume: through STS if its account is given by id, and through IAM if by name.
type Agency struct {
	Name                 string
	DomainID, DomainName string
	Duration             time.Duration // of each set of keys; zero for the default
}

// agencies gives the chain to assume. The environment can name one agency, or complete a lone one.
func (s Settings) agencies(env environment, saved profile) ([]Agency, error) {
	chain := slices.Clone(s.AssumeRole)
	if oidc := s.AssumeRoleWithOIDC; oidc != nil && oidc.Agency != (Agency{}) {
		chain = slices.Insert(chain, 0, oidc.Agency)
	}
	if len(chain) == 0 && env.first("HW_ASSUME_ROLE_AGENCY_NAME") != "" {
		chain = []Agency{{}}
	}
	switch {
	case len(chain) == 1:
		if err := chain[0].complete(env); err != nil {
			return nil, err
		}
	case len(chain) == 0 && saved.AgencyName != "":
		chain = []Agency{saved.agency()}
	}
	for _, agency := range chain {
		if err := agency.validate(); err != nil {
			return nil, err
		}
	}
	return chain, nil
}

func (a *Agency) complete(env environment) error {
	a.Name = cmp.Or(a.Name, env.first("HW_ASSUME_ROLE_AGENCY_NAME"))
	if a.DomainID == "" && a.DomainName == "" {
		a.DomainID, a.DomainName = env.first("HW_ASSUME_ROLE_DOMAIN_ID"), env.first("HW_ASSUME_ROLE_DOMAIN_NAME")
	}
	if text := env.first("HW_ASSUME_ROLE_DURATION"); text != "" && a.Duration == 0 {
		seconds, err := strconv.ParseInt(text, 10, 32)
		if err != nil {
			return fmt.Errorf("HW_ASSUME_ROLE_DURATION: %q is not a number of seconds", text)
		}
		a.Duration = time.Duration(seconds) * time.Second
	}
	return nil
}

func (a *Agency) validate() error {
	durationAllowed := MinAgencyDuration <= a.Duration && a.Duration <= MaxAgencyDuration
	switch {
	case a.Name == "":
		return errors.New("the agency to assume has no name: set agency_name, or HW_ASSUME_ROLE_AGENCY_NAME")
	case a.DomainID == "" && a.DomainName == "":
		return fmt.Errorf("agency %q has no account: set its domain_id or domain_name, "+
			"or HW_ASSUME_ROLE_DOMAIN_ID or HW_ASSUME_ROLE_DOMAIN_NAME", a.Name)
	case a.Duration != 0 && !durationAllowed:
		return fmt.Errorf("the duration for agency %q must be %.0f to %.0f seconds",
			a.Name, MinAgencyDuration.Seconds(), MaxAgencyDuration.Seconds())
	}
	return nil
}

// assume gives the principal that caller becomes through an agency.
func (s *Session) assume(caller principal, agency Agency) principal {
	issue := s.assumeThroughIAM
	if agency.DomainID != "" {
		issue = s.assumeThroughSTS
	}
	assumed := renewing(func(ctx context.Context) (credentials, error) {
		keys, err := issue(ctx, caller, agency)
		if err != nil {
			return credentials{}, fmt.Errorf("assuming agency %q of account %s: %w",
				agency.Name, cmp.Or(agency.DomainID, agency.DomainName), err)
		}
		return keys, nil
	})
	return principal{identity: assumed, domainID: agency.DomainID}
}

func (s *Session) assumeThroughIAM(ctx context.Context, caller principal, agency Agency) (credentials, error) {
	domainID, err := s.domainOf(ctx, caller)
	if err != nil {
		return credentials{}, err
	}
	req := iamKeysRequest("assume_role", fields{
		"agency_name":      agency.Name,
		"domain_name":      agency.DomainName,
		"duration_seconds": cmp.Or(agency.Duration, keyLifetime) / time.Second,
	})
	req.header = map[string]string{"X-Domain-Id": domainID}
	return s.requestKeys(ctx, s.identityCall(IAM, "CreateTemporaryAccessKeyByAgency", caller.identity), req)
}

func (s *Session) assumeThroughSTS(ctx context.Context, caller principal, agency Agency) (credentials, error) {
	body := fields{
		"agency_urn":          "iam::" + agency.DomainID + ":agency:" + agency.Name,
		"agency_session_name": "terraform-provider-rfs",
	}
	if agency.Duration != 0 { // the default of one hour is the most that every caller and agency allows
		body["duration_seconds"] = agency.Duration / time.Second
	}
	req := jsonRequest{method: http.MethodPost, path: "/v5/agencies/assume", body: body}
	return s.requestKeys(ctx, s.identityCall(STS, "AssumeAgency", caller.identity), req)
}
