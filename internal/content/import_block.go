package content

import (
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/eval"
)

// ImportBlock hands a resource to another stack whose template declares it at the same address.
type ImportBlock struct {
	// Text is empty if there is no block, and Obstacle then says why.
	Text, Obstacle string
}

// ImportBlocks returns one for each of the stack's resources. RFS names a resource without its module, so the rest of
// its address comes from the template, and only where that leaves no doubt.
func (h Held) ImportBlocks(resources []rfs.Resource) []ImportBlock {
	book, redactor := h.addressBook(resources), h.Redactor()
	blocks := make([]ImportBlock, len(resources))
	for i, resource := range resources {
		target, obstacle := book.find(resource)
		switch {
		case resource.PhysicalID == "":
			blocks[i].Obstacle = "it has no physical id"
		case obstacle != "":
			blocks[i].Obstacle = obstacle
		case redactor.Value(resource.PhysicalID) != resource.PhysicalID || resource.PhysicalID == rfs.Masked:
			blocks[i].Obstacle = "its physical id holds the value of a sensitive variable"
		default:
			id := hclwrite.TokensForValue(cty.StringVal(resource.PhysicalID)).Bytes()
			blocks[i].Text = fmt.Sprintf("import {\n  to = %s\n  id = %s\n}\n", target, id)
		}
	}
	return blocks
}

// listedName is all that RFS says of a resource's address.
type listedName struct{ resource, key string }

func listedNameOf(resource rfs.Resource) listedName {
	return listedName{resource.Type + "." + resource.Name, resource.Index}
}

// addressBook matches the resources that RFS lists with the instances of a template.
type addressBook struct {
	// obstacle is set if the template says nothing of any resource.
	obstacle string
	listed   map[listedName]int
	certain  map[listedName][]*eval.Instance
	// uncertain is by type.name. Under "" it has the calls of modules that are not at hand, which may hold anything.
	uncertain map[string][]*eval.Instance
}

func (h Held) addressBook(resources []rfs.Resource) addressBook {
	if h.Failed {
		return addressBook{obstacle: "the stack's last run failed, so it may be from another template than RFS holds"}
	}
	evaluation := h.Evaluate()
	if evaluation == nil {
		return addressBook{obstacle: "the stack's template or variables cannot be read"}
	}
	book := addressBook{
		listed:    map[listedName]int{},
		certain:   map[listedName][]*eval.Instance{},
		uncertain: map[string][]*eval.Instance{},
	}
	for _, resource := range resources {
		book.listed[listedNameOf(resource)]++
	}
	for _, instance := range evaluation.Instances() {
		name := listedName{instance.Resource(), instance.Key()}
		if instance.Certain() && name.resource != "" {
			book.certain[name] = append(book.certain[name], instance)
		} else {
			book.uncertain[name.resource] = append(book.uncertain[name.resource], instance)
		}
	}
	return book
}

// maxPlacesShown keeps the obstacle of a resource in a much repeated module short.
const maxPlacesShown = 4

func (b addressBook) find(resource rfs.Resource) (target, obstacle string) {
	if b.obstacle != "" {
		return "", b.obstacle
	}
	name := listedNameOf(resource)
	certain := b.certain[name]
	places := firstOf(maxPlacesShown+1, certain, b.uncertain[name.resource], b.uncertain[""])
	if len(places) == 0 {
		return "", "the stack's template does not declare it"
	}
	// A deployed stack has every instance that is certain. If it lists just one of this name, that is the one.
	hasOneDeclaration := len(places) == 1 && places[0].Resource() != ""
	hasOnePlace := len(certain) == 1 || hasOneDeclaration
	if hasOnePlace && b.listed[name] == 1 {
		target = places[0].ImportTarget(name.key)
	}
	if target == "" {
		return "", "RFS gives no module path, and it may be " + describePlaces(places)
	}
	return target, ""
}

func firstOf(limit int, lists ...[]*eval.Instance) (first []*eval.Instance) {
	for _, list := range lists {
		first = append(first, list[:min(len(list), limit-len(first))]...)
	}
	return first
}

func describePlaces(places []*eval.Instance) string {
	descriptions := make([]string, len(places))
	for i, place := range places {
		descriptions[i] = place.Address
		if place.Resource() == "" {
			descriptions[i] = "in " + place.Address
		}
	}
	if len(places) > maxPlacesShown {
		descriptions = slices.Replace(descriptions, maxPlacesShown, len(places), "elsewhere")
	}
	return strings.Join(descriptions, " or ")
}
