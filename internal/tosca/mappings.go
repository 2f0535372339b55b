package tosca

// A mapping is a table of constants, with two levels of keys.
type mapping struct {
	address string
	rows    map[string]map[string]*value
	// columns holds the values by their second key, and all holds every one.
	columns map[string][]*value
	all     []*value

	hasNull, hasYesOrNo bool
}

func (c *converter) convertMappings(entries []entry) *block {
	c.mappings = map[string]*mapping{}
	locals := newBlock("locals")
	for _, e := range entries {
		id := c.locals.claim(e.key)
		m := &mapping{address: "local." + id, rows: map[string]map[string]*value{}, columns: map[string][]*value{}}
		for _, row := range c.entries(e.value, "a mapping") {
			m.rows[row.key] = map[string]*value{}
			for _, cell := range c.entries(row.value, "the first level of a mapping") {
				m.rows[row.key][cell.key] = cell.value
				m.columns[cell.key] = append(m.columns[cell.key], cell.value)
				m.all = append(m.all, cell.value)
				m.hasNull = m.hasNull || cell.value.isNull()
				m.hasYesOrNo = m.hasYesOrNo || holdsYesOrNo(cell.value)
			}
		}
		c.mappings[e.key] = m
		locals.set(id, c.convert(e.value, shape{name: "a mapping"}, scope{constant: true}).code)
	}
	return locals
}

func (f function) getInMap() expression {
	arguments := f.argument.items
	if len(arguments) != 3 || !arguments[0].isScalar() || arguments[1].isNull() || arguments[2].isNull() {
		return f.usage("[MAP, KEY1, KEY2]")
	}
	name := arguments[0].text
	m := f.mappings[name]
	if m == nil {
		return f.errorf(f.line, "there is no mapping %q", name)
	}
	row := f.operand(arguments[1], stringKind, f.scope.selector())
	column := f.operand(arguments[2], stringKind, f.scope.selector())
	source, candidates := m.address, m.all
	if column.literal {
		source, candidates = m.address+"."+column.text, m.columns[column.text]
	}
	isMissingFromRow := row.literal && m.rows[row.text][column.text] == nil
	switch {
	case row.literal && m.rows[row.text] == nil:
		return f.errorf(row.line, "the mapping %q has no key %q", name, row.text)
	case column.literal && (candidates == nil || isMissingFromRow):
		return f.errorf(column.line, "the mapping %q has no key %q there", name, column.text)
	}
	f.checkFields(source, candidates, f.want)
	cell := index(index(expression{code: m.address, readable: true}, row), column)
	cell.nullable, cell.mayBeYesOrNo = m.hasNull, m.hasYesOrNo
	return cell
}
