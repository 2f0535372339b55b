package rfsmock

import (
	"cmp"
	"crypto/rand"
	"net/http"
	"slices"
	"strings"
	"time"
)

// Agency lets the credentials of one account be traded for keys of another.
type Agency struct {
	Name            string
	DomainID        string // the account that it gives access to; the first account unless set
	TrustedDomainID string // the account that may assume it; the first account unless set
	Rights          Rights
}

// AddAgency makes an agency that can be assumed through IAM and STS, and its account if that is new.
func (s *Server) AddAgency(agency Agency) {
	agency.DomainID = cmp.Or(agency.DomainID, DomainID)
	agency.TrustedDomainID = cmp.Or(agency.TrustedDomainID, DomainID)
	s.locked(func() {
		owner := s.ensureAccount(agency.DomainID)
		owner.agencies = append(owner.agencies, agency)
	})
}

// IDToken is what an identity provider of the first account has issued.
type IDToken struct {
	IdentityProvider, Token string
	Expires                 time.Time // never unless set
}

// AddIDToken makes IAM accept an ID token.
func (s *Server) AddIDToken(token IDToken) {
	s.locked(func() { s.idTokens = append(s.idTokens, token) })
}

var (
	iamBadRequest   = refusal{http.StatusBadRequest, "IAM.0011"}
	iamUnauthorized = refusal{http.StatusUnauthorized, "IAM.0001"}
	iamForbidden    = refusal{http.StatusForbidden, "IAM.0003"}
)

var identityOperations = []operation{
	{"KeystoneListProjects", "GET /v3/projects", 200, (*Server).listProjects},
	{"KeystoneListAuthProjects", "GET /v3/auth/projects", 200, (*Server).listProjects},
	{"KeystoneListAuthDomains", "GET /v3/auth/domains", 200, (*Server).listAuthDomains},
	{"GetCallerIdentity", "GET /v5/caller-identity", 200, (*Server).getCallerIdentity},
	{"AssumeAgency", "POST /v5/agencies/assume", 200, (*Server).assumeAgency},
}

// signInOperations may carry their proof in the body.
var signInOperations = []operation{
	{"CreateTokenWithIdToken", "POST /v3.0/OS-AUTH/id-token/tokens", 201, (*Server).createTokenWithIDToken},
	{"CreateTemporaryAccessKey", "POST /v3.0/OS-CREDENTIAL/securitytokens", 201, (*Server).createTemporaryAccessKey},
}

func admitAnyone(*Server, *call) error { return nil }

func (s *Server) listProjects(c *call) (any, error) {
	type listed struct {
		ID       string `json:"id"`
		Name     string `json:"name"`
		DomainID string `json:"domain_id"`
		Enabled  bool   `json:"enabled"`
	}
	projects := []listed{}
	for _, region := range regions {
		if fits(c.query.Get("name"), region) {
			projects = append(projects, listed{ProjectID(c.account.id, region), region, c.account.id, true})
		}
	}
	return map[string]any{"projects": projects}, nil
}

func (s *Server) listAuthDomains(c *call) (any, error) {
	domains := []map[string]any{}
	if !c.caller.fromSTS {
		domains = append(domains, map[string]any{"id": c.account.id, "name": c.account.name, "enabled": true})
	}
	return map[string]any{"domains": domains}, nil
}

func (s *Server) getCallerIdentity(c *call) (any, error) {
	return map[string]string{"account_id": c.account.id}, nil
}

func (s *Server) createTokenWithIDToken(c *call) (any, error) {
	var body struct {
		Auth struct {
			IDToken struct{ ID string } `json:"id_token"`
		}
	}
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	accepted := func(t IDToken) bool {
		current := t.Expires.IsZero() || s.now().Before(t.Expires)
		return t.IdentityProvider == c.Header.Get("X-Idp-Id") && t.Token == body.Auth.IDToken.ID && current
	}
	if !slices.ContainsFunc(s.idTokens, accepted) {
		return nil, iamUnauthorized.with("The ID token is invalid or has expired")
	}
	token := s.addCredential(Credential{Token: rand.Text(), Expires: s.now().Add(24 * time.Hour)})
	answer := jsonReply(http.StatusCreated, map[string]any{
		"token": map[string]string{"expires_at": microseconds(token.Expires)},
	})
	answer.header.Set("X-Subject-Token", token.Token)
	return answer, nil
}

// createTemporaryAccessKey serves the two calls of IAM that share a path: by token, and by agency.
func (s *Server) createTemporaryAccessKey(c *call) (any, error) {
	var body struct {
		Auth struct {
			Identity struct {
				Methods []string
				Token   struct {
					ID      string
					Seconds int `json:"duration_seconds"`
				}
				AssumeRole struct {
					AgencyName string `json:"agency_name"`
					DomainID   string `json:"domain_id"`
					DomainName string `json:"domain_name"`
					Seconds    int    `json:"duration_seconds"`
				} `json:"assume_role"`
			}
		}
	}
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	identity := body.Auth.Identity
	if identity.Token.ID != "" && c.Header.Get("X-Auth-Token") == "" {
		c.Header = http.Header{"X-Auth-Token": {identity.Token.ID}}
	}
	if err := s.authenticate(c); err != nil {
		return nil, err
	}

	var keys Credential
	var err error
	switch role := identity.AssumeRole; {
	case slices.Equal(identity.Methods, []string{"token"}):
		keys = Credential{DomainID: c.caller.DomainID, Rights: c.caller.Rights, Denied: c.caller.Denied}
	case slices.Equal(identity.Methods, []string{"assume_role"}):
		keys, err = s.enterAgency(c, role.AgencyName, role.DomainID, role.DomainName)
	default:
		err = iamBadRequest.with("methods must be token or assume_role")
	}
	if err != nil {
		return nil, err
	}
	keys, err = s.issue(keys, cmp.Or(identity.Token.Seconds, identity.AssumeRole.Seconds, 900), 24*time.Hour)
	if err != nil {
		return nil, err
	}
	return map[string]any{"credential": map[string]string{
		"access": keys.AccessKey, "secret": keys.SecretKey, "securitytoken": keys.SecurityToken,
		"expires_at": microseconds(keys.Expires),
	}}, nil
}

func (s *Server) assumeAgency(c *call) (any, error) {
	var body struct {
		URN     string `json:"agency_urn"`
		Session string `json:"agency_session_name"`
		Seconds int    `json:"duration_seconds"`
	}
	if err := c.decode(&body); err != nil {
		return nil, err
	}
	urn := agencyURNPattern.FindStringSubmatch(body.URN)
	if urn == nil || body.Session == "" {
		return nil, iamBadRequest.with("agency_urn or agency_session_name is missing or malformed")
	}
	keys, err := s.enterAgency(c, urn[2], urn[1], "")
	if err != nil {
		return nil, err
	}
	keys.fromSTS = true
	longest := 12 * time.Hour
	if c.caller.SecurityToken != "" {
		longest = time.Hour
	}
	if keys, err = s.issue(keys, cmp.Or(body.Seconds, 3600), longest); err != nil {
		return nil, err
	}
	return map[string]any{"credentials": map[string]string{
		"access_key_id": keys.AccessKey, "secret_access_key": keys.SecretKey, "security_token": keys.SecurityToken,
		"expiration": milliseconds(keys.Expires),
	}}, nil
}

// enterAgency gives the account and rights that the caller gets through an agency.
// The agency's account is given by its id or else by its name.
func (s *Server) enterAgency(c *call, name, domainID, domainName string) (Credential, error) {
	for _, owner := range s.accounts {
		byName := domainID == "" && owner.name == domainName
		if owner.id != domainID && !byName {
			continue
		}
		for _, agency := range owner.agencies {
			if agency.Name == name && agency.TrustedDomainID == c.account.id {
				return Credential{DomainID: owner.id, Rights: agency.Rights}, nil
			}
		}
	}
	return Credential{}, iamForbidden.with("Agency %s does not exist, or does not trust the caller", name)
}

// issue makes temporary keys with the given account and rights.
func (s *Server) issue(keys Credential, seconds int, longest time.Duration) (Credential, error) {
	if seconds < 900 || seconds > int(longest.Seconds()) {
		return Credential{}, iamBadRequest.with("duration_seconds must be 900 to %.0f", longest.Seconds())
	}
	keys.SecurityToken, keys.Expires = rand.Text(), s.now().Add(time.Duration(seconds)*time.Second)
	if s.config.Readings.LongSecurityTokens {
		keys.SecurityToken += strings.Repeat("A", 4096-len(keys.SecurityToken))
	}
	return s.addCredential(keys), nil
}
