package main

import (
	"fmt"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// stackTemplate is a small network, which a new release retags.
const stackTemplate = `terraform {
  required_providers {
    huaweicloud = { source = "huawei.com/provider/huaweicloud" }
  }
}

variable "release" {
  type = number
}

resource "huaweicloud_vpc" "main" {
  name = "main"
  cidr = "10.0.0.0/16"
  tags = { release = var.release }
}

resource "huaweicloud_vpc_subnet" "main" {
  name       = "main"
  vpc_id     = huaweicloud_vpc.main.id
  cidr       = "10.0.0.0/24"
  gateway_ip = "10.0.0.1"
}

output "subnet_id" {
  value = huaweicloud_vpc_subnet.main.id
}
`

// firstRelease is what stacks hold that were made behind Terraform's back.
var firstRelease = rfsmock.Content{Template: stackTemplate, VarsBody: "release = 1"}

// stackNameFormat gives all names one length, so that bytes compare between sizes.
const stackNameFormat = "stack-%04d"

func stackName(i int) string { return fmt.Sprintf(stackNameFormat, i) }

// A layout is a configuration of stacks that share one template.
type layout struct {
	stacks  int
	apart   bool // each has a resource block of its own, rather than an index of one count
	chained bool // each is apart, and waits for the one before
	// template is the argument that gives the template, if that is not stackTemplate.
	template string
	// argument is a further one for each stack.
	argument               string
	updatedWithoutPreviews bool
}

const sharedLabel = "all"

// place returns the label of a stack's resource block, and its index there.
func (l layout) place(i int) (label string, index int) {
	if l.apart || l.chained {
		return stackName(i), 0
	}
	return sharedLabel, i
}

// stackAt is the inverse of place.
func stackAt(label string, index int) string {
	if label == sharedLabel {
		return stackName(index)
	}
	return label
}

// declare writes the configuration of one release.
func (t *trial) declare(l layout, release int) {
	if l.template == "" {
		l.template = `template_body = file("stack/main.tf")`
		t.write("stack/main.tf", stackTemplate)
	}
	var config strings.Builder
	// With for_each, Terraform would evaluate the whole set again for each instance, and time mostly itself.
	resource := func(label string, first, count int, dependency string) {
		fmt.Fprintf(&config, `resource %q %q {
  count      = %d
  name       = format(%q, %d + count.index)
  depends_on = [%s]
  %s
  %s
}
`, t.stackType, label, count, stackNameFormat, first, dependency, l.template,
			fmt.Sprintf(t.release, release)+"\n"+l.argument)
	}
	if l.apart || l.chained {
		previous := ""
		for i := range l.stacks {
			resource(stackName(i), i, 1, previous)
			if l.chained {
				previous = t.stackType + "." + stackName(i)
			}
		}
	} else {
		resource(sharedLabel, 0, l.stacks, "")
	}
	t.write("main.tf", config.String())
}

// deployElsewhere makes stacks that Terraform does not know.
func (t *trial) deployElsewhere(stacks int) {
	t.each(stacks, func(i int) error { return t.mock.Colleague().Deploy(stackName(i), firstRelease) })
}

// manage leaves the trial with stacks that are deployed, declared and in the state.
func (t *trial) manage(l layout) {
	t.deployElsewhere(l.stacks)
	t.declare(l, 1)
	t.adopt(t, l)
}

func importBlocks(l layout) string {
	var blocks strings.Builder
	for i := range l.stacks {
		label, index := l.place(i)
		fmt.Fprintf(&blocks, "import {\n  to = rfs_stack.%s[%d]\n  id = %q\n}\n", label, index, stackName(i))
	}
	return blocks.String()
}
