package eval

import (
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
)

// importTarget is empty for a block whose target is computed, which takes a later Terraform than that of RFS.
func importTarget(block *hcl.Block) string {
	attributes := attributesOf(block.Body, "to", "for_each")
	if attributes["for_each"] != nil {
		return ""
	}
	return staticAddress(attributes["to"])
}

// ImportTargets returns the addresses that import blocks name, spelt as those of instances, and whether they are all.
func (e *Evaluation) ImportTargets() (targets map[string]bool, complete bool) {
	targets = map[string]bool{}
	for _, f := range e.root.module.files { // Terraform allows them in no other module.
		for _, target := range f.imports {
			targets[target] = true
		}
	}
	complete = !targets[""]
	delete(targets, "")
	return targets, complete
}

// importsBeyond reports whether an import block may be new. To take one out changes nothing.
func (e *Evaluation) importsBeyond(earlier *Evaluation) bool {
	imported, _ := earlier.ImportTargets()
	targets, complete := e.ImportTargets()
	maps.DeleteFunc(targets, func(target string, _ bool) bool { return imported[target] })
	return !complete || len(targets) > 0
}

// ImportTarget returns a resource's address in HCL, as the "to" of an import block. key is as RFS writes it, and serves
// if the resource's own is not known. The result is empty if a module's key is not known, or if key cannot be its own.
func (i *Instance) ImportTarget(key string) string {
	own := i.key
	if !own.IsKnown() {
		own = i.declaration.parseKey(key)
	}
	if !own.IsKnown() || !i.scope.certain() {
		return ""
	}
	return string(hclwrite.TokensForTraversal(i.traversal(own)).Bytes())
}

// parseKey is unknown for a text that is no key of the declaration's instances.
func (d *declaration) parseKey(text string) cty.Value {
	if d.repetition() == "for_each" {
		return cty.StringVal(text)
	}
	index, err := strconv.ParseUint(text, 10, 64)
	if err != nil {
		return cty.DynamicVal
	}
	return cty.NumberUIntVal(index)
}

func (i *Instance) traversal(key cty.Value) hcl.Traversal {
	steps := hcl.Traversal{hcl.TraverseRoot{Name: i.declaration.address}}
	if call := i.scope.call; call != nil {
		steps = slices.Concat(call.traversal(call.key), hcl.Traversal{hcl.TraverseAttr{Name: i.declaration.address}})
	}
	if key.IsNull() {
		return steps
	}
	return append(steps, hcl.TraverseIndex{Key: key})
}
