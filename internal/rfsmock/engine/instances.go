package engine

import (
	"fmt"
	"regexp"
)

// maxInstances is what RFS allows one count or for_each to make.
const maxInstances = 1024

var indexPattern = regexp.MustCompile(`\[(\d+|"(\\.|[^"\\])*")\]`)

// checkInstances returns a [*Failure] if a resource or a module call has more instances than RFS allows. Terraform
// has no such limit, so it is found in what a run made or would make.
func checkInstances(addresses []Address) error {
	instances := map[string]map[string]bool{} // by block
	for _, address := range addresses {
		text := address.String()
		for _, index := range indexPattern.FindAllStringIndex(text, -1) {
			block, instance := text[:index[0]], text[:index[1]]
			if instances[block] == nil {
				instances[block] = map[string]bool{}
			}
			instances[block][instance] = true
			if len(instances[block]) > maxInstances {
				detail := fmt.Sprintf("count and for_each may make %d.", maxInstances)
				tooMany := Diagnostic{Summary: "Too many instances", Address: block, Detail: detail}
				return &Failure{Diagnostics: []Diagnostic{tooMany}}
			}
		}
	}
	return nil
}

// wanted lists what there will be once the plan is applied.
func (p *Plan) wanted() (addresses []Address) {
	for _, change := range p.Changes {
		if !change.Actions.Delete() {
			addresses = append(addresses, change.Address)
		}
	}
	return addresses
}

func addressesOf(resources []Resource) (addresses []Address) {
	for _, resource := range resources {
		addresses = append(addresses, resource.Address)
	}
	return addresses
}
