package eval

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
)

// move is a moved block. Its addresses are relative to its module.
type move struct{ from, to string }

func (f *File) readRebinding(block *hcl.Block, text string) {
	attributes := attributesOf(block.Body, "from", "to")
	spelling := []string{block.Type}
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		at := attributes[name].Expr.Range()
		spelling = append(spelling, fmt.Sprintf("%s=%q", name, text[at.Start.Byte:at.End.Byte]))
	}
	f.rebindings = append(f.rebindings, strings.Join(spelling, " "))
	from, to := staticAddress(attributes["from"]), staticAddress(attributes["to"])
	if block.Type == "moved" && from != "" && to != "" {
		f.moves = append(f.moves, move{from, to})
	}
}

// staticAddress is empty unless the argument is an address.
func staticAddress(attribute *hcl.Attribute) string {
	if attribute == nil {
		return ""
	}
	steps, _ := hcl.AbsTraversalForExpr(attribute.Expr)
	return spell(steps)
}

func spell(steps hcl.Traversal) string {
	var address strings.Builder
	for _, step := range steps {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			address.WriteString(step.Name)
		case hcl.TraverseAttr:
			address.WriteString("." + step.Name)
		case hcl.TraverseIndex:
			address.WriteString(indexOf(step.Key))
		}
	}
	return address.String()
}

// apply returns the address that the move gives an instance, and whether it concerns that instance.
func (m move) apply(address string) (string, bool) {
	rest, found := strings.CutPrefix(address, m.from)
	movesOneInstance := strings.HasSuffix(m.from, "]") || strings.HasSuffix(m.to, "]")
	isSameOrInside := rest == "" || rest[0] == '.'
	isOneOfItsInstances := strings.HasPrefix(rest, "[") && !movesOneInstance
	if found && (isSameOrInside || isOneOfItsInstances) {
		return m.to + rest, true
	}
	return address, false
}

// destination follows the moves from an address. Each takes effect once at most.
func destination(address string, moves []move) string {
	for i, m := range moves {
		if moved, concerned := m.apply(address); concerned {
			return destination(moved, slices.Delete(slices.Clone(moves), i, i+1))
		}
	}
	return address
}

// moves returns those of every module instance, with absolute addresses.
func (e *Evaluation) moves() (moves []move) {
	for s := range e.root.all() {
		for _, f := range s.module.files {
			for _, m := range f.moves {
				moves = append(moves, move{s.prefix + m.from, s.prefix + m.to})
			}
		}
	}
	return moves
}

func (e *Evaluation) rebindings() (all []string) {
	for s := range e.root.all() {
		for _, f := range s.module.files {
			for _, spelling := range f.rebindings {
				all = append(all, s.prefix+spelling)
			}
		}
	}
	slices.Sort(all)
	return all
}
