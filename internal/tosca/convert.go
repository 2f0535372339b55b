// Package tosca converts a blueprint of AOS, the service before RFS, to a template. It is a pure function of the text.
//
// The language is code, with a file for each section. The element types are data, in elements.yaml.
package tosca

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Result is a converted blueprint.
type Result struct {
	// Template is formatted HCL for Terraform 1.5.
	Template string
	// Warnings say what to check before deploying. The template repeats them as comments.
	Warnings []string
}

// label stands for the blueprint in messages.
const label = "blueprint"

// prefixes begin the names of types and pseudo inputs in each dialect.
var prefixes = map[string]string{
	"huaweicloud_tosca_version_1_0": "HuaweiCloud.",
	"cloud_tosca_version_1_0":       "Cloud.",
}

const versionKey = "tosca_definitions_version"

type converter struct {
	prefix string

	inputs     map[string]*input
	mappings   map[string]*mapping
	conditions map[string]string // to their addresses
	nodes      map[string]*node

	variables, locals *names
	// added holds the variables that stand for pseudo inputs.
	added       []*input
	usesAccount bool

	// needs leads from nodes and conditions to those that they wait for. reads leads from a value to its sources.
	needs, reads graph
	checked      map[shapeCheck]bool

	problems, warnings []template.Problem
}

// Convert reads a blueprint in YAML or JSON. Its error has a line for each problem, and quotes no value.
func Convert(text string) (Result, error) {
	root, err := read(text)
	if err != nil {
		return Result{}, err
	}
	version := root.get(versionKey)
	if version.isNull() {
		return Result{}, errorAt(0, "has no %s, so it is not an AOS blueprint", versionKey)
	}
	prefix, known := prefixes[version.text]
	if !known {
		return Result{}, errorAt(version.line, "%s must be %s", versionKey, listKeys(prefixes, "or"))
	}

	c := &converter{prefix: prefix, checked: map[shapeCheck]bool{}}
	blocks := c.blueprint(root)
	if len(c.problems) > 0 {
		var errs []error
		for _, problem := range inReadingOrder(c.problems) {
			errs = append(errs, errors.New(problem))
		}
		return Result{}, errors.Join(errs...)
	}
	return Result{Template: format(blocks), Warnings: inReadingOrder(c.warnings)}, nil
}

func (c *converter) blueprint(root *value) []*block {
	c.allowKeys(root, "section",
		versionKey, "description", "inputs", "mappings", "conditions", "node_templates", "policies", "outputs")
	description := c.text(root.get("description"), "description")
	c.refusePolicies(root.get("policies"))

	mappings := c.entries(root.get("mappings"), "mappings")
	conditions := c.entries(root.get("conditions"), "conditions")
	c.locals = newNames("local", slices.Concat(mappings, conditions))

	inputs := c.declareInputs(root.get("inputs"))
	provider := newBlock("provider", "huaweicloud")
	provider.set("region", c.pseudoInput("Region").code)
	locals := []*block{c.convertMappings(mappings), c.convertConditions(conditions)}
	resources := c.convertNodes(root)
	outputs := c.convertOutputs(root.get("outputs"))
	c.needs.cycles(func(e edge) {
		c.errorf(e.line, "%s and %s wait for each other", e.from, e.to)
	})

	// Only now is it known which inputs feed passwords, and which pseudo inputs are used.
	blocks := []*block{terraformBlock(description), provider}
	for _, in := range slices.Concat(c.added, inputs) {
		blocks = append(blocks, c.variable(in))
	}
	blocks = append(blocks, slices.DeleteFunc(locals, (*block).isEmpty)...)
	if c.usesAccount {
		blocks = append(blocks, newBlock("data", accountType, accountName))
	}
	return slices.Concat(blocks, resources, outputs)
}

func terraformBlock(description string) *block {
	b := newBlock("terraform")
	b.comment(description)
	b.child("required_providers").set("huaweicloud", "{\nsource = \"huawei.com/provider/huaweicloud\"\n}")
	return b
}

func (c *converter) refusePolicies(section *value) {
	if section.isNull() {
		return
	}
	const reason = "cannot be converted, since Terraform has no counterpart; take it out of the blueprint"
	policies := slices.Clone(section.entries)
	for _, item := range section.items {
		if kind := item.get("type"); kind != nil {
			policies = append(policies, entry{key: kind.text, line: item.line})
		} else {
			policies = append(policies, c.entries(item, "a policy")...)
		}
	}
	for _, policy := range policies {
		c.errorf(policy.line, "the policy %q %s", policy.key, reason)
	}
	if section.isScalar() {
		c.errorf(section.line, "policies %s", reason)
	}
}

func problemAt(line int, format string, args ...any) template.Problem {
	return template.Problem{File: label, Line: line, Message: fmt.Sprintf(format, args...)}
}

func errorAt(line int, format string, args ...any) error {
	return template.Problems{problemAt(line, format, args...)}
}

// errorf records a problem, and returns an expression that causes no further ones.
func (c *converter) errorf(line int, format string, args ...any) expression {
	c.problems = append(c.problems, problemAt(line, format, args...))
	return invalid
}

// warn records a warning, and writes it above the block that it concerns.
func (c *converter) warn(b *block, line int, message string) {
	c.warnings = append(c.warnings, problemAt(line, "%s", message))
	b.comment("Warning: " + message + ".")
}

func inReadingOrder(problems []template.Problem) (lines []string) {
	slices.SortFunc(problems, func(a, b template.Problem) int {
		return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message))
	})
	for _, problem := range slices.Compact(problems) {
		lines = append(lines, problem.String())
	}
	return lines
}
