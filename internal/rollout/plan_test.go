package rollout

import (
	"errors"
	"fmt"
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

// layout gives the overrides of instances, by "region/account".
type layout map[string]string

func goalOf(hash, vars string, instances layout) Goal {
	goal := Goal{Fingerprint: NewFingerprint(hash, nil, values(vars)), Instances: map[Pair]Overrides{}}
	for address, overrides := range instances {
		goal.Instances[ParsePair(address)] = NewOverrides(nil, values(overrides))
	}
	return goal
}

func reached(goal Goal) Inventory {
	have := Inventory{goal.Fingerprint, map[Pair]Instance{}}
	for pair, revision := range goal.Revisions(nil) {
		have.Instances[pair] = Instance{rfs.InstanceComplete, revision}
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
		if op.Preparatory {
			line += " to prepare"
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
		"a variable is added before it is overridden": {
			from: goalOf("v1", "", layout{"n/x": "", "n/y": ""}),
			to:   goalOf("v1", "a=1", layout{"n/x": "a=2", "n/y": "a=2"}),
			want: []string{"deploy [n] [x] to prepare", `update [n] [x y] {a="2"}`},
		},
		"an override is cleared before its variable goes": {
			from: goalOf("v1", "a=1 b=1", layout{"n/x": "a=2 b=2"}),
			to:   goalOf("v1", "b=1", layout{"n/x": "b=2"}),
			want: []string{`update [n] [x] {b="2"} to prepare`, "deploy [n] [x]"},
		},
		"all overrides are cleared before the last variable goes": {
			from: goalOf("v1", "a=1", layout{"n/x": "", "n/y": "a=2", "n/z": "a=3"}),
			to:   goalOf("v1", "", layout{"n/x": "", "n/y": "", "n/z": ""}),
			want: []string{"update [n] [y z] {} to prepare", "deploy [n] [x y z]"},
		},
		"an instance takes new content and new overrides at once": {
			from: goalOf("v1", "a=1 b=1", layout{"n/x": "", "n/y": "a=2"}),
			to:   goalOf("v2", "b=1", layout{"n/x": "", "n/y": "b=2"}),
			want: []string{"deploy [n] [x]", `update [n] [y] {b="2"}`},
		},
		"new content rides on an instance that is leaving": {
			from: goalOf("v1", "", layout{"n/x": "", "n/y": ""}),
			to:   goalOf("v2", "", layout{"n/z": ""}),
			want: []string{"deploy [n] [x] to prepare", "create [n] [z] {}", "delete [n] [x y]"},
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

func TestPlanNeedsAnInstanceForNewContent(t *testing.T) {
	t.Parallel()
	if _, err := Plan(reached(goalOf("v1", "", nil)), goalOf("v2", "", layout{"n/x": ""})); !errors.Is(err, ErrNoInstance) {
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
