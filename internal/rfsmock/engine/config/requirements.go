package config

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	tfaddr "github.com/hashicorp/terraform-registry-address"
)

// A Requirement is a provider that a template declares or implies, with the version constraints of all its modules.
type Requirement struct {
	Source   tfaddr.Provider
	Versions []string
}

// RequiredProviders returns what terraform init would install, by source.
func (c *Config) RequiredProviders() []Requirement {
	bySource := map[string]Requirement{}
	for _, module := range c.Modules {
		for _, name := range module.providerNames() {
			source, ok := module.providerSource(name)
			if !ok {
				continue
			}
			versions := slices.Concat(bySource[source.String()].Versions, module.providerVersions(name))
			slices.Sort(versions)
			bySource[source.String()] = Requirement{Source: source, Versions: slices.Compact(versions)}
		}
	}
	var required []Requirement
	for _, source := range slices.Sorted(maps.Keys(bySource)) {
		required = append(required, bySource[source])
	}
	return required
}

// providerSource is not ok for the provider that is built in, nor for a bad address, which Terraform reports.
func (m *Module) providerSource(name string) (source tfaddr.Provider, ok bool) {
	implied := "hashicorp/" + name
	if name == "terraform" {
		implied = "terraform.io/builtin/terraform"
	}
	declared := m.content.text("terraform", "required_providers", name, "source")
	source, err := tfaddr.ParseProviderSource(cmp.Or(declared, implied))
	if err == nil && !source.HasKnownNamespace() {
		source.Namespace = "hashicorp"
	}
	return source, err == nil && !source.IsBuiltIn()
}

// providerVersions returns a provider's constraints, in today's spelling and the two older ones.
func (m *Module) providerVersions(name string) []string {
	constraints := []string{
		m.content.text("terraform", "required_providers", name, "version"),
		m.content.text("terraform", "required_providers", name),
		m.content.text("provider", name, "version"),
	}
	return slices.DeleteFunc(constraints, func(constraint string) bool { return constraint == "" })
}

// providerNames returns the local names of the module's providers.
func (m *Module) providerNames() []string {
	var names []string
	declared := m.content.find("terraform", "required_providers", "*")
	for _, named := range slices.Concat(declared, m.content.find("provider", "*")) {
		names = append(names, named.name)
	}
	for _, resourceType := range slices.Concat(m.content.find("resource", "*"), m.dataSourceTypes()) {
		for _, resource := range resourceType.members() {
			if !isComment(resource.name) {
				names = append(names, providerName(resourceType.name, resource))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// providerName returns the provider that a resource chooses, or else the one that its type implies.
func providerName(resourceType string, resource item) string {
	for _, chosen := range resource.find("provider") {
		for _, reference := range chosen.references() {
			if steps, diags := hcl.AbsTraversalForExpr(reference); !diags.HasErrors() {
				return steps.RootName()
			}
		}
	}
	implied, _, _ := strings.Cut(resourceType, "_")
	return implied
}

// A Constraint is a required_version.
type Constraint struct {
	Text string
	At   hcl.Range
}

// RequiredVersions returns the module's constraints on the version of Terraform.
func (m *Module) RequiredVersions() []Constraint {
	var constraints []Constraint
	for _, found := range m.content.find("terraform", "required_version") {
		if isOverride(found.at.Filename) {
			constraints = nil
		}
		constraints = append(constraints, Constraint{Text: found.text(), At: found.at})
	}
	return constraints
}
