package rfsmock

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
)

// Item is something that RFS keeps.
type Item struct {
	// ID is empty for what RFS addresses only by its place: resources, instances and versions.
	ID string
	// Facts describes the item without ids or times, so that equal histories give equal texts.
	Facts string
}

// Inventory lists all that RFS keeps for the first account in Region. Its keys are paths, such as "stack/network",
// "stack/network/plan/review", "set/baseline/instance/cn-north-4/0a1b" and "hook/tags/version/1.0.0".
func (s *Server) Inventory() map[string]Item {
	s.mu.Lock()
	defer s.mu.Unlock()
	p, items := s.project(DomainID, Region), map[string]Item{}
	for _, st := range p.stacks {
		path := "stack/" + st.name
		items[path] = Item{st.id, fmt.Sprintf("%s %+v %s", st.status, st.settings.snapshot(), st.current.facts())}
		for _, resource := range st.resources {
			items[path+"/resource/"+resource.String()] = Item{}
		}
		for _, plan := range st.plans {
			facts := fmt.Sprintf("%s %q %s", plan.status, plan.description, plan.content.facts())
			items[path+"/plan/"+plan.name] = Item{plan.id, facts}
		}
	}
	for _, set := range p.stackSets {
		path := "set/" + set.name
		items[path] = Item{set.id, fmt.Sprintf("%s %s", jsonReply(0, set.settings).body, set.content.facts())}
		for at, instance := range set.instances {
			items[path+"/instance/"+at.String()] = Item{Facts: instance.status + " " + instance.deployed.facts()}
		}
	}
	for f, entries := range p.libraries {
		for _, e := range entries {
			path := f.noun + "/" + e.name
			agency := e.agencyName + e.agencyURN
			facts := fmt.Sprintf("%q %s %v %s", e.description, e.defaultVersion, e.configuration, agency)
			items[path] = Item{e.id, facts}
			for _, v := range e.versions {
				facts := fmt.Sprintf("%q %s %s", v.description, v.functionURN, content{template: v.content}.facts())
				items[path+"/version/"+v.number] = Item{Facts: facts}
			}
		}
	}
	return items
}

func (c content) facts() string {
	if c.template == nil {
		return "empty"
	}
	files := sha256.New()
	for _, name := range slices.Sorted(maps.Keys(c.template.files)) {
		files.Write(c.template.files[name])
	}
	return fmt.Sprintf("template %.4x, variables %v %v", files.Sum(nil), c.vars.valueTexts(), c.vars.Structure)
}
