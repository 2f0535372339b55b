package rfsmock

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"slices"
	"time"
)

// The account that every server starts with.
const (
	Region     = "cn-north-4"
	DomainID   = "0a1b2c3d4e5f60718293a4b5c6d7e8f9"
	DomainName = "mock-account"
	AccessKey  = "MOCKACCESSKEY"
	SecretKey  = "mock-secret-key"
)

// regions are those in which every account has a project.
var regions = []string{
	"ae-ad-1", "af-north-1", "af-south-1", "ap-southeast-1", "ap-southeast-2", "ap-southeast-3", "ap-southeast-4",
	"ap-southeast-5", "cn-east-2", "cn-east-3", "cn-east-4", "cn-east-5", "cn-north-1", "cn-north-4", "cn-north-9",
	"cn-south-1", "cn-southwest-2", "eu-west-0", "eu-west-101", "la-north-2", "la-south-2", "me-east-1",
	"na-mexico-1", "sa-brazil-1", "tr-west-1",
}

type account struct {
	id, name         string
	requests, writes window
	halfMinute       window // see Readings.FewRequestsAllowed
	agencies         []Agency
}

// project is an account's share of one region, and holds all that RFS keeps for it.
type project struct {
	id      string
	region  string
	account *account

	stacks        []*stack // newest first
	deletedStacks []*stack // see Readings.LateRemoval

	libraries libraries

	stackSets []*stackSet // oldest first
}

// ProjectID is the id of an account's project in a region.
func ProjectID(domainID, region string) string {
	sum := sha256.Sum256([]byte(domainID + "/" + region))
	return hex.EncodeToString(sum[:16])
}

// AddAccount adds an account with a project in every region, unless it exists.
func (s *Server) AddAccount(domainID, name string) {
	s.locked(func() { s.addAccount(domainID, name) })
}

func (s *Server) addAccount(domainID, name string) *account {
	if s.accounts[domainID] == nil {
		s.accounts[domainID] = &account{id: domainID, name: name}
		for _, region := range regions {
			id := ProjectID(domainID, region)
			s.projects[id] = &project{id: id, region: region, account: s.accounts[domainID]}
		}
	}
	return s.accounts[domainID]
}

// project returns nil for an unknown account or region.
func (s *Server) project(domainID, region string) *project {
	return s.projects[ProjectID(domainID, region)]
}

// countInAccount adds up what the projects of an account hold, since quotas span regions.
func (s *Server) countInAccount(owner *account, held func(*project) int) (total int) {
	for _, region := range regions {
		total += held(s.project(owner.id, region))
	}
	return total
}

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
	s.addAccount(credential.DomainID, "account-"+credential.DomainID)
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

func (c *call) writes() bool {
	return c.Method != http.MethodGet && c.Method != http.MethodHead && c.operation != "ParseTemplateVariables"
}
