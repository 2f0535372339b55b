package engine

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/standin"
)

// state is version 4 of Terraform's state file, without the results of checks, which every run works out anew.
// Reading it directly saves a run of terraform show.
type state struct {
	Version          int                    `json:"version"`
	TerraformVersion string                 `json:"terraform_version"`
	Serial           uint64                 `json:"serial"`
	Lineage          string                 `json:"lineage"`
	Outputs          map[string]stateOutput `json:"outputs"`
	Resources        []stateResource        `json:"resources"`
}

type stateOutput struct {
	Value     json.RawMessage `json:"value"`
	Type      json.RawMessage `json:"type"`
	Sensitive bool            `json:"sensitive,omitempty"`
}

type stateResource struct {
	Module    string              `json:"module,omitempty"`
	Mode      tfjson.ResourceMode `json:"mode"`
	Type      string              `json:"type"`
	Name      string              `json:"name"`
	Provider  string              `json:"provider"`
	Instances []*stateInstance    `json:"instances"`
}

type stateInstance struct {
	Key                 json.RawMessage            `json:"index_key,omitempty"`
	Status              string                     `json:"status,omitempty"`
	Deposed             string                     `json:"deposed,omitempty"`
	SchemaVersion       uint64                     `json:"schema_version"`
	Attributes          map[string]json.RawMessage `json:"attributes"`
	SensitivePaths      [][]statePathStep          `json:"sensitive_attributes,omitempty"`
	Private             []byte                     `json:"private,omitempty"`
	Dependencies        []string                   `json:"dependencies,omitempty"`
	CreateBeforeDestroy bool                       `json:"create_before_destroy,omitempty"`
}

type statePathStep struct {
	Type  string          `json:"type"`
	Value json.RawMessage `json:"value"`
}

// providerAddress finds the source in an address such as provider["huawei.com/provider/huaweicloud"].alias.
var providerAddress = regexp.MustCompile(`provider\["([^"]+)"\]`)

func parseState(text []byte) (*state, error) {
	var s state
	if len(text) == 0 {
		return &s, nil
	}
	var compact bytes.Buffer // values are handed on as they are written
	if err := json.Compact(&compact, text); err != nil {
		return nil, fmt.Errorf("reading the state: %w", err)
	}
	if err := json.Unmarshal(compact.Bytes(), &s); err != nil {
		return nil, fmt.Errorf("reading the state: %w", err)
	}
	return &s, nil
}

func (r stateResource) builtIn() bool {
	return strings.Contains(r.Provider, `"terraform.io/builtin/`)
}

// bridged reports whether the official provider planned the resource. Only then is its id a plain string: under an
// inferred schema every attribute is dynamic, and so is wrapped with its type.
func (r stateResource) bridged() bool {
	return !r.builtIn() && len(r.Instances) > 0 && textOf(r.Instances[0].Attributes["id"]) != ""
}

// inferred reports whether the resource is held under a schema that was inferred from the template.
func (r stateResource) inferred() bool { return !r.builtIn() && !r.bridged() }

// checkPlanner returns a [*Failure] if the state's resources were planned with the official provider and the run is
// without it, or the other way round. Neither can read what the other wrote.
func (s *state) checkPlanner(bridged bool) error {
	for _, r := range s.Resources {
		exists := r.Mode == tfjson.ManagedResourceMode && len(r.Instances) > 0
		isOfficial := strings.Contains(r.Provider, `"`+officialSource+`"`)
		if !exists || !isOfficial || r.bridged() == bridged {
			continue
		}
		how := "without"
		if r.bridged() {
			how = "with"
		}
		detail := fmt.Sprintf("The stack was deployed %s -provider. Start the mock in the same way.", how)
		return &Failure{Diagnostics: []Diagnostic{{Summary: "The mock cannot read this stack", Detail: detail}}}
	}
	return nil
}

func (s *state) types() []string {
	var types []string
	for _, resource := range s.Resources {
		types = append(types, resource.Type)
	}
	return types
}

func (r stateResource) prior(instance *stateInstance) standin.Prior {
	return standin.Prior{Type: r.Type, ID: instance.id(), Private: instance.Private}
}

func (i *stateInstance) id() string {
	return textOf(untyped(i.Attributes["id"]))
}

// providerSources returns the providers that the state needs, whether or not the template still names them.
func (s *state) providerSources() []string {
	var sources []string
	for _, resource := range s.Resources {
		if match := providerAddress.FindStringSubmatch(resource.Provider); match != nil && !resource.builtIn() {
			sources = append(sources, match[1])
		}
	}
	return sources
}

func (s *state) priors() []standin.Prior {
	var priors []standin.Prior
	for _, resource := range s.Resources {
		for _, instance := range resource.Instances {
			if resource.Mode == tfjson.ManagedResourceMode && resource.inferred() {
				priors = append(priors, resource.prior(instance))
			}
		}
	}
	return priors
}

// encodeFor fits the state to the schema of a provider that was made from its priors, and returns it as a file.
func (s *state) encodeFor(provider *standin.Provider) ([]byte, error) {
	// Data sources are read again, and what they returned under another schema would not decode.
	s.Resources = slices.DeleteFunc(s.Resources, func(r stateResource) bool {
		return r.Mode == tfjson.DataResourceMode
	})
	for _, resource := range s.Resources {
		if !resource.inferred() {
			continue
		}
		for _, instance := range resource.Instances {
			attributes, err := provider.Attributes(resource.prior(instance))
			if err != nil {
				return nil, err
			}
			clear(instance.Attributes)
			if err := json.Unmarshal(attributes, &instance.Attributes); err != nil {
				return nil, err
			}
		}
	}
	return json.Marshal(s)
}

func (s *state) outputs(describe func(name string) string) []Output {
	var outputs []Output
	for _, name := range slices.Sorted(maps.Keys(s.Outputs)) {
		output := s.Outputs[name]
		outputs = append(outputs, Output{
			Name: name, Description: describe(name), Type: output.Type, Value: output.Value,
			Sensitive: output.Sensitive,
		})
	}
	return outputs
}

func (s *state) resources() []Resource {
	var resources []Resource
	for _, r := range s.Resources {
		for _, instance := range r.Instances {
			if r.Mode == tfjson.ManagedResourceMode && instance.Deposed == "" {
				resources = append(resources, Resource{
					Address:    Address{Module: r.Module, Type: r.Type, Name: r.Name, Key: instance.Key},
					ID:         instance.id(),
					Attributes: instance.attributes(r.bridged()),
				})
			}
		}
	}
	return resources
}

func (i *stateInstance) attributes(bridged bool) []Attribute {
	var attributes []Attribute
	for _, name := range slices.Sorted(maps.Keys(i.Attributes)) {
		value := i.Attributes[name]
		if !bridged { // a bridged resource has no wrappers, and a map of its own may have the key "type"
			value = untyped(value)
		}
		if nilIfNull(value) != nil {
			sensitive := slices.ContainsFunc(i.SensitivePaths, func(path []statePathStep) bool {
				return len(path) > 0 && textOf(path[0].Value) == name
			})
			attributes = append(attributes, Attribute{Name: name, Value: value, Sensitive: sensitive})
		}
	}
	return attributes
}

// untyped takes the value of an attribute of dynamic type out of the wrapper that also holds its type.
func untyped(attribute json.RawMessage) json.RawMessage {
	var wrapper stateOutput
	if json.Unmarshal(attribute, &wrapper) != nil || wrapper.Type == nil {
		return attribute
	}
	return wrapper.Value
}
