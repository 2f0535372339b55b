package rfsmock

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/hashicorp/hcl/v2"
)

type unitBlock struct {
	Name     string    `hcl:"name,label"`
	NameAt   hcl.Range `hcl:"name,label_range"`
	ID       string    `hcl:"id"`
	IDAt     hcl.Range `hcl:"id,attr_value_range"`
	Parent   string    `hcl:"parent,optional"`
	ParentAt hcl.Range `hcl:"parent,attr_value_range"`
}

var unitIDPattern = regexp.MustCompile(`^ou-[0-9a-z]{32}$`)

func (p *scenarioParser) parseUnits(blocks []unitBlock) {
	for _, block := range blocks {
		p.checkUnique(block.NameAt, "unit", block.Name)
		p.checkUnique(block.IDAt, "id", block.ID)
		if !unitIDPattern.MatchString(block.ID) {
			p.refuse(block.IDAt, "Invalid id", `The id of a unit is "ou-" and 32 digits or lowercase letters.`)
		}
		// A parent comes first, so that units cannot form a cycle.
		parent, declared := p.unitIDs[block.Parent]
		if !declared && block.Parent != "" {
			p.refuse(block.ParentAt, "Unknown unit", "No unit block above this one is named %q.", block.Parent)
		}
		p.unitIDs[block.Name] = block.ID
		p.organization.units = withEntry(p.organization.units, block.ID, cmp.Or(parent, RootID))
	}
}

type accountBlock struct {
	Name     string    `hcl:"name,label"`
	NameAt   hcl.Range `hcl:"name,label_range"`
	ID       string    `hcl:"id"`
	IDAt     hcl.Range `hcl:"id,attr_value_range"`
	Unit     string    `hcl:"unit,optional"`
	UnitAt   hcl.Range `hcl:"unit,attr_value_range"`
	Agencies *[]string `hcl:"agencies"`
	Rights   *string   `hcl:"rights"`
	RightsAt hcl.Range `hcl:"rights,attr_value_range"`

	Delegated bool           `hcl:"delegated_administrator,optional"`
	Failures  []failureBlock `hcl:"fail,block"`
}

// failureBlock makes stack sets fail in an account.
type failureBlock struct {
	Message   string    `hcl:"message,optional"`
	Regions   *[]string `hcl:"regions"`
	RegionsAt hcl.Range `hcl:"regions,attr_value_range"`
}

// memberAgency is the one that Organizations makes in each account that it creates.
const memberAgency = "OrganizationAccountAccessAgency"

func (p *scenarioParser) parseAccounts(blocks []accountBlock) {
	for _, block := range blocks {
		p.checkUnique(block.NameAt, "account", block.Name)
		p.checkUnique(block.IDAt, "id", block.ID)
		if !domainIDPattern.MatchString(block.ID) {
			p.refuse(block.IDAt, "Invalid id", "The id of an account is 32 digits or letters from a to f.")
		}
		if block.ID == DomainID || block.Name == DomainName {
			p.refuse(block.NameAt, "Not a member account", "The management account needs no block.")
		}
		p.accountIDs[block.Name] = block.ID

		unit := p.lookUp(block.UnitAt, "unit", p.unitIDs, block.Unit)
		p.organization.members = withEntry(p.organization.members, block.ID, cmp.Or(unit, RootID))
		if block.Delegated {
			p.organization.delegated = append(p.organization.delegated, block.ID)
		}
		member, rights := account{id: block.ID, name: block.Name}, p.parseRights(block.Rights, block.RightsAt)
		for _, name := range *cmp.Or(block.Agencies, &[]string{memberAgency}) {
			agency := Agency{Name: name, DomainID: block.ID, TrustedDomainID: DomainID, Rights: rights}
			member.agencies = append(member.agencies, agency)
		}
		p.accounts = append(p.accounts, member)
		for _, failure := range block.Failures {
			p.parseFailure(block.ID, failure)
		}
	}
}

func (p *scenarioParser) parseFailure(domainID string, block failureBlock) {
	for _, region := range *cmp.Or(block.Regions, &regions) {
		p.checkOneOf(block.RegionsAt, "region", regions, region)
		p.instanceFailures = withEntry(p.instanceFailures, place{region, domainID}, cmp.Or(block.Message, defaultCause))
	}
}

type bucketBlock struct {
	Name      string    `hcl:"name,label"`
	NameAt    hcl.Range `hcl:"name,label_range"`
	Region    string    `hcl:"region"`
	RegionAt  hcl.Range `hcl:"region,attr_value_range"`
	Account   string    `hcl:"account,optional"`
	AccountAt hcl.Range `hcl:"account,attr_value_range"`
}

var bucketNamePattern = regexp.MustCompile(`^[a-z0-9][a-z0-9.-]{1,61}[a-z0-9]$`)

func (p *scenarioParser) parseBuckets(blocks []bucketBlock) {
	for _, block := range blocks {
		p.checkUnique(block.NameAt, "bucket", block.Name)
		p.checkOneOf(block.RegionAt, "region", regions, block.Region)
		if !bucketNamePattern.MatchString(block.Name) {
			p.refuse(block.NameAt, "Invalid name", "Give 3 to 63 digits, lowercase letters, hyphens and dots.")
		}
		if block.Name == contentBucket || slices.Contains(apiVersions, block.Name) {
			p.refuse(block.NameAt, "Invalid name", "The mock needs the name %q for itself.", block.Name)
		}
		owner := p.lookUp(block.AccountAt, "account", p.accountIDs, block.Account)
		p.buckets = withEntry(p.buckets, block.Name, bucket{owner: owner, region: block.Region})
	}
}
