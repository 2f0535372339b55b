package tosca

import (
	"maps"
	"slices"
	"strings"
)

// The YAML tags that tell values apart.
const (
	nullTag   = "!!null"
	boolTag   = "!!bool"
	intTag    = "!!int"
	floatTag  = "!!float"
	stringTag = "!!str"
	listTag   = "!!seq"
	mapTag    = "!!map"
)

// A value is a part of the blueprint, with its aliases resolved. A nil value is null.
type value struct {
	line int
	tag  string
	// text is a scalar as it was written, so that the version 4.0 does not become 4.
	text    string
	items   []*value
	entries []entry
}

type entry struct {
	key   string
	line  int
	value *value
}

func (v *value) isNull() bool   { return v == nil || v.tag == nullTag }
func (v *value) isList() bool   { return v != nil && v.tag == listTag }
func (v *value) isMap() bool    { return v != nil && v.tag == mapTag }
func (v *value) isScalar() bool { return !v.isNull() && !v.isList() && !v.isMap() }

func (v *value) get(key string) *value {
	if v == nil {
		return nil
	}
	for _, e := range v.entries {
		if e.key == key {
			return e.value
		}
	}
	return nil
}

// sole takes the item out of a list of one, since a function of one argument may be written either way.
func (v *value) sole() *value {
	if len(v.items) == 1 {
		return v.items[0]
	}
	return v
}

// entries reads a map, which may be left out, and reports keys that it repeats.
func (c *converter) entries(v *value, what string) (entries []entry) {
	if v.isNull() {
		return nil
	}
	if !v.isMap() {
		c.errorf(v.line, "%s must be a map", what)
	}
	lines := map[string]int{}
	for _, e := range v.entries {
		if first, repeated := lines[e.key]; repeated {
			c.errorf(e.line, "%q is already given in line %d", e.key, first)
			continue
		}
		lines[e.key] = e.line
		entries = append(entries, e)
	}
	return entries
}

// items reads a list, which may be left out.
func (c *converter) items(v *value, what string) []*value {
	if v.isNull() {
		return nil
	}
	if !v.isList() {
		c.errorf(v.line, "%s must be a list", what)
	}
	return v.items
}

// text reads a scalar, which may be left out.
func (c *converter) text(v *value, what string) string {
	if v.isNull() {
		return ""
	}
	if !v.isScalar() {
		c.errorf(v.line, "%s must be text", what)
	}
	return v.text
}

// allowKeys reports the other keys of a map. The noun says what its keys are.
func (c *converter) allowKeys(v *value, noun string, known ...string) {
	for _, e := range c.entries(v, "this") {
		if !slices.Contains(known, e.key) {
			c.unknown(e.line, noun, e.key, list(known, "or"))
		}
	}
}

func (c *converter) unknown(line int, noun, name, expected string) expression {
	return c.errorf(line, "%q is not a known %s; expected %s", name, noun, expected)
}

// list writes "a, b or c".
func list(words []string, conjunction string) string {
	last := len(words) - 1
	if last < 1 {
		return strings.Join(words, "")
	}
	return strings.Join(words[:last], ", ") + " " + conjunction + " " + words[last]
}

func listKeys[V any](table map[string]V, conjunction string) string {
	return list(slices.Sorted(maps.Keys(table)), conjunction)
}
