package tosca

// convertOutputs comes after all that can make an input sensitive.
func (c *converter) convertOutputs(section *value) (blocks []*block) {
	entries := c.entries(section, "outputs")
	ids := newNames("output", entries)
	sensitive := map[string]bool{}
	for _, in := range c.inputs {
		sensitive[in.expression().code] = in.secret
	}
	for _, e := range entries {
		c.allowKeys(e.value, "key of an output", "value", "description")
		v := e.value.get("value")
		if v == nil {
			c.errorf(e.line, "the output %q has no value", e.key)
			continue
		}
		id := ids.claim(e.key)
		b := newBlock("output", id)
		noteRenaming(b, e.key, id)
		if description := c.text(e.value.get("description"), "description"); description != "" {
			b.set("description", quote(description))
		}
		reader := "output." + id
		b.set("value", c.convert(v, shape{name: "the value"}, scope{reader: reader}).code)
		if c.reads.reaches(reader, sensitive) {
			b.set("sensitive", "true")
		}
		blocks = append(blocks, b)
	}
	return blocks
}
