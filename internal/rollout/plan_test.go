package rollout

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// values reads "a=1 b=2".
func values(text string) template.Values {
	parsed := template.Values{}
	for assignment := range strings.FieldsSeq(text) {
		name, value, _ := strings.Cut(assignment, "=")
		parsed[name] = cty.StringVal(value)
	}
	return parsed
}

// layout gives the overrides of instances, by "region/account". In a goal, "@1" after them gives the wave.
type layout map[string]string

func goalOf(hash, vars string, instances layout) Goal {
	goal := Goal{Fingerprint: NewFingerprint(hash, nil, values(vars)), Instances: map[Pair]Spec{}}
	for address, overrides := range instances {
		overrides, wave, _ := strings.Cut(overrides, "@")
		number, _ := strconv.ParseInt(wave, 10, 64)
		goal.Instances[ParsePair(address)] = Spec{NewOverrides(nil, values(overrides)), number}
	}
	return goal
}

func reached(goal Goal) Inventory {
	have := Inventory{Fingerprint: goal.Fingerprint, Instances: map[Pair]Instance{}}
	for pair, revision := range goal.Revisions(Inventory{}) {
		have.Instances[pair] = Instance{rfs.InstanceComplete, revision, &revision}
	}
	return have
}

func describe(operations []Operation) []string {
	var lines []string
	for _, op := range operations {
		verb, _, _ := strings.Cut(strings.ToLower(string(op.Action)), "_")
		line := fmt.Sprintf("%s %v %v", verb, op.Regions, op.Accounts)
		if op.Overrides != nil {
			line += " {" + strings.Join(strings.Fields(op.Overrides.values.Encode()), "") + "}"
		}
		if op.Interim != nil {
			line += " " + op.Interim.Template + " with own values"
		}
		if op.Restates {
			line += " as before"
		}
		if op.Wave > 0 {
			line += fmt.Sprint(" @", op.Wave)
		}
		lines = append(lines, line)
	}
	return lines
}

func TestPlan(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		from, to Goal
		order    []string
		want     []string
	}{
		"nothing differs": {
			from: goalOf("v1", "a=1", layout{"n/x": "", "n/y": "a=2"}),
			to:   goalOf("v1", "a=1", layout{"n/x": "", "n/y": "a=2"}),
		},
		"an account and a region come, and an account goes": {
			from: goalOf("v1", "", layout{"n/x": "", "n/z": ""}),
			to:   goalOf("v1", "", layout{"n/x": "", "n/y": "", "s/x": "", "s/y": ""}),
			want: []string{"create [n] [y] {}", "create [s] [x y] {}", "delete [n] [z]"},
		},
		"one deployment serves all overrides": {
			from: goalOf("v1", "a=1", layout{"n/x": "", "n/y": "a=2"}),
			to:   goalOf("v2", "a=1", layout{"n/x": "", "n/y": "a=2"}),
			want: []string{"deploy [n] [x y]"},
		},
		"a new value spares those that override it": {
			from: goalOf("v1", "a=1", layout{"n/x": "", "n/y": "a=2"}),
			to:   goalOf("v1", "a=3", layout{"n/x": "", "n/y": "a=2"}),
			want: []string{"deploy [n] [x]"},
		},
		"a value that all override rides on one of them": {
			from: goalOf("v1", "a=1", layout{"n/x": "a=2", "n/y": "a=2"}),
			to:   goalOf("v1", "a=3", layout{"n/x": "a=2", "n/y": "a=2"}),
			want: []string{"deploy [n] [x]"},
		},
		"a new variable is overridden with the set's own value": {
			from: goalOf("v1", "", layout{"n/x": "", "n/y": ""}),
			to:   goalOf("v2", "a=1", layout{"n/x": "a=1", "n/y": "a=1"}),
			want: []string{"deploy [n] [x]", `update [n] [x y] {a="1"}`},
		},
		"a literal becomes a variable that all override": {
			from: goalOf("v1", "", layout{"n/x": "", "n/y": ""}),
			to:   goalOf("v2", "a=1", layout{"n/x": "a=2", "n/y": "a=3"}),
			want: []string{
				"deploy [n] [x] v2 with own values", `update [n] [x] {a="2"}`, "deploy [n] [x]",
				`update [n] [y] {a="3"}`,
			},
		},
		"a variable that all override is renamed": {
			from: goalOf("v1", "a=1", layout{"n/x": "a=2", "n/y": "a=3"}),
			to:   goalOf("v2", "b=1", layout{"n/x": "b=2", "n/y": "b=3"}),
			want: []string{
				"deploy [n] [x] v1 with own values as before", "update [n] [x] {} as before",
				"deploy [n] [x] v2 with own values", `update [n] [x] {b="2"}`, "deploy [n] [x]",
				`update [n] [y] {b="3"}`,
			},
		},
		"the set's value changes, and the old one is pinned": {
			from: goalOf("v1", "a=1", layout{"n/x": ""}),
			to:   goalOf("v1", "a=2", layout{"n/x": "a=1"}),
			want: []string{`update [n] [x] {a="1"} as before`, "deploy [n] [x] as before"},
		},
		"an override that changes nothing is cleared before its variable goes": {
			from: goalOf("v1", "a=1 b=1", layout{"n/x": "a=1 b=2"}),
			to:   goalOf("v1", "b=1", layout{"n/x": "b=2"}),
			want: []string{`update [n] [x] {b="2"} as before`, "deploy [n] [x]"},
		},
		"the last variable becomes a literal": {
			from: goalOf("v1", "a=1", layout{"n/w": "", "n/x": "a=1", "n/y": "a=2", "n/z": "a=2"}),
			to:   goalOf("v2", "", layout{"n/w": "", "n/x": "", "n/y": "", "n/z": ""}),
			want: []string{
				"update [n] [x] {} as before",
				"deploy [n] [y] v1 with own values as before", "update [n] [y z] {} as before",
				"deploy [n] [w x y z]",
			},
		},
		"waves rise, and deletions end the last": {
			from: goalOf("v1", "", layout{"n/w": "", "n/x": "", "n/y": ""}),
			to:   goalOf("v2", "", layout{"n/x": "@10", "n/y": "@2", "n/z": "@2"}),
			want: []string{"deploy [n] [y] @2", "create [n] [z] {} @2", "deploy [n] [x] @10", "delete [n] [w] @10"},
		},
		"the canary carries the content, though a later instance could do so at once": {
			from: goalOf("v1", "a=1", layout{"n/x": "", "n/y": ""}),
			to:   goalOf("v2", "a=1", layout{"n/x": "@1", "n/y": "a=2"}),
			want: []string{
				"deploy [n] [y] v2 with own values", `update [n] [y] {a="2"}`, "deploy [n] [y]", "deploy [n] [x] @1",
			},
		},
		"a region is done before the next starts": {
			from:  goalOf("v1", "a=1", layout{"n/x": "", "s/x": "", "e/y": "", "s/z": ""}),
			to:    goalOf("v2", "a=1", layout{"n/x": "", "s/x": "", "e/y": "", "s/z": "a=2", "n/z": ""}),
			order: []string{"n", "e", "s"},
			want: []string{
				"deploy [n] [x]", "create [n] [z] {}", "deploy [e] [y]", "deploy [s] [x]", `update [s] [z] {a="2"}`,
			},
		},
		"an instance takes new content and new overrides at once": {
			from: goalOf("v1", "a=1 b=1", layout{"n/x": "", "n/y": "a=2"}),
			to:   goalOf("v2", "b=1", layout{"n/x": "", "n/y": "b=2"}),
			want: []string{"deploy [n] [x]", `update [n] [y] {b="2"}`},
		},
		"new content rides on an instance that is leaving": {
			from: goalOf("v1", "", layout{"n/x": "", "n/y": ""}),
			to:   goalOf("v2", "", layout{"n/z": ""}),
			want: []string{"deploy [n] [x]", "create [n] [z] {}", "delete [n] [x y]"},
		},
		"operations that keep the order anyway are not split": {
			from:  goalOf("v1", "", layout{"n/x": "", "e/x": "", "e/y": "", "s/y": ""}),
			to:    goalOf("v2", "", layout{"n/x": "", "e/x": "", "e/y": "", "s/y": ""}),
			order: []string{"n", "e", "s"},
			want:  []string{"deploy [n e] [x]", "deploy [e s] [y]"},
		},
		"regions follow their order within and across calls": {
			from:  goalOf("v1", "", nil),
			to:    goalOf("v1", "", layout{"e/x": "", "n/x": "", "w/x": "", "s/y": ""}),
			order: []string{"s", "w", "unused", "e"},
			want:  []string{"create [s] [y] {}", "create [w e n] [x] {}"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c.to.RegionOrder = c.order
			operations, err := Plan(reached(c.from), c.to)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(c.want, describe(operations)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestPlanGivesTwoAppliesWhereNoOrderIsSafe(t *testing.T) {
	t.Parallel()
	for want, c := range map[string]struct {
		from, to Goal
		failed   string
	}{
		"1. Add the instance n/y to targets, and change nothing else.": {
			from: goalOf("v1", "", layout{"n/x": ""}),
			to:   goalOf("v2", "", layout{"n/x": "@1", "n/y": ""}),
		},
		"1. Add the instance n/z to targets": {
			from: goalOf("v1", "a=1", layout{"n/x": "a=2"}),
			to:   goalOf("v2", "a=1", layout{"n/z": "a=3"}),
		},
		`1. Make this edit, but keep "a" declared in the template and set in vars.`: {
			from: goalOf("v1", "a=1", layout{"n/x": "a=2", "n/y": "a=3"}),
			to:   goalOf("v2", "", layout{"n/x": "", "n/y": "@1"}),
		},
		`In target_vars, keep the present overrides of "a" for n/x.`: {
			from:   goalOf("v1", "a=1", layout{"n/x": "a=2", "n/y": ""}),
			to:     goalOf("v2", "b=1", layout{"n/x": "b=2", "n/y": "@1"}),
			failed: "n/x",
		},
	} {
		have := reached(c.from)
		if instance, ok := have.Instances[ParsePair(c.failed)]; ok {
			have.Instances[ParsePair(c.failed)] = Instance{Status: rfs.InstanceFailed, Revision: instance.Revision}
		}
		if _, err := Plan(have, c.to); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestPlanLeavesAbandonedInstancesAlone(t *testing.T) {
	t.Parallel()
	have := reached(goalOf("v1", "", layout{"n/w": "", "n/x": "", "n/y": ""}))
	goal := goalOf("v2", "", layout{"n/x": "", "n/y": "", "n/z": ""})
	goal.Abandoned = map[Pair]bool{{"n", "w"}: true, {"n", "x"}: true, {"n", "z"}: true}
	operations, err := Plan(have, goal)
	if got := describe(operations); err != nil || !cmp.Equal(got, []string{"deploy [n] [y]"}) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestPlanNeedsAnInstanceForNewContent(t *testing.T) {
	t.Parallel()
	_, err := Plan(reached(goalOf("v1", "", nil)), goalOf("v2", "", layout{"n/x": ""}))
	if !errors.Is(err, ErrNoInstance) {
		t.Errorf("got %v", err)
	}
}

func TestPlanKeepsTheInstancesAndOverridesOfOthers(t *testing.T) {
	t.Parallel()
	have := reached(goalOf("v1", "a=1", layout{"n/x": "", "n/y": "a=2"}))
	goal := goalOf("v2", "a=1", nil)
	goal.Unmanaged = true
	operations, err := Plan(have, goal)
	if got := describe(operations); err != nil || !cmp.Equal(got, []string{"deploy [n] [x y]"}) {
		t.Errorf("got %q, %v", got, err)
	}
	goal.Fingerprint.Vars = nil
	if _, err := Plan(have, goal); err == nil || !strings.Contains(err.Error(), `n/y overrides the variable "a"`) {
		t.Errorf("dropping an overridden variable: %v", err)
	}
}

func TestRectanglesCoverExactlyTheirPairs(t *testing.T) {
	t.Parallel()
	grid := Rectangle{strings.Fields("e n s"), strings.Fields("v x y z")}.Pairs()
	for subset := range 1 << len(grid) {
		uncovered := map[Pair]bool{}
		for i, pair := range grid {
			if subset>>i&1 == 1 {
				uncovered[pair] = true
			}
		}
		rectangles := cover(sortedPairs(uncovered))
		for _, rectangle := range rectangles {
			for _, pair := range rectangle.Pairs() {
				if !uncovered[pair] {
					t.Fatalf("%s is stray or covered twice in %v", pair, rectangles)
				}
				delete(uncovered, pair)
			}
		}
		if len(uncovered) > 0 || len(rectangles) > 3 {
			t.Fatalf("%v leave out %v, or are more than the regions", rectangles, uncovered)
		}
	}
}
