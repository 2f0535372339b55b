package main

import "os"

func binarySize(b *bench) ([]line, error) {
	var sizes [2]figure
	for i, binary := range []string{b.provider, b.peer} {
		if binary == "" {
			continue
		}
		info, err := os.Stat(binary)
		if err != nil {
			return nil, err
		}
		sizes[i] = figure{float64(info.Size()), byteSize}
	}
	return []line{
		{sideBySide, "The binary", measure{name: "size", unit: byteSize}, sizes[0], sizes[1], atMost(40e6)},
	}, nil
}

func validateOneStack(b *bench) ([]line, error) {
	our, their, err := compare(b, func(t *trial) sample {
		t.declare(layout{stacks: 1}, 1)
		return t.repeat("validate")
	})
	p := pair{sideBySide, "`validate`, 1 stack", our, their}
	return []line{p.line(wallTime, timesLess(4)), p.line(peakMemory, timesLess(2))}, err
}

func planOneStack(b *bench) ([]line, error) {
	p, err := compareEmptyPlans(b, layout{stacks: 1})
	return []line{
		p.line(wallTime, timesLess(4.5)), p.line(peakMemory, timesLess(2)), p.line(requests, atMost(1)),
	}, err
}

func planManyStacks(b *bench) (lines []line, err error) {
	size := scaled(b, 1000)
	var plans [2]pair
	for i, stacks := range []int{tenth(size), size} {
		p, err := compareEmptyPlans(b, layout{stacks: stacks})
		if err != nil {
			return nil, err
		}
		plans[i] = p
		lines = append(lines, p.line(wallTime, timesLess(3)), p.line(peakMemory, timesLess(1)),
			p.line(requests, noTarget), p.line(received, noTarget))
	}
	small, large := plans[0].first, plans[1].first
	return append(lines, growthLines("Plan without changes, %s stacks", size, small, large, received)...), nil
}

// planManyBlocks costs Terraform more than the same stacks under for_each, since it validates and links each block.
func planManyBlocks(b *bench) (lines []line, err error) {
	for _, stacks := range []int{tenth(scaled(b, 1000)), scaled(b, 1000)} {
		p, err := compareEmptyPlans(b, layout{stacks: stacks, apart: true})
		if err != nil {
			return nil, err
		}
		p.work += ", a block each"
		lines = append(lines, p.line(wallTime, timesLess(3)), p.line(peakMemory, timesLess(1)))
	}
	return lines, nil
}

func compareEmptyPlans(b *bench, l layout) (pair, error) {
	our, their, err := compare(b, func(t *trial) sample {
		t.manage(l)
		return t.planWithoutChanges()
	})
	return pair{sideBySide, "Plan without changes, " + counted(l.stacks, "stack"), our, their}, err
}

func planThrottled(b *bench) ([]line, error) {
	stacks := scaled(b, 50)
	our, their, err := compare(b, func(t *trial) sample {
		t.manage(layout{stacks: stacks})
		t.pace.requestsPerSecond = 10
		return t.once("plan", "-detailed-exitcode")
	})
	p := pair{
		sideBySide, "Plan without changes, " + counted(stacks, "stack") + ", 10 requests a second allowed", our, their,
	}
	return []line{p.line(wallTime, timesLess(200)), p.line(requests, noTarget)}, err
}

func counted(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return english.Sprintf("%d %s", n, noun)
}
