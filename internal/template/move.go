package template

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"
)

// Move is a moved block, in any module.
type Move struct {
	// From and To are the "type.name" of a resource, which are equal if only keys change, or WholeModule.
	From, To string
	// Addresses are the two as they are written, and tell one move from another.
	Addresses string
}

// WholeModule stands for either end of the move of a module.
const WholeModule = "module"

// Moves returns the template's moved blocks.
func (t *Template) Moves() (moves []Move) {
	for _, f := range t.files {
		moves = append(moves, f.moves...)
	}
	return moves
}

var movedSchema = schemaOf([]string{"from", "to"})

func (r *fileReader) move(block *hcl.Block) {
	ends := pick(block.Body, movedSchema).Attributes
	from, fromAddress := endOfMove(ends["from"])
	to, toAddress := endOfMove(ends["to"])
	if from != "" && to != "" {
		r.moves = append(r.moves, Move{From: from, To: to, Addresses: fromAddress + " => " + toAddress})
	}
}

// endOfMove returns the "type.name" in an address, WholeModule, or "" if it names neither, and the whole address.
func endOfMove(end *hcl.Attribute) (resource, address string) {
	if end == nil {
		return "", ""
	}
	path, diags := hcl.AbsTraversalForExpr(end.Expr)
	if diags.HasErrors() {
		return "", ""
	}
	address = string(hclwrite.TokensForTraversal(path).Bytes())
	names := []string{path.RootName()}
	for _, step := range path[1:] {
		if name, isAttribute := step.(hcl.TraverseAttr); isAttribute {
			names = append(names, name.Name)
		}
	}
	for len(names) >= 2 && names[0] == "module" {
		names = names[2:]
	}
	switch len(names) {
	case 0:
		return WholeModule, address
	case 2:
		return names[0] + "." + names[1], address
	default:
		return "", ""
	}
}
