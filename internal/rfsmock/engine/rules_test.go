package engine_test

import (
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

var (
	theVPC    = engine.Selector{Type: "huaweicloud_vpc"}
	theSubnet = engine.Selector{Where: map[string]string{"name": "app"}}
)

func TestFailedOperationsLeaveResourcesAsTheyWere(t *testing.T) {
	t.Parallel()
	s := newStack(t, network)
	failing := func(selector engine.Selector, op engine.Operation) *engine.Result {
		t.Helper()
		s.Rules.Fail = []engine.Fail{{Selector: selector, On: op, Message: "quota exceeded"}}
		defer func() { s.Rules.Fail = nil }()
		result := s.try(s.engine.Apply)
		if result.Failure == nil || !strings.HasPrefix(result.Failure.Error(), "quota exceeded") {
			t.Fatalf("%s: got %v", op, result.Failure)
		}
		return result
	}

	partial := failing(theSubnet, engine.OpCreate)
	expect(t, partial.Failure.Error(), "quota exceeded, with "+subnet+", on main.tf line 14")
	expect(t, events(partial)[3:], []string{"apply_errored create " + subnet})
	expect(t, len(partial.Resources), 1)
	deployed := s.apply()
	expect(t, ids(deployed)[vpc], ids(partial)[vpc])

	s.edit(`team = "a"`, `team = "b"`)
	expect(t, failing(theVPC, engine.OpUpdate).Resources, deployed.Resources)
	expect(t, failing(theVPC, engine.OpPlan).Failure.Diagnostics[0].Address, vpc)
	expect(t, failing(theVPC, engine.OpRead).Failure.Diagnostics[0].Address, vpc)

	s.edit("10.0.", "10.1.")
	expect(t, events(failing(theSubnet, engine.OpDelete))[1], "apply_errored delete "+subnet)
	s.Files = mainFile(network)
	s.expectPlan()
}

func TestDriftIsFoundAndRepaired(t *testing.T) {
	t.Parallel()
	s := newStack(t, network)
	deployed := s.apply()
	s.Rules.Drift = []engine.Drift{
		{Selector: theVPC, Set: map[string]any{"tags": map[string]string{"team": "z"}, "description": "by hand"}},
		{Selector: theSubnet, Vanished: true},
	}
	s.expectPlan(
		"drift update "+vpc+": description tags", "drift delete "+subnet+":",
		"update "+vpc+": description tags", "create "+subnet+":",
	)
	repaired := s.apply()
	expect(t, repaired.Resources[0], deployed.Resources[0])
	expect(t, events(repaired)[len(repaired.Events)-1], "Apply complete! Resources: 1 added, 1 changed, 0 destroyed.")

	// A template that adopts the drifted value has nothing to repair, now or later.
	s.Rules.Drift = []engine.Drift{{Selector: theVPC, Set: map[string]any{"name": "renamed"}}}
	s.edit(`name = "main"`, `name = "renamed"`)
	s.apply()
	s.Rules.Drift = nil
	s.expectPlan()
}

func TestReplaceRule(t *testing.T) {
	t.Parallel()
	s := newStack(t, network)
	s.apply()
	s.edit(`= "app"`, `= "web"`)
	s.edit(`= "main"`, `= "core"`)
	s.Rules.Replace = []engine.Replace{{Selector: theSubnet, Attributes: []string{"name"}}}
	s.expectPlan("update "+vpc+": name", "delete create "+subnet+": name!")
}
