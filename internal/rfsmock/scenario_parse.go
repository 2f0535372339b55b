package rfsmock

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// scenarioSyntax is the top level of a scenario file. A field that ends in At is the place of the one before it.
type scenarioSyntax struct {
	Rights   *string   `hcl:"rights"`
	RightsAt hcl.Range `hcl:"rights,attr_value_range"`
	Denied   []string  `hcl:"denied,optional"`
	DeniedAt hcl.Range `hcl:"denied,attr_value_range"`

	Readings *readingsBlock `hcl:"readings,block"`
	Buckets  []bucketBlock  `hcl:"bucket,block"`
	Units    []unitBlock    `hcl:"unit,block"`
	Accounts []accountBlock `hcl:"account,block"`
	Fails    []failBlock    `hcl:"fail,block"`
	Hangs    []hangBlock    `hcl:"hang,block"`
	Drifts   []driftBlock   `hcl:"drift,block"`
}

// scenarioParser makes a scenario from its syntax, and gathers all that is wrong with it.
type scenarioParser struct {
	scenario
	unitIDs, accountIDs map[string]string // by name
	declared            map[string]hcl.Range
	problems            hcl.Diagnostics
}

// parseScenario lays the file's readings over the given ones. Its error has a line for each problem, with its place.
func parseScenario(path, text string, readings Readings) (scenario, error) {
	file, problems := hclsyntax.ParseConfig([]byte(text), path, hcl.InitialPos)
	if problems.HasErrors() {
		return scenario{}, problems.Errs()[0] // the rest follow from the first
	}
	var syntax scenarioSyntax
	if problems := gohcl.DecodeBody(file.Body, nil, &syntax); problems.HasErrors() {
		return scenario{}, errors.Join(problems.Errs()...)
	}
	p := &scenarioParser{
		scenario:   scenario{readings: readings, denied: syntax.Denied},
		unitIDs:    map[string]string{},
		accountIDs: map[string]string{DomainName: DomainID},
		declared:   map[string]hcl.Range{},
	}
	p.rights = p.parseRights(syntax.Rights, syntax.RightsAt)
	p.checkDenied(syntax.Denied, syntax.DeniedAt)
	p.parseReadings(syntax.Readings)
	p.parseUnits(syntax.Units)
	p.parseAccounts(syntax.Accounts)
	p.parseBuckets(syntax.Buckets)
	p.parseFails(syntax.Fails)
	p.parseHangs(syntax.Hangs)
	p.parseDrifts(syntax.Drifts)
	return p.scenario, errors.Join(p.problems.Errs()...)
}

func (p *scenarioParser) refuse(at hcl.Range, summary, format string, args ...any) {
	p.problems = append(p.problems, &hcl.Diagnostic{
		Severity: hcl.DiagError, Subject: &at, Summary: summary, Detail: fmt.Sprintf(format, args...),
	})
}

func (p *scenarioParser) checkOneOf(at hcl.Range, noun string, known []string, values ...string) {
	for _, value := range values {
		if !slices.Contains(known, value) {
			p.refuse(at, "Unknown "+noun, "%q is none of these: %s.", value, strings.Join(known, ", "))
		}
	}
}

func (p *scenarioParser) checkUnique(at hcl.Range, noun, value string) {
	if first, twice := p.declared[noun+" "+value]; twice {
		p.refuse(at, "Duplicate "+noun, "%q is also on line %d.", value, first.Start.Line)
	}
	p.declared[noun+" "+value] = at
}

// lookUp returns the id of what a name refers to, or "" for the empty name.
func (p *scenarioParser) lookUp(at hcl.Range, noun string, ids map[string]string, name string) string {
	id, declared := ids[name]
	if !declared && name != "" {
		p.refuse(at, "Unknown "+noun, "No %s block is named %q.", noun, name)
	}
	return id
}

var rightsByName = map[string]Rights{"full": FullAccess, "read_only": ReadOnly, "deploy_by_plan": DeployByPlan}

func (p *scenarioParser) parseRights(name *string, at hcl.Range) Rights {
	if name == nil {
		return FullAccess
	}
	p.checkOneOf(at, "rights", slices.Sorted(maps.Keys(rightsByName)), *name)
	return rightsByName[*name]
}

func (p *scenarioParser) checkDenied(denied []string, at hcl.Range) {
	deniable := slices.Concat(
		stackOperations, planOperations, analysisOperations, stackSetOperations,
		libraryOperations, organizationOperations,
	)
	var names []string
	for _, op := range deniable {
		names = append(names, op.name)
	}
	p.checkOneOf(at, "operation", slices.Sorted(slices.Values(names)), denied...)
}
