package tosca

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

const (
	// maxExpandedBytes bounds a blueprint with its aliases written out. Its text is bounded by template.MaxBytes.
	maxExpandedBytes = 2 * template.MaxBytes
	// maxDepth also ends an alias that contains itself.
	maxDepth = 50
)

var standardTags = []string{nullTag, boolTag, intTag, floatTag, stringTag, listTag, mapTag, "!!timestamp", "!!merge"}

func read(raw string) (*value, error) {
	text, err := template.CleanText(label, []byte(raw))
	if err != nil {
		return nil, err
	}
	// The YAML library refuses some JSON, such as the escapes of an emoji.
	parse := parseYAML
	if json.Valid([]byte(text)) {
		parse = parseJSON
	}
	root, err := parse(text)
	if err != nil {
		return nil, err
	}
	return new(expander).expand(root, 0)
}

func parseYAML(text string) (*yaml.Node, error) {
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
		var document yaml.Node
		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			break
		}
		// The library quotes the name, which may be a password.
		if err != nil && strings.HasPrefix(err.Error(), "yaml: unknown anchor") {
			return nil, errorAt(0, "has a YAML alias without an anchor; quote a value that begins with *")
		}
		if err != nil {
			return nil, errorAt(0, "is neither YAML nor JSON: %s", strings.TrimPrefix(err.Error(), "yaml: "))
		}
		if root := document.Content[0]; root.ShortTag() != nullTag {
			documents = append(documents, root)
		}
	}
	switch len(documents) {
	case 0:
		return nil, errorAt(0, "is empty")
	case 1:
		return documents[0], nil
	}
	return nil, errorAt(documents[1].Line, "a second YAML document begins here; convert one blueprint at a time")
}

// parseJSON gives valid JSON the form of parsed YAML.
func parseJSON(text string) (*yaml.Node, error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	open := []*yaml.Node{{}}
	isComplete := func() bool { return len(open) == 1 && len(open[0].Content) > 0 }
	line := 1
	for !isComplete() {
		offset := decoder.InputOffset()
		token, err := decoder.Token()
		if err != nil {
			return nil, errorAt(line, "%s", err)
		}
		if token == json.Delim('}') || token == json.Delim(']') {
			open = open[:len(open)-1]
		}
		line += strings.Count(text[offset:decoder.InputOffset()], "\n")
		if n := jsonNode(token); n != nil {
			n.Line = line
			parent := open[len(open)-1]
			parent.Content = append(parent.Content, n)
			if n.Kind != yaml.ScalarNode {
				open = append(open, n)
			}
		}
	}
	return open[0].Content[0], nil
}

// jsonNode is nil for a closing bracket.
func jsonNode(token json.Token) *yaml.Node {
	scalar := func(tag, text string) *yaml.Node { return &yaml.Node{Kind: yaml.ScalarNode, Tag: tag, Value: text} }
	switch token {
	case json.Delim('{'):
		return &yaml.Node{Kind: yaml.MappingNode}
	case json.Delim('['):
		return &yaml.Node{Kind: yaml.SequenceNode}
	case true:
		return scalar(boolTag, "true")
	case false:
		return scalar(boolTag, "false")
	case nil:
		return scalar(nullTag, "")
	}
	switch token := token.(type) {
	case string:
		return scalar(stringTag, token)
	case json.Number:
		return scalar(floatTag, token.String())
	}
	return nil
}

// An expander writes out aliases and merge keys, within the limits.
type expander struct{ bytes int }

func (x *expander) expand(n *yaml.Node, depth int) (*value, error) {
	if n.Kind == yaml.AliasNode {
		n = n.Alias
	}
	x.bytes += 1 + len(n.Value)
	switch {
	case x.bytes > maxExpandedBytes:
		return nil, errorAt(0, "is larger than the limit of 2 MB once its aliases are written out")
	case depth > maxDepth:
		return nil, errorAt(n.Line, "is nested deeper than the limit of %d levels", maxDepth)
	case !slices.Contains(standardTags, n.ShortTag()):
		return nil, errorAt(n.Line, "a YAML tag has no meaning in a blueprint; quote a value that begins with !")
	}
	children := make([]*value, len(n.Content))
	for i, child := range n.Content {
		var err error
		if children[i], err = x.expand(child, depth+1); err != nil {
			return nil, err
		}
	}
	switch {
	case n.Kind == yaml.SequenceNode:
		return &value{line: n.Line, tag: listTag, items: children}, nil
	case n.Kind == yaml.MappingNode:
		entries, err := pairUp(children)
		return &value{line: n.Line, tag: mapTag, entries: entries}, err
	case n.ShortTag() == listTag || n.ShortTag() == mapTag:
		return nil, errorAt(n.Line, "the YAML tag %s does not suit its value", n.ShortTag())
	}
	return &value{line: n.Line, tag: n.ShortTag(), text: n.Value}, nil
}

// pairUp makes entries of alternating keys and values. A map's own keys win over those that << merges in.
func pairUp(children []*value) (entries []entry, err error) {
	var merged []*value
	taken := map[string]bool{}
	for pair := range slices.Chunk(children, 2) {
		key, v := pair[0], pair[1]
		switch {
		case key.isList() || key.isMap():
			return nil, errorAt(key.line, "a key must be text")
		case key.tag == "!!merge" && v.isList():
			merged = append(merged, v.items...)
		case key.tag == "!!merge":
			merged = append(merged, v)
		default:
			taken[key.text] = true
			entries = append(entries, entry{key.text, key.line, v})
		}
	}
	for _, source := range merged {
		if !source.isMap() {
			return nil, errorAt(source.line, "<< merges only maps")
		}
		for _, e := range source.entries {
			if !taken[e.key] {
				taken[e.key] = true
				entries = append(entries, e)
			}
		}
	}
	return entries, nil
}
