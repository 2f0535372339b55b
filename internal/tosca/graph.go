package tosca

// A graph leads from the parts of a blueprint to those that they depend on. Its zero value is empty.
type graph struct {
	order []string
	edges map[string][]edge
}

type edge struct {
	from, to string
	line     int
}

func (g *graph) add(from, to string, line int) {
	if g.edges == nil {
		g.edges = map[string][]edge{}
	}
	if g.edges[from] == nil {
		g.order = append(g.order, from)
	}
	g.edges[from] = append(g.edges[from], edge{from, to, line})
}

// cycles reports the edges that close a cycle.
func (g *graph) cycles(report func(edge)) {
	entered, left := map[string]bool{}, map[string]bool{}
	var visit func(string)
	visit = func(from string) {
		if entered[from] {
			return
		}
		entered[from] = true
		for _, e := range g.edges[from] {
			if entered[e.to] && !left[e.to] {
				report(e)
			}
			visit(e.to)
		}
		left[from] = true
	}
	for _, from := range g.order {
		visit(from)
	}
}

// reaches tells whether a path leads to a target. It adds what it learns on the way to targets, as true or false.
func (g *graph) reaches(from string, targets map[string]bool) bool {
	if found, known := targets[from]; known {
		return found
	}
	targets[from] = false
	for _, e := range g.edges[from] {
		if g.reaches(e.to, targets) {
			targets[from] = true
			break
		}
	}
	return targets[from]
}
