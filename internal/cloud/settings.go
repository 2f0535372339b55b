package cloud

import (
	"cmp"
	"context"
	"errors"
	"os"
)

// Settings say who is calling, and where. What is left empty comes from the environment.
type Settings struct {
	Region        string
	AccessKey     string
	SecretKey     string
	SecurityToken string
	Token         string
	ProjectID     string // of Region only
	DomainID      string

	Cloud      string            // the domain that endpoints end in
	Endpoints  map[string]string // by Service
	CACertFile string
	UserAgent  string
}

// NewSession completes and checks the settings. It makes no request.
func NewSession(settings Settings, options ...Option) (*Session, error) {
	s := &Session{getenv: os.Getenv, observe: func(context.Context, Attempt) {}}
	for _, option := range options {
		option(s)
	}
	settings.Region = cmp.Or(settings.Region, s.getenv("HW_REGION_NAME"))
	settings.ProjectID = cmp.Or(settings.ProjectID, s.getenv("HW_PROJECT_ID"))
	settings.DomainID = cmp.Or(settings.DomainID, s.getenv("HW_DOMAIN_ID"))
	own := credentials{accessKey: settings.AccessKey, secretKey: settings.SecretKey, securityToken: settings.SecurityToken, token: settings.Token}
	if own == (credentials{}) {
		own = credentials{accessKey: s.getenv("HW_ACCESS_KEY"), secretKey: s.getenv("HW_SECRET_KEY"), securityToken: s.getenv("HW_SECURITY_TOKEN")}
	}
	if own == (credentials{}) {
		return nil, errors.New("no credentials: set access_key and secret_key, or HW_ACCESS_KEY and HW_SECRET_KEY")
	}
	s.identity = func(context.Context) (credentials, error) { return own, nil }

	if err := ValidateRegion(settings.Region); err != nil {
		return nil, err
	}
	var err error
	if settings.Endpoints, err = resolveEndpoints(settings.Endpoints, s.getenv); err != nil {
		return nil, err
	}
	if s.transport == nil {
		if s.transport, err = newTransport(settings.CACertFile); err != nil {
			return nil, err
		}
	}
	s.settings = settings
	return s, nil
}
