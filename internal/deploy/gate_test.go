package deploy

import (
	"errors"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

func database(name, id string, action Action) ResourceChange {
	return ResourceChange{Address: "rds." + name, Action: action, ID: id, instance: instance{resource: "rds." + name}}
}

func TestTheRuleOfTheGate(t *testing.T) {
	t.Parallel()
	const (
		passes    = ""
		unshown   = "not known to have shown"
		unknown   = "not known what"
		protected = "protected_resources forbids"
	)
	replaced, deleted := Changes{database("main", "1", Replace)}, Changes{database("main", "1", Delete)}
	twins := Changes{database("main", "1", Delete), database("main", "2", Delete)}
	withoutIDs := Changes{database("main", "", Delete), database("main", "", Delete)}
	unknownAction := Changes{database("main", "1", "reconcile")}
	protecting := func(pattern string) protector {
		return Protection{pattern}.protector(nil, []rfs.Resource{{Type: "rds", Name: "main", PhysicalID: "1"}}, nil)
	}
	for name, test := range map[string]struct {
		evidence evidence
		says     string
	}{
		"no evidence":         {evidence{}, unknown},
		"no evidence, waived": {evidence{waived: true}, passes},
		"no evidence, waived, protected": {
			evidence{waived: true, protector: protecting("rds.main")}, "cannot be checked",
		},
		"no change": {evidence{effect: Changes{}}, passes},
		"nothing destroyed": {
			evidence{
				effect: Changes{database("a", "", Create), database("b", "2", Update), database("c", "3", Import)},
			},
			passes,
		},
		"a replacement":                {evidence{effect: replaced}, unshown},
		"a deletion":                   {evidence{effect: deleted}, unshown},
		"a deletion, waived":           {evidence{effect: deleted, waived: true}, passes},
		"a deletion, shown":            {evidence{effect: deleted}.asShown(), passes},
		"less than was shown":          {evidence{effect: deleted, shown: twins.destroyed()}, passes},
		"a namesake in another module": {evidence{effect: twins, shown: deleted.destroyed()}, unshown},
		"a namesake without an id":     {evidence{effect: withoutIDs, shown: withoutIDs[:1].destroyed()}, unshown},
		"an unknown action, shown":     {evidence{effect: unknownAction}.asShown(), "does not know"},
		"an unknown action, protected": {
			evidence{effect: unknownAction, waived: true, protector: protecting("rds.main")}, protected,
		},
		"protected, shown and waived": {
			evidence{effect: replaced, waived: true, protector: protecting("rds.*")}.asShown(), protected,
		},
		"protected under its old name": {
			evidence{effect: Changes{database("new", "1", Replace)}, protector: protecting("rds.main")}.asShown(),
			protected,
		},
		"renamed, and without an id": {
			evidence{effect: Changes{database("new", "", Replace)}, protector: protecting("rds.main")}.asShown(),
			protected,
		},
		"another than the protected one": {
			evidence{effect: Changes{database("old", "2", Delete)}, protector: protecting("rds.main")}.asShown(),
			passes,
		},
		"a pattern with a wrong key": {
			evidence{effect: Changes{}, protector: protecting(`rds.main["prod"]`)}, "protects nothing",
		},
		"a move that a rollback may undo": {
			evidence{effect: Changes{}, waived: true, movedUnderRollback: []string{"rds.main"}}, "automatic rollback",
		},
	} {
		switch err := test.evidence.check(); {
		case err == nil && test.says != passes:
			t.Errorf("%s: passes", name)
		case err != nil && (test.says == passes || !strings.Contains(err.Error(), test.says)):
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestItemsMustAgreeWithThePlansSummary(t *testing.T) {
	t.Parallel()
	replacement := []rfs.PlanItem{{Type: "rds", Name: "main", Action: rfs.ActionDeleteThenAdd}}
	for name, test := range map[string]struct {
		summary rfs.PlanSummary
		items   []rfs.PlanItem
		agree   bool
	}{
		"no changes":                  {agree: true},
		"counted as Terraform does":   {rfs.PlanSummary{Add: 1, Delete: 1}, replacement, true},
		"counted as an update":        {rfs.PlanSummary{Update: 1}, replacement, true},
		"no items":                    {rfs.PlanSummary{Delete: 1}, nil, false},
		"a deletion that is left out": {rfs.PlanSummary{Add: 1, Delete: 2}, replacement, false},
		"no counts":                   {rfs.PlanSummary{}, replacement, false},
	} {
		if err := checkComplete(test.summary, test.items); errors.Is(err, errIncompletePlan) == test.agree {
			t.Errorf("%s: %v", name, err)
		}
	}
}
