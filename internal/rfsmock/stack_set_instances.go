package rfsmock

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"
)

type stackInstance struct {
	place
	units            []string // that held its account when it was created
	status, message  string
	operationID      string
	overrides        variables
	stack            *stack // nil until an operation has made it
	created, updated time.Time

	deployed    content // by the last operation that succeeded
	deployments int
}

// StackInstance is what a test can see of an instance, which is more than a client can.
type StackInstance struct {
	Status  string
	StackID string
	// Template and Vars are what was last deployed with success. Vars holds the text of each value.
	Template string
	Vars     map[string]string
	// Overridden names the variables that the instance overrides.
	Overridden []string
	// Deployments counts the operations that have tried to deploy the instance.
	Deployments int
}

// StackInstances returns the instances of a set of the first account, by "region/domain id".
func (s *Server) StackInstances(setName string) map[string]StackInstance {
	s.mu.Lock()
	defer s.mu.Unlock()
	instances := map[string]StackInstance{}
	for at, instance := range cmp.Or(s.project(DomainID, Region).stackSet(setName), &stackSet{}).instances {
		seen := StackInstance{Status: instance.status, Overridden: instance.overrides.names, Deployments: instance.deployments}
		if instance.stack != nil {
			seen.StackID = instance.stack.id
		}
		if deployed := instance.deployed; deployed.template != nil {
			seen.Template, seen.Vars = string(deployed.template.data), valueTexts(deployed.vars.Body+"\n"+deployed.vars.URIContent)
		}
		instances[at.String()] = seen
	}
	return instances
}

// FailInstance makes every operation on a place fail with this cause, in every set, as it does
// when an agency is missing there. An empty cause ends that.
func (s *Server) FailInstance(region, domainID, cause string) {
	s.locked(func() { s.instanceFailures = withEntry(s.instanceFailures, place{region, domainID}, cause) })
}

// valueTexts splits a tfvars text that has been checked.
func valueTexts(tfvars string) map[string]string {
	assignments, _ := parseTfvars(tfvars)
	texts := map[string]string{}
	for name, assignment := range assignments {
		texts[name] = string(assignment.Expr.Range().SliceBytes([]byte(tfvars)))
	}
	return texts
}

// overriddenBy returns the variables that an instance with these overrides deploys.
func (v variables) overriddenBy(overrides variables) variables {
	if len(overrides.names) == 0 {
		return v
	}
	replacements := valueTexts(overrides.Body + "\n" + overrides.URIContent)
	merge := func(tfvars string) string {
		var merged strings.Builder
		texts := valueTexts(tfvars)
		for _, name := range slices.Sorted(maps.Keys(texts)) {
			merged.WriteString(name + " = " + cmp.Or(replacements[name], texts[name]) + "\n")
		}
		return merged.String()
	}
	return variables{Body: merge(v.Body), URIContent: merge(v.URIContent), names: v.names}
}

type varOverrides struct {
	VarsBody  string   `json:"vars_body,omitempty"`
	VarsURI   string   `json:"vars_uri,omitempty"`
	Inherited []string `json:"use_stack_set_vars,omitempty"`
}

// loadOverrides returns nil for a request that leaves the overrides as they are.
func (s *Server) loadOverrides(c *call, set *stackSet, sent *varOverrides) (*variables, error) {
	if sent == nil {
		return nil, nil
	}
	overrides, err := s.loadVars(c.project, varsSource{VarsBody: sent.VarsBody, VarsURI: sent.VarsURI})
	if err != nil {
		return nil, err
	}
	named := slices.Sorted(slices.Values(slices.Concat(overrides.names, sent.Inherited)))
	if len(named) == 0 || !slices.Equal(named, set.content.vars.names) {
		return nil, invalid.with("var_overrides must name each variable of the stack set once: it names %v, and the set has %v", named, set.content.vars.names)
	}
	if merged := set.content.vars.overriddenBy(overrides); s.bodyTooLong(merged.Body) || len(merged.URIContent) > maxFileBytes {
		return nil, varsBodyTooLong.with("The variables are too long once they are overridden")
	}
	return &overrides, nil
}

type instanceSummary struct {
	setName
	Region      string `json:"region"`
	Account     string `json:"stack_domain_id"`
	Status      string `json:"status"`
	Message     string `json:"status_message,omitempty"`
	StackID     string `json:"stack_id,omitempty"`
	StackName   string `json:"stack_name,omitempty"`
	OperationID string `json:"latest_stack_set_operation_id"`
	lifetime
}

func (i *stackInstance) summary(set *stackSet) instanceSummary {
	summary := instanceSummary{
		setName: setName{set.id, set.name}, Region: i.region, Account: i.account,
		Status: i.status, Message: i.message, OperationID: i.operationID, lifetime: lifetimeOf(i.created, i.updated),
	}
	if i.stack != nil {
		summary.StackID, summary.StackName = i.stack.id, i.stack.name
	}
	return summary
}

// listedInstance puts off making a summary until it is known to be on the page.
type listedInstance struct {
	set      *stackSet
	instance *stackInstance
}

func (l listedInstance) MarshalJSON() ([]byte, error) { return json.Marshal(l.instance.summary(l.set)) }

func (s *Server) listInstances(c *call) (any, error) {
	set, _, err := s.findSet(c, queryAddress(c))
	if err != nil {
		return nil, err
	}
	wanted, err := parseFilter(c, "region", "stack_domain_id")
	if err != nil {
		return nil, err
	}
	var instances []listedInstance
	for _, instance := range set.order {
		if set.instances[instance.place] == instance && wanted.allows("region", instance.region) && wanted.allows("stack_domain_id", instance.account) {
			instances = append(instances, listedInstance{set, instance})
		}
	}
	if instances, err = byCreation(c, instances); err != nil {
		return nil, err
	}
	return page(c, "stack_instances", instances)
}

func (s *Server) showInstance(c *call) (any, error) {
	slash := "%2F" // as it is after the gateway has decoded the path once
	if s.config.Readings.PlainInstanceAddress {
		slash = "/"
	}
	region, account, routed := strings.Cut(c.PathValue("address"), slash)
	if !routed {
		return nil, errNoSuchRoute
	}
	set, _, err := s.findSet(c, queryAddress(c))
	if err != nil {
		return nil, err
	}
	instance := set.instances[place{region, account}]
	if instance == nil {
		return nil, notFound.with("The stack instance %s/%s does not exist", region, account)
	}
	shown := struct {
		instanceSummary
		Overrides *variables `json:"var_overrides,omitempty"`
	}{instanceSummary: instance.summary(set)}
	if overrides := instance.overrides; len(overrides.names) > 0 {
		shown.Overrides = &overrides
		if s.config.Readings.OverridesReformatted {
			overrides = variables{URIContent: "# overrides\r\n" + overrides.Body + "\n" + overrides.URIContent}
		}
	}
	return shown, nil
}

// SettleStackSets waits until every operation on a stack set of the first account has ended, or the server is closed.
func (s *Server) SettleStackSets() {
	var operations []*setOperation
	s.locked(func() {
		for _, set := range s.project(DomainID, Region).stackSets {
			operations = append(operations, set.operations...)
		}
	})
	for _, op := range operations {
		s.await(op.done)
	}
}
