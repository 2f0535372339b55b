package rollout

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// assigned returns assignments such as "a=1 b=2" with another value for a name, or without the name for no value.
func assigned(assignments, name, value string) string {
	kept := slices.DeleteFunc(strings.Fields(assignments), func(other string) bool { return other[:1] == name })
	if value != "" {
		kept = append(kept, name+"="+value)
	}
	return strings.Join(kept, " ")
}

func valueIn(assignments, name string) string {
	if value, ok := values(assignments)[name]; ok {
		return value.AsString()
	}
	return ""
}

func (c config) clone() config {
	c.instances, c.waves = maps.Clone(c.instances), maps.Clone(c.waves)
	return c
}

func (c *config) declare(name string) {
	names := append(strings.Split(strings.ReplaceAll(c.declares, name, ""), ""), name)
	c.declares = strings.Join(slices.Sorted(slices.Values(names)), "")
}

// override gives each instance the value that follows from its overrides so far, or none for an empty one.
func (c *config) override(name string, value func(overrides string) string) {
	for _, address := range slices.Sorted(maps.Keys(c.instances)) {
		c.instances[address] = assigned(c.instances[address], name, value(c.instances[address]))
	}
}

func (c *config) unset(name string) {
	c.vars = assigned(c.vars, name, "")
	c.override(name, func(string) string { return "" })
}

func (c *config) remove(name string) {
	c.unset(name)
	c.declares = strings.ReplaceAll(c.declares, name, "")
}

// move renames a variable, or merges it into one that exists.
func (c *config) move(from, to string) {
	if value := valueIn(c.vars, from); value != "" && from != to {
		c.declare(to)
		c.vars = assigned(c.vars, to, value)
		c.override(to, func(overrides string) string { return valueIn(overrides, from) })
		c.remove(from)
	}
}

func (s *story) value() string { return strconv.Itoa(s.random.IntN(3)) }

func (s *story) name() string { return string("abcd"[s.random.IntN(4)]) }

// givenName picks a variable that the set has, if it has any.
func (s *story) givenName() string {
	if names := slices.Sorted(maps.Keys(values(s.config.vars))); len(names) > 0 {
		return names[s.random.IntN(len(names))]
	}
	return s.name()
}

func (s *story) edit() {
	for range s.random.IntN(3) {
		s.editVariables()
	}
	if len(s.config.instances) == 0 || s.oneIn(2) {
		s.editTargets()
	}
	s.editPace()
	for n := range storyAccounts {
		if s.units != nil {
			s.mock.PlaceAccount(account(n), s.units[s.random.IntN(len(s.units))])
		}
	}
}

func (s *story) editVariables() {
	c, name, given := &s.config, s.name(), s.givenName()
	switch s.random.IntN(9) {
	case 0: // The template alone changes.
		c.version++
	case 1: // A variable is added, or gets another value.
		c.declare(name)
		c.vars = assigned(c.vars, name, s.value())
	case 2, 3: // A literal becomes a variable that every instance overrides.
		c.declare(name)
		c.vars = assigned(c.vars, name, "placeholder")
		c.override(name, func(string) string { return s.value() })
	case 4: // A variable becomes a literal.
		c.remove(given)
	case 5: // A variable is left to its default.
		c.unset(given)
	case 6, 7: // A variable is renamed, or merged into another.
		c.move(given, name)
	case 8: // The set's value changes, and instances pin the old one.
		if old := valueIn(c.vars, given); old != "" {
			c.override(given, func(overrides string) string { return valueIn(given+"="+old+" "+overrides, given) })
			c.vars = assigned(c.vars, given, "placeholder")
		}
	}
}

func (s *story) somePairs() []Pair {
	var accounts []string
	for n := range storyAccounts {
		accounts = append(accounts, account(n))
	}
	return Rectangle{some(s, regions), some(s, accounts)}.Pairs()
}

func (s *story) editTargets() {
	for range 1 + s.random.IntN(3) {
		remove, overrides := s.oneIn(4), ""
		for _, name := range some(s, slices.Sorted(maps.Keys(values(s.config.vars)))) {
			overrides = assigned(overrides, name, s.value())
		}
		for _, pair := range s.somePairs() {
			s.config.instances[pair.String()] = overrides
			if remove {
				delete(s.config.instances, pair.String())
			}
		}
	}
}

func (s *story) editPace() {
	c := &s.config
	c.waves = map[string]int64{}
	for wave := range s.random.Int64N(3) {
		for _, pair := range s.somePairs() {
			c.waves[pair.String()] = wave + 1
		}
	}
	c.preferences = rfs.Preferences{ToleranceCount: new(s.random.Int64N(3))}
	if s.oneIn(2) {
		c.preferences.RegionOrder = []string{regions[2], regions[0]}
	} else {
		c.preferences.RegionConcurrency = rfs.ParallelRegions
	}
}
