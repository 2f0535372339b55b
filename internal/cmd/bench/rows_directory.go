package main

import (
	"bytes"
	"fmt"
)

const (
	// A full directory is at the service's limits: 100 files, and just under 1 MB.
	directoryFiles, directoryFileBytes = 100, 10_000

	subnetBlock = `resource "huaweicloud_vpc_subnet" "subnet_%d_%d" {
  name       = "subnet-%[1]d-%[2]d"
  vpc_id     = huaweicloud_vpc.main.id
  cidr       = "10.%[1]d.%[2]d.0/24"
  gateway_ip = "10.%[1]d.%[2]d.1"
}

`
)

// withSubnets fills up the text of one file.
func withSubnets(file int, start string) string {
	text := bytes.NewBufferString(start)
	for i := 0; text.Len() < directoryFileBytes; i++ {
		fmt.Fprintf(text, subnetBlock, file, i)
	}
	return text.String()
}

// declareDirectory writes stacks that share a template of that many files, each full of resources.
func (t *trial) declareDirectory(stacks, files int) {
	t.inventResources(1)
	t.write("stack/part_0.tf", withSubnets(0, stackTemplate))
	for file := 1; file < files; file++ {
		t.write(fmt.Sprintf("stack/part_%d.tf", file), withSubnets(file, ""))
	}
	t.declare(layout{stacks: stacks, template: `template_dir = "stack"`}, 1)
}

func planDirectory(b *bench) ([]line, error) {
	size := scaled(b, directoryFiles)
	small, large, err := grow(b, size, func(t *trial, files int) sample {
		t.declareDirectory(1, files)
		t.prepare("apply", "-auto-approve")
		return t.planWithoutChanges()
	})
	return growthLines("Plan without changes, a `template_dir` of %s files of 10 kB", size, small, large), err
}

func planSharedDirectory(b *bench) ([]line, error) {
	type use struct{ create, plan sample }
	size := scaled(b, 100)
	small, large, err := grow(b, size, func(t *trial, stacks int) use {
		t.declareDirectory(stacks, directoryFiles)
		return use{t.once("apply", "-auto-approve", "-parallelism=100"), t.planWithoutChanges()}
	})
	const subject = "stacks that share a 1 MB `template_dir`"
	return append(growthLines("Plan without changes, %s "+subject, size, small.plan, large.plan),
		single(fmt.Sprintf("Create %d %s", size, subject), large.create, calls("uploads", "PutObject"), atMost(1)),
		single(fmt.Sprintf("Plan without changes, %d %s", size, subject), large.plan, requests, atMost(float64(size))),
	), err
}
