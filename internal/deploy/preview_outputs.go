package deploy

import (
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// stableOutputs names the outputs of next that keep their values through the previewed deployment.
// deployed holds the outputDigests of the template that runs now.
func (p *Preview) stableOutputs(next *template.Template, deployed map[string]string) []string {
	var names []string
	for _, output := range next.Outputs() {
		if !output.Sensitive && output.IDs != nil && output.IDs.Digest == deployed[output.Name] && p.keepsIDs(output.IDs.Resources) {
			names = append(names, output.Name)
		}
	}
	return names
}

// keepsIDs reports whether every instance of the given "type.name" resources keeps its id.
func (p *Preview) keepsIDs(resources []string) bool {
	return !slices.ContainsFunc(p.items, func(item rfs.PlanItem) bool {
		action := ActionOf(item)
		disturbed := item.Drifted || item.Imported || action != "" && action != Update
		return disturbed && !item.DataSource && slices.Contains(resources, item.Type+"."+item.Name)
	})
}

// outputDigests identifies the expressions of the outputs that are built from ids alone.
func outputDigests(deployed *template.Template) map[string]string {
	digests := map[string]string{}
	if deployed == nil {
		return digests
	}
	for _, output := range deployed.Outputs() {
		if !output.Sensitive && output.IDs != nil {
			digests[output.Name] = output.IDs.Digest
		}
	}
	return digests
}
