package tosca

import (
	"fmt"
	"slices"
	"strings"
)

var relationships = []string{"ContainedIn", "DependsOn", "HostedOn", "PackageConsistsOf"}

// A node becomes a resource, and perhaps some companions.
type node struct {
	entry
	id string
	// element is nil if the node's type has been reported.
	element *element
	// conditional nodes may have no resource, and repeated ones may have several.
	conditional, repeated bool

	properties expression
	resource   *block
	// addresses are those of all its resources.
	addresses []string
}

func (n *node) vertex() string  { return fmt.Sprintf("the node %.80q", n.key) }
func (n *node) address() string { return providerPrefix + n.element.Resource + "." + n.id }
func (n *node) counted() bool   { return n.conditional || n.repeated }

func (c *converter) convertNodes(root *value) (blocks []*block) {
	entries := c.entries(root.get("node_templates"), "node_templates")
	if len(entries) == 0 {
		c.errorf(root.line, "a blueprint needs at least one node under node_templates")
	}
	// A node may refer to a later one, so each step is taken for all of them before the next.
	var nodes []*node
	c.nodes = map[string]*node{}
	ids := newNames("node", entries)
	for _, e := range entries {
		n := c.declareNode(e, ids.claim(e.key))
		c.nodes[e.key] = n
		if n.element != nil {
			nodes = append(nodes, n)
		}
	}
	for _, n := range nodes {
		blocks = append(blocks, c.convertNode(n)...)
	}
	for _, n := range nodes {
		n.resource.dependsOn = c.requirements(n)
	}
	return blocks
}

func (c *converter) declareNode(e entry, id string) *node {
	c.allowKeys(e.value, "key of a node", "type", "properties", "requirements", "condition", "metadata")
	c.allowKeys(e.value.get("metadata"), "key of metadata", "Designer")
	n := &node{entry: e, id: id, element: c.element(e), conditional: !e.value.get("condition").isNull()}
	if n.element == nil {
		return n
	}
	for _, p := range n.element.Properties {
		v := e.value.get("properties").get(p.Name)
		if v.isNull() {
			continue
		}
		countsSeveral := p.To == countArgument && v.text != "1"
		if p.Each || countsSeveral {
			n.repeated = true
		}
	}
	return n
}

func (c *converter) element(e entry) *element {
	declared := e.value.get("type")
	if !declared.isScalar() {
		c.errorf(e.line, "the node %q needs a type", e.key)
		return nil
	}
	name, prefixed := strings.CutPrefix(declared.text, c.prefix)
	found := elements().element(name)
	switch {
	case !prefixed:
		c.errorf(declared.line, "%q is not a known type; in this dialect, types begin with %q", declared.text, c.prefix)
	case found != nil:
		return found
	case elements().whyRefused(name) != "":
		c.errorf(declared.line, "the type %q cannot be converted: %s", declared.text, elements().whyRefused(name))
	default:
		c.errorf(declared.line, "%q is not a known type", declared.text)
	}
	return nil
}

func (c *converter) convertNode(n *node) []*block {
	s := scope{dependent: n.vertex(), readerPrefix: n.address() + "."}
	properties := n.value.get("properties")
	if properties.isNull() {
		properties = &value{line: n.line, tag: mapTag}
	}
	want := shape{kind: objectKind, name: c.prefix + n.element.Type, fields: n.element.Properties}
	if isCall(properties, want, s) {
		c.errorf(properties.line, "a function can stand for a property, but not for all of them")
	}
	n.properties = c.convert(properties, want, s)
	// A function that stands for a whole structure is a source of each of its fields.
	for _, p := range n.element.Properties {
		for _, field := range p.Fields {
			c.reads.add(field.reader(s), p.reader(s), n.line)
		}
	}

	w := resourceWriter{converter: c, node: n}
	if n.conditional {
		s.early = true
		w.when = c.condition(n.value.get("condition"), s)
	}
	return w.blocks()
}

// requirements gives the addresses for depends_on. Every kind of relationship only orders the two nodes.
func (c *converter) requirements(n *node) (addresses []string) {
	for _, item := range c.items(n.value.get("requirements"), "requirements") {
		for _, e := range c.entries(item, "a requirement") {
			c.allowKeys(e.value, "key of a requirement", "node", "relationship")
			c.checkRelationship(e.value.get("relationship"))
			name := e.value.get("node")
			if !name.isScalar() {
				c.errorf(e.line, "the requirement %q needs the name of a node", e.key)
			} else if required := c.requiredNode(name, n.vertex()); required != nil {
				addresses = append(addresses, required.addresses...)
			}
		}
	}
	slices.Sort(addresses)
	return slices.Compact(addresses)
}

func (c *converter) checkRelationship(v *value) {
	prefix := c.prefix + "Relationships."
	name := c.text(v, "relationship")
	if v.isScalar() && !slices.Contains(relationships, strings.TrimPrefix(name, prefix)) {
		c.unknown(v.line, "relationship", name, prefix+list(relationships, "or"))
	}
}

// requiredNode finds a node that another part of the blueprint waits for. It is nil after an error.
func (c *converter) requiredNode(name *value, dependent string) *node {
	n := c.nodes[name.text]
	if n == nil {
		c.errorf(name.line, "there is no node %q", name.text)
		return nil
	}
	if n.element == nil {
		return nil
	}
	c.needs.add(dependent, n.vertex(), name.line)
	return n
}
