package rfsmock

import (
	"crypto/sha256"
	"encoding/hex"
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

// ensureAccount returns an account, which it adds under a made-up name if it is new.
func (s *Server) ensureAccount(domainID string) *account {
	return s.addAccount(domainID, "account-"+domainID)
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
