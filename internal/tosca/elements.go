package tosca

import (
	"cmp"
	_ "embed"
	"path"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"
)

//go:embed elements.yaml
var elementsYAML string

// A catalog says what becomes of each element type.
type catalog struct {
	Elements []*element
	Refused  []refusal
}

// An element is a type of node that can be converted.
//
// Some of its fields are patterns: HCL in which <PATH> stands for a property or a pseudo input, <self> for the node's
// resource, <label> for its label, <node> for its name as a string, and <each> or <each.FIELD> for an item of the list
// that is repeated over.
type element struct {
	Type     string
	Resource string
	// Inferred marks, here and below, what Huawei's documentation and samples do not show.
	Inferred   bool
	Properties []*property
	// Constants are arguments that no property gives.
	Constants  []argument
	Companions []companion
	Attributes []attribute
}

type property struct {
	Name string
	// To is the argument, or the block for Fields. Fields without it go into the enclosing block.
	To string
	// Kind is string unless it is given or there are Fields. With Fields, list makes a block of each item.
	Kind   kind
	Fields []*property
	// Required is met by any property with the same To.
	Required bool
	// Default and As are patterns, for a property that is not given and for the argument.
	Default, As string
	// Values translates the property's values, whatever their case.
	Values map[string]string
	// Each makes a resource for each item.
	Each   bool
	Secret bool
	// Reference is the attribute that get_reference stands for, if the property's name does not tell.
	Reference string
	// Retired are values that are passed on with a warning.
	Retired []string
	// Refused says why a known property is an error. Warning is given whenever the property is.
	// Remark is for the guide.
	Refused, Warning, Remark string
	Inferred                 bool
}

// A companion is a further block for each item of a property.
type companion struct {
	Block, Type, Each string
	Arguments         []argument
}

type argument struct{ To, As string }

type attribute struct {
	Name, To string
	// List marks an attribute that is a list even for one resource, and Shared one that is the same for all.
	List, Shared bool
	Inferred     bool
}

type refusal struct {
	// Types may end in *.
	Types  []string
	Reason string
}

const (
	providerPrefix = "huaweicloud_"
	countArgument  = "count"
	idAttribute    = "refID"
	nameAttribute  = "refName"
)

var elements = sync.OnceValue(func() (all catalog) {
	decoder := yaml.NewDecoder(strings.NewReader(elementsYAML))
	decoder.KnownFields(true)
	if err := decoder.Decode(&all); err != nil {
		panic(err) // No test would pass.
	}
	return all
})

func (all catalog) element(name string) *element {
	if i := slices.IndexFunc(all.Elements, func(e *element) bool { return e.Type == name }); i >= 0 {
		return all.Elements[i]
	}
	return nil
}

// whyRefused is empty for a type that is not known at all.
func (all catalog) whyRefused(name string) string {
	for _, r := range all.Refused {
		for _, pattern := range r.Types {
			if matches, _ := path.Match(pattern, name); matches {
				return r.Reason
			}
		}
	}
	return ""
}

func (e *element) attribute(name string) *attribute {
	if i := slices.IndexFunc(e.Attributes, func(a attribute) bool { return a.Name == name }); i >= 0 {
		return &e.Attributes[i]
	}
	return nil
}

func find(properties []*property, name string) *property {
	if i := slices.IndexFunc(properties, func(p *property) bool { return p.Name == name }); i >= 0 {
		return properties[i]
	}
	return nil
}

func propertyNames(properties []*property) (names []string) {
	for _, p := range properties {
		names = append(names, p.Name)
	}
	return names
}

func (p *property) holdsSecret() bool {
	return p.Secret || slices.ContainsFunc(p.Fields, (*property).holdsSecret)
}

// alternatives are the property and those of its siblings that give the same argument.
func (p *property) alternatives(siblings []*property) (same []*property) {
	for _, sibling := range siblings {
		if sibling == p || p.To != "" && sibling.To == p.To {
			same = append(same, sibling)
		}
	}
	return same
}

func (p *property) shape() shape {
	structure := shape{kind: objectKind, name: p.Name, fields: p.Fields}
	switch {
	case p.Kind == listKind:
		return shape{kind: listKind, name: p.Name, item: &structure, omitsNulls: true}
	case p.Fields != nil:
		return structure
	case p.Kind == anyKind:
		return shape{kind: stringKind, name: p.Name}
	}
	return shape{kind: p.Kind, name: p.Name}
}

// reader names the property in the graph of reads, in the way that an attribute of the same name is read.
func (p *property) reader(s scope) string { return s.readerPrefix + cmp.Or(p.To, p.Name) }

// scope is that of the property's value, given that of the structure around it.
func (p *property) scope(s scope) scope {
	s.reader = p.reader(s)
	s.secret = p.Secret
	s.early = s.early || p.To == countArgument
	s.reference = p.Reference
	if s.reference == "" && strings.HasSuffix(strings.ToLower(p.Name), "name") {
		s.reference = nameAttribute
	}
	return s
}
