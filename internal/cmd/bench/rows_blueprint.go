package main

import (
	"fmt"
	"strings"
)

const convertingConfig = `data "rfs_blueprint" "this" {
  text = file("blueprint.yaml")
  lifecycle {
    postcondition {
      condition     = length(split("resource ", self.template_body)) > %d
      error_message = "Resources are missing."
    }
  }
}
`

func convertBlueprint(b *bench) ([]line, error) {
	size := scaled(b, 1000)
	small, large, err := grow(b, size, func(t *trial, nodes int) sample {
		t.write("blueprint.yaml", blueprintOf(nodes))
		t.write("main.tf", fmt.Sprintf(convertingConfig, nodes))
		return t.repeat("plan")
	})
	if err != nil {
		return nil, err
	}
	work := english.Sprintf("Plan that converts a blueprint of %d nodes", size)
	return append(growthLines("Plan that converts a blueprint of %s nodes", size, small, large),
		single(work, large, wallTime, target{limit: 1})), nil
}

// blueprintOf has a network, and subnets in it.
func blueprintOf(nodes int) string {
	var text strings.Builder
	text.WriteString(`tosca_definitions_version: huaweicloud_tosca_version_1_0
node_templates:
  vpc: {type: HuaweiCloud.VPC.VPC, properties: {cidr: 10.0.0.0/8}}
`)
	for i := range nodes - 1 {
		fmt.Fprintf(&text, `  subnet-%d:
    type: HuaweiCloud.VPC.Subnet
    properties: {vpcId: {get_reference: vpc}, cidr: 10.%[2]d.%[3]d.0/24, gateway: 10.%[2]d.%[3]d.1}
    requirements: [{vpcId: {node: vpc}}]
`, i, i/256, i%256)
	}
	return text.String()
}
