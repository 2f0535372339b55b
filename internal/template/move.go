package template

import "github.com/hashicorp/hcl/v2"

// Move is a moved block that gives a resource another "type.name", or its instances other keys, in any module.
type Move struct{ From, To string }

// Moves returns the template's moved blocks, but for those of whole modules.
func (t *Template) Moves() (moves []Move) {
	for _, f := range t.files {
		moves = append(moves, f.moves...)
	}
	return moves
}

var movedSchema = schemaOf([]string{"from", "to"})

func (r *fileReader) move(block *hcl.Block) {
	ends := pick(block.Body, movedSchema).Attributes
	move := Move{From: resourceIn(ends["from"]), To: resourceIn(ends["to"])}
	if move.From != "" && move.To != "" {
		r.moves = append(r.moves, move)
	}
}

// resourceIn returns the "type.name" in an address, or "" if it names no managed resource.
func resourceIn(address *hcl.Attribute) string {
	if address == nil {
		return ""
	}
	path, diags := hcl.AbsTraversalForExpr(address.Expr)
	if diags.HasErrors() {
		return ""
	}
	names := []string{path.RootName()}
	for _, step := range path[1:] {
		if name := attributeName(step); name != "" {
			names = append(names, name)
		}
	}
	for len(names) >= 2 && names[0] == "module" {
		names = names[2:]
	}
	if len(names) != 2 {
		return ""
	}
	return names[0] + "." + names[1]
}
