package main

import (
	"fmt"
	"time"
)

// addedByPreviews is a line for what a plan takes beyond the same plan without previews, and beyond the service's time.
func addedByPreviews(work string, with, without sample, goal target) line {
	added := max(with.wall-with.totalRunTime()-without.wall, 0)
	return line{
		table: alone, work: work, target: goal,
		measure: measure{name: "added by previews", unit: seconds}, first: figure{added.Seconds(), seconds},
	}
}

// lateRelease is a stack whose release is not known until apply.
const lateRelease = `resource "terraform_data" "release" {
  input = 2
}

resource "rfs_stack" %q {
  count           = 1
  name            = %q
  template_body   = file("stack/main.tf")
  vars            = { release = terraform_data.release.output }
  preview_changes = %t
}
`

func planForecast(b *bench) ([]line, error) {
	p := pace{planning: scaled(b, time.Second)}
	work := fmt.Sprintf("Plan 1 stack, with a forecast of %g s", p.planning.Seconds())
	return try(b, ours, func(t *trial) []line {
		t.manage(layout{stacks: 1})
		t.pace = p
		plan := func(previews bool) sample {
			t.write("main.tf", fmt.Sprintf(lateRelease, sharedLabel, stackName(0), previews))
			return t.repeat("plan")
		}
		without := t.expect(plan(false), "1 to add, 1 to change")
		with := t.expect(plan(true), "at most 0 to add, 1 to change")
		return []line{addedByPreviews(work, with, without, atMost(0.5)), single(work, with, requests, noTarget)}
	})
}

func listNewStacks(b *bench) ([]line, error) {
	stacks := scaled(b, 100)
	work := "Plan " + counted(stacks, "new stack") + ", listing their resources"
	return try(b, ours, func(t *trial) []line {
		t.declare(layout{stacks: stacks}, 1)
		with := t.expect(t.repeat("plan"), fmt.Sprintf("Inside new stack %q: 2 to add", stackName(stacks-1)))
		unlisted := layout{stacks: stacks, template: "template_body = file(\"stack/main.tf\")\npreview_changes = false"}
		t.declare(unlisted, 1)
		without := t.expect(t.repeat("plan"), fmt.Sprintf("Plan: %d to add", stacks))
		return []line{addedByPreviews(work, with, without, atMost(0.3))}
	})
}
