package acctest

import (
	"encoding/json"
	"strings"
)

// OfficialState replaces the state with one of the official provider, given each resource's attributes by its address.
func (w *Workspace) OfficialState(attributes map[string]map[string]any) {
	w.t.Helper()
	var resources []any
	for address, instance := range attributes {
		resourceType, name, _ := strings.Cut(address, ".")
		resources = append(resources, map[string]any{
			"mode": "managed", "type": resourceType, "name": name,
			"provider":  `provider["registry.terraform.io/huaweicloud/huaweicloud"]`,
			"instances": []any{map[string]any{"schema_version": 0, "attributes": instance}},
		})
	}
	state, err := json.Marshal(map[string]any{"version": 4, "terraform_version": "1.5.7", "serial": 1, "lineage": "official", "resources": resources})
	if err != nil {
		w.t.Fatal(err)
	}
	w.Write("terraform.tfstate", string(state))
}
