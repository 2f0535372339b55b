package tosca

import (
	"slices"
	"strings"
	"unicode"

	"github.com/hashicorp/hcl/v2/hclwrite"
)

// A block is a block of the template. Its count comes first, then its arguments, its blocks and its depends_on.
type block struct {
	comments  []string
	header    string
	count     string
	arguments []string
	blocks    []*block
	dependsOn []string
}

// newBlock takes labels that are identifiers.
func newBlock(kind string, labels ...string) *block {
	for _, label := range labels {
		kind += ` "` + label + `"`
	}
	return &block{header: kind}
}

func (b *block) isEmpty() bool {
	return b.count == "" && len(b.arguments)+len(b.blocks)+len(b.dependsOn) == 0
}

// set adds an argument. A path such as db.port puts it into a nested block.
func (b *block) set(path, code string) {
	if name, rest, nested := strings.Cut(path, "."); nested {
		b.child(name).set(rest, code)
		return
	}
	b.arguments = append(b.arguments, path+" = "+code)
}

// child returns the only nested block of a kind, which it adds if need be.
func (b *block) child(kind string) *block {
	if i := slices.IndexFunc(b.blocks, func(nested *block) bool { return nested.header == kind }); i >= 0 {
		return b.blocks[i]
	}
	return b.add(kind)
}

func (b *block) add(kind string, labels ...string) *block {
	nested := newBlock(kind, labels...)
	b.blocks = append(b.blocks, nested)
	return nested
}

func (b *block) comment(text string) {
	printable := func(r rune) rune {
		if unicode.IsGraphic(r) {
			return r
		}
		return ' '
	}
	for line := range strings.Lines(strings.TrimSpace(text)) {
		b.comments = append(b.comments, strings.TrimSpace("# "+strings.Map(printable, line)))
	}
}

func (b *block) String() string {
	head := strings.Join(append(slices.Compact(slices.Clone(b.comments)), b.header), "\n")
	if b.isEmpty() {
		return head + " {}"
	}
	var paragraphs []string
	if b.count != "" {
		paragraphs = append(paragraphs, "count = "+b.count)
	}
	if len(b.arguments) > 0 {
		paragraphs = append(paragraphs, strings.Join(b.arguments, "\n"))
	}
	for _, nested := range b.blocks {
		paragraphs = append(paragraphs, nested.String())
	}
	if len(b.dependsOn) > 0 {
		paragraphs = append(paragraphs, "depends_on = "+brackets(b.dependsOn))
	}
	return head + " {\n" + strings.Join(paragraphs, "\n\n") + "\n}"
}

// format writes a file as terraform fmt would.
func format(blocks []*block) string {
	texts := make([]string, len(blocks))
	for i, b := range blocks {
		texts[i] = string(hclwrite.Format([]byte(b.String() + "\n")))
	}
	return strings.Join(texts, "\n")
}
