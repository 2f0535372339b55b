package eval

import "slices"

// keepsFunc says whether an attribute of an instance, or for an empty name the whole of it, keeps its value.
type keepsFunc func(instance *Instance, attribute string) bool

// steadiness finds out, once for each term, whether all that it reads keeps its value.
type steadiness struct {
	keeps keepsFunc
	found map[*term]bool
}

func newSteadiness(keeps keepsFunc) steadiness { return steadiness{keeps, map[*term]bool{}} }

// same reports whether two terms compute the same from what keeps its value.
func (s steadiness) same(before, after *term) bool {
	return before.digest == after.digest && !before.volatile && s.of(after)
}

func (s steadiness) of(t *term) bool {
	if _, found := s.found[t]; !found {
		s.found[t] = false // for whatever refers to itself
		s.found[t] = !s.mayChange(t)
	}
	return s.found[t]
}

func (s steadiness) mayChange(t *term) bool {
	if t.volatile {
		return true
	}
	if t.instance != nil && !s.keeps(t.instance, t.attribute) {
		return true
	}
	return slices.ContainsFunc(t.inputs, func(input *term) bool { return !s.of(input) })
}
