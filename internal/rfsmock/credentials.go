package rfsmock

import (
	"cmp"
	"crypto/rand"
	"slices"
	"time"
)

// Rights is one of the system policies of RFS.
type Rights int

// The policies that a credential can have.
const (
	FullAccess Rights = iota
	// ReadOnly cannot create plans.
	ReadOnly
	// DeployByPlan reads, and creates and applies plans. It cannot delete them.
	DeployByPlan
)

// Credential is a pair of keys, or an IAM token, and what it may do.
type Credential struct {
	AccessKey, SecretKey string
	SecurityToken        string // has to accompany the keys, if set
	Token                string // for X-Auth-Token, instead of keys

	DomainID string    // the first account unless set
	Expires  time.Time // never unless set
	Rights   Rights
	Denied   []string // operations that are refused whatever Rights says

	fromSTS bool
}

// AddCredential makes a credential valid, or replaces the one with the same access key or token.
// It invents keys if given neither, and the account if that is new.
func (s *Server) AddCredential(credential Credential) Credential {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.addCredential(credential)
}

func (s *Server) addCredential(credential Credential) Credential {
	credential.DomainID = cmp.Or(credential.DomainID, DomainID)
	s.ensureAccount(credential.DomainID)
	if credential.Token == "" {
		credential.AccessKey = cmp.Or(credential.AccessKey, rand.Text())
		credential.SecretKey = cmp.Or(credential.SecretKey, rand.Text())
	}
	s.credentials[cmp.Or(credential.Token, credential.AccessKey)] = &credential
	return credential
}

func (c *Credential) expired(now time.Time) bool {
	return !c.Expires.IsZero() && !now.Before(c.Expires)
}

func (c *Credential) may(call *call) bool {
	switch {
	case slices.Contains(c.Denied, call.operation):
		return false
	case !call.writes():
		return true
	case c.Rights == DeployByPlan:
		return call.operation == "CreateExecutionPlan" || call.operation == "ApplyExecutionPlan"
	}
	return c.Rights == FullAccess
}
