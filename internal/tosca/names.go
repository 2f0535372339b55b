package tosca

import (
	"fmt"
	"hash/crc32"
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"golang.org/x/text/unicode/norm"
)

// reservedVariables are the names that Terraform refuses for a variable.
var reservedVariables = []string{
	"count", "depends_on", "for_each", "lifecycle", "locals", "provider", "providers", "source", "version",
}

var (
	notInNames  = regexp.MustCompile(`[^\pL0-9_]+`)
	notInASCII  = regexp.MustCompile(`[^A-Za-z0-9_]+`)
	asciiName   = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)
	notInDomain = regexp.MustCompile(`[^a-z0-9]+`)
)

// names hands out the distinct identifiers of one of Terraform's namespaces.
type names struct {
	// noun goes before a name that cannot stand alone.
	noun     string
	reserved map[string]bool
	taken    map[string]bool
	// kept are the blueprint's names that are identifiers already. No other name may become one of them.
	kept map[string]bool
	// suffixes holds the last number that was put after each identifier.
	suffixes map[string]int
}

func newNames(noun string, entries []entry, reserved ...string) *names {
	n := &names{
		noun: noun, reserved: map[string]bool{}, taken: map[string]bool{}, kept: map[string]bool{},
		suffixes: map[string]int{},
	}
	for _, word := range reserved {
		n.reserved[word] = true
	}
	for _, e := range entries {
		if n.identifier(e.key) == e.key {
			n.kept[e.key] = true
		}
	}
	return n
}

// claim returns the identifier for one of the blueprint's names.
func (n *names) claim(name string) string {
	if n.kept[name] && !n.taken[name] {
		n.taken[name] = true
		return name
	}
	return n.add(name)
}

// add returns an identifier like the name that is not otherwise in use.
func (n *names) add(name string) string {
	base := n.identifier(name)
	id := base
	for n.taken[id] || n.kept[id] {
		n.suffixes[base]++
		id = base + "_" + strconv.Itoa(n.suffixes[base]+1)
	}
	n.taken[id] = true
	return id
}

func (n *names) identifier(name string) string {
	id := name
	if !asciiName.MatchString(id) {
		id = notInNames.ReplaceAllString(norm.NFC.String(name), "_")
	}
	// HCL does not know every letter that Go does.
	if !isIdentifier("_" + id) {
		id = notInASCII.ReplaceAllString(id, "_")
	}
	if n.reserved[id] || !isIdentifier(id) {
		return n.noun + "_" + id
	}
	return id
}

func isIdentifier(name string) bool {
	return asciiName.MatchString(name) || hclsyntax.ValidIdentifier(name)
}

// noteRenaming says what a block was called, unless only its hyphens have changed.
func noteRenaming(b *block, name, id string) {
	if strings.ReplaceAll(name, "-", "_") != id {
		b.comment("The blueprint calls this " + strconv.Quote(name) + ".")
	}
}

// cloudName makes a node's name fit for any cloud resource. A checksum keeps it distinct if that loses anything.
func cloudName(id string) string {
	const longest = 30
	name := strings.Trim(notInDomain.ReplaceAllString(strings.ToLower(id), "-"), "-")
	if len(name) <= longest && strings.ReplaceAll(name, "-", "_") == id {
		return name
	}
	name = fmt.Sprintf("%.*s-%08x", longest, name, crc32.ChecksumIEEE([]byte(id)))
	return strings.TrimLeft(name, "-")
}
