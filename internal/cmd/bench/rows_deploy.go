package main

import (
	"fmt"
	"time"
)

// A life is the creation, an update and the destruction of some stacks.
type life struct{ create, update, destroy sample }

func (t *trial) live(l layout, p pace) (result life) {
	t.pace = p
	run := func(command string) sample {
		return t.once(command, "-auto-approve", "-json", fmt.Sprintf("-parallelism=%d", max(l.stacks, 10)))
	}
	t.declare(l, 1)
	result.create = run("apply")
	updated := l
	if l.updatedWithoutPreviews {
		updated.argument = t.withoutPreviews
	}
	t.declare(updated, 2)
	result.update = run("apply")
	if updated != l {
		t.declare(l, 2)
		t.prepare("apply", "-auto-approve")
	}
	result.destroy = run("destroy")
	return result
}

// compareLives returns the three steps of a life, in order, each as done by both providers.
func compareLives(b *bench, subject string, l layout, p pace) ([3]pair, error) {
	our, their, err := compare(b, func(t *trial) life { return t.live(l, p) })
	return [3]pair{
		{sideBySide, "Create " + subject, our.create, their.create},
		{sideBySide, "Update " + subject, our.update, their.update},
		{sideBySide, "Destroy " + subject, our.destroy, their.destroy},
	}, err
}

// promptly is the target for noticing the end of a deployment: half a second, or 5% of its length if that is more.
func promptly(deployment time.Duration) target { return atMost(max(0.5, deployment.Seconds()*0.05)) }

func deployChain(b *bench) ([]line, error) {
	p := pace{deployment: scaled(b, 3*time.Second), planning: scaled(b, time.Second)}
	steps, err := compareLives(
		b, fmt.Sprintf("a chain of 5 stacks of %g s each", p.deployment.Seconds()), layout{stacks: 5, chained: true}, p,
	)
	create, update, destroy := steps[0], steps[1], steps[2]
	update.work += fmt.Sprintf(", with previews of %g s", p.planning.Seconds())
	return []line{
		create.line(addedInTurn, timesLess(5)), create.line(lateness, promptly(p.deployment)),
		update.line(wallTime, timesLess(2)), update.line(lateness, promptly(p.deployment)),
		destroy.line(addedInTurn, timesLess(5)), destroy.line(lateness, promptly(p.deployment)),
	}, err
}

func deployLongStack(b *bench) (lines []line, err error) {
	p := pace{deployment: scaled(b, 20*time.Second)}
	steps, err := compareLives(b, fmt.Sprintf("1 stack of %g s", p.deployment.Seconds()), layout{stacks: 1}, p)
	for _, step := range steps {
		lines = append(lines, step.line(addedInTurn, timesLess(5)), step.line(lateness, promptly(p.deployment)))
	}
	return lines, err
}

func deployCrowd(b *bench) (lines []line, err error) {
	p, stacks := pace{deployment: scaled(b, 20*time.Second)}, scaled(b, 100)
	subject := fmt.Sprintf("%d stacks of %g s at once", stacks, p.deployment.Seconds())
	steps, err := compareLives(b, subject, layout{stacks: stacks, updatedWithoutPreviews: true}, p)
	steps[1].work += ", without previews"
	for _, step := range steps {
		lines = append(lines, step.line(addedAtOnce, timesLess(5)), step.line(pollingRate, atMost(4)))
	}
	return lines, err
}

func previewedUpdate(b *bench) ([]line, error) {
	p := pace{deployment: scaled(b, 3*time.Second), planning: scaled(b, time.Second)}
	update, err := try(b, ours, func(t *trial) sample {
		t.manage(layout{stacks: 1})
		t.declare(layout{stacks: 1}, 2)
		t.pace = p
		return t.expect(t.once("apply", "-auto-approve"), "Inside stack")
	})
	work := fmt.Sprintf("Update 1 stack of %g s, with a preview of %g s", p.deployment.Seconds(), p.planning.Seconds())
	return []line{single(work, update, addedInTurn, atMost(1)), single(work, update, requests, noTarget)}, err
}

func previewManyChanges(b *bench) ([]line, error) {
	size := scaled(b, 1000)
	small, large, err := grow(b, size, func(t *trial, changes int) sample {
		t.inventResources(changes)
		t.manage(layout{stacks: 1})
		t.declare(layout{stacks: 1}, 2)
		return t.expect(t.repeat("plan"), fmt.Sprintf("0 to add, %d to change", changes))
	})
	return growthLines("Plan with a preview of %s changes", size, small, large), err
}
