package rfsmock

import (
	"encoding/json"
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

// has is false once an instance is deleted, even if another has been created in its place.
func (set *stackSet) has(instance *stackInstance) bool {
	return set.instances[instance.place] == instance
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
		chosen := wanted.allows("region", instance.region) && wanted.allows("stack_domain_id", instance.account)
		if chosen && set.has(instance) {
			instances = append(instances, listedInstance{set, instance})
		}
	}
	return sortedPage(c, "stack_instances", instances)
}

func (s *Server) showInstance(c *call) (any, error) {
	slash := "%2F"
	switch readings := s.config.Readings; {
	case readings.PlainInstanceAddress:
		slash = "/"
	case readings.InstanceAddressEscapedTwice:
		slash = "%252F"
	}
	_, address, _ := strings.Cut(c.URL.EscapedPath(), "/stack-instances/")
	region, account, routed := strings.Cut(strings.Replace(address, "%2f", "%2F", 1), slash)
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
		if s.config.Readings.OverridesReformatted {
			overrides = variables{URIContent: "# overrides\r\n" + overrides.Body + "\n" + overrides.URIContent}
		}
		shown.Overrides = &overrides
	}
	return shown, nil
}
