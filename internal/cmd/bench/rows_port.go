package main

import (
	"fmt"
	"strings"
	"time"
)

// declareOrdinaryModule is declareDirectory for a module that needs porting. One in five of its files is a template
// file, which the next one renders.
func (t *trial) declareOrdinaryModule(stacks, files, release int) {
	const line = "  - echo \"$HOME ${name}\" >> /var/log/first-boot.log\n"
	const rendering = `locals {
  boot_%d = templatefile("boot_%[1]d.tftpl", { name = huaweicloud_vpc.main.id })
}
`
	withPublicAddress := strings.Replace(stackTemplate, "huawei.com/provider/", "huaweicloud/", 1)
	t.write("module/part_0.tf", withSubnets(0, withPublicAddress))
	for file := 1; file < files; file++ {
		switch name := fmt.Sprintf("module/part_%d.tf", file); file % 5 {
		case 1:
			// It grows when it is ported, and must then still fit.
			t.write(fmt.Sprintf("module/boot_%d.tftpl", file), strings.Repeat(line, directoryFileBytes*3/4/len(line)))
		case 2:
			t.write(name, withSubnets(file, fmt.Sprintf(rendering, file-1)))
		default:
			t.write(name, withSubnets(file, ""))
		}
	}
	t.declare(layout{stacks: stacks, template: unpreviewed("module")}, release)
}

// unpreviewed keeps the thousands of resources out of the plans, where they would be timed instead.
func unpreviewed(dir string) string {
	return fmt.Sprintf("template_dir = %q\n  preview_changes = false", dir)
}

// portingPlans are those of one size. Only a plan that deploys checks the template.
type portingPlans struct{ native, ported, checked sample }

func (t *trial) planBeforeAndAfterPorting(stacks, files int) (plans portingPlans) {
	t.declareDirectory(stacks, files)
	t.declare(layout{stacks: stacks, template: unpreviewed("stack")}, 1)
	t.prepare("apply", "-auto-approve", "-parallelism=100")
	plans.native = t.planWithoutChanges()
	t.declareOrdinaryModule(stacks, files, 1)
	t.prepare("apply", "-auto-approve", "-parallelism=100")
	plans.ported = t.planWithoutChanges()
	if stacks == 1 {
		t.declareOrdinaryModule(stacks, files, 2)
		plans.checked = t.expect(t.repeat("plan"), "1 to change")
	}
	return plans
}

func planPorted(b *bench) ([]line, error) {
	files, stacks := scaled(b, directoryFiles), scaled(b, 20)
	small, large, err := grow(b, files, func(t *trial, files int) portingPlans {
		return t.planBeforeAndAfterPorting(1, files)
	})
	if err != nil {
		return nil, err
	}
	shared, err := try(b, ours, func(t *trial) portingPlans { return t.planBeforeAndAfterPorting(stacks, files) })
	added := func(work string, before, after sample) line {
		// A difference that drowns in noise is still a measurement.
		return single(work, sample{wall: max(after.wall-before.wall, time.Millisecond)}, addedInTurn, atMost(0.3))
	}
	const update = "Plan an update, a module of %s files of 10 kB that is ported and checked"
	return append(growthLines(update, files, small.checked, large.checked),
		added("Port a 1 MB module in a plan without changes", large.native, large.ported),
		added(fmt.Sprintf("The same, for %d stacks that share it", stacks), shared.native, shared.ported),
		added("Port and check it in the plan of an update", large.native, large.checked),
	), err
}
