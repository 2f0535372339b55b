package port

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/edit"
)

const serviceHost = "huawei.com/"

// serviceAddresses gives RFS's address of each public provider that it has.
var serviceAddresses = map[string]string{
	"huaweicloud/huaweicloud": serviceHost + "provider/huaweicloud",
	"hashicorp/huaweicloud":   serviceHost + "provider/huaweicloud", // what the name alone implies
	"hashicorp/kubernetes":    serviceHost + "provider/kubernetes",
}

// requirement is an entry of required_providers.
type requirement struct {
	name            string
	source, version string
	at              hcl.Range // of the entry's value
	sourceAt        *hcl.Range
	// versionOnly is the form from before Terraform 0.13, in which the value is a constraint.
	versionOnly bool
	// empty is true of an object without arguments.
	empty bool
}

func requirementOf(entry *hcl.Attribute) requirement {
	r := requirement{name: entry.Name, at: entry.Expr.Range()}
	arguments, diags := hcl.ExprMap(entry.Expr)
	if diags.HasErrors() {
		r.version, r.versionOnly = textOf(entry.Expr), true
	}
	r.empty = len(arguments) == 0
	for _, argument := range arguments {
		switch textOf(argument.Key) {
		case "source":
			r.source, r.sourceAt = textOf(argument.Value), new(argument.Value.Range())
		case "version":
			r.version = textOf(argument.Value)
		}
	}
	return r
}

func (s scanner) use(name string, at hcl.Range) {
	if _, used := s.uses[name]; !used {
		s.uses[name] = at
	}
}

func (s scanner) useReference(provider hcl.Expression) {
	if reference, diags := hcl.AbsTraversalForExpr(provider); !diags.HasErrors() {
		s.use(reference.RootName(), provider.Range())
	}
}

func (s scanner) useProviderOf(resource *hcl.Block) {
	if chosen := pick(resource.Body, "provider")["provider"]; chosen != nil {
		s.useReference(chosen.Expr)
		return
	}
	implied, _, _ := strings.Cut(resource.Labels[0], "_")
	s.use(implied, resource.DefRange)
}

func (s scanner) usePassedProviders(module *hcl.Block) {
	if providers := pick(module.Body, "providers")["providers"]; providers != nil {
		passed, _ := hcl.ExprMap(providers.Expr)
		for _, pair := range passed {
			s.useReference(pair.Value)
		}
	}
}

// provider is one that a module requires or uses.
type provider struct {
	requirement

	// file holds the requirement, and is nil if there is none.
	file *File
}

// providersOf returns the providers of a module, sorted by local name.
func providersOf(m *Module) []provider {
	providers := map[string]provider{}
	for _, f := range m.Files {
		for name, at := range f.uses {
			if _, found := providers[name]; !found {
				providers[name] = provider{requirement: requirement{name: name, at: at}}
			}
		}
		for _, r := range f.requirements {
			providers[r.name] = provider{r, f}
		}
	}
	return slices.SortedFunc(maps.Values(providers), func(a, b provider) int { return cmp.Compare(a.name, b.name) })
}

// address is the provider's source address, without the host if that is the default one.
func (p provider) address() string {
	address := strings.ToLower(cmp.Or(p.source, p.name))
	address = strings.TrimPrefix(address, "registry.terraform.io/")
	address = strings.TrimPrefix(address, "registry.opentofu.org/")
	switch {
	case address == "terraform":
		return builtInPrefix + address
	case !strings.Contains(address, "/"):
		return "hashicorp/" + address
	}
	return address
}

const builtInPrefix = "terraform.io/builtin/"

var exactVersion = regexp.MustCompile(`(^|,)\s*=?\s*v?\d`)

// warnings are those of a provider that is sent with the given address.
func (p provider) warnings(address string) []Finding {
	switch {
	case !strings.HasPrefix(address, serviceHost) && !strings.HasPrefix(address, builtInPrefix):
		return []Finding{findingAt(p.at, "RFS has no provider %s; it has only huaweicloud, kubernetes and "+
			"private providers, under %s", address, serviceHost)}
	case strings.HasPrefix(address, serviceHost+"provider/") && exactVersion.MatchString(p.version):
		return []Finding{findingAt(p.at, "provider %q is pinned to one version; once RFS retires that, the stack "+
			"can be neither deployed nor deleted until the constraint is loosened", p.name)}
	}
	return nil
}

func (p *porter) portProviders(m *Module) {
	missing := map[string]string{}
	for _, provider := range providersOf(m) {
		address, isPublic := serviceAddresses[provider.address()]
		p.Warnings = append(p.Warnings, provider.warnings(cmp.Or(address, provider.address()))...)
		switch {
		case !isPublic:
		case provider.file == nil:
			missing[provider.name] = address
		default:
			p.add(provider.file, provider.readdress(address)...)
		}
	}
	if len(missing) > 0 {
		f := placeForRequirements(m)
		p.add(f, f.require(missing)...)
	}
}

func (p provider) readdress(address string) edit.Edits {
	start, end := p.at.Start.Byte, p.at.End.Byte
	source := p.file.argument("source", quote(address))
	switch {
	case p.sourceAt != nil:
		return edit.Edits{edit.Replace(*p.sourceAt, quote(address))}
	case p.versionOnly:
		return edit.Edits{edit.Insert(start, "{ "+source+", "+p.file.argument("version", "")), edit.Insert(end, " }")}
	case p.empty:
		return edit.Edits{edit.Insert(start+1, " "+source+" ")}
	default:
		return edit.Edits{edit.Insert(start+1, " "+source+",")}
	}
}

func (f *File) argument(name, value string) string {
	if f.JSON {
		return quote(name) + ": " + value
	}
	return name + " = " + value
}

// placeForRequirements picks the file that has the required_providers block, of which a module may have only one.
func placeForRequirements(m *Module) *File {
	if i := slices.IndexFunc(m.Files, func(f *File) bool { return f.requiredProviders != nil }); i >= 0 {
		return m.Files[i]
	}
	return m.Files[0]
}

// require adds entries to required_providers, given as addresses by local name.
func (f *File) require(addresses map[string]string) edit.Edits {
	var entries []string
	for _, name := range slices.Sorted(maps.Keys(addresses)) {
		source := f.argument("source", quote(addresses[name]))
		entries = append(entries, f.argument(name, "{ "+source+" }"))
	}
	if f.JSON {
		return edit.Edits{f.requireInJSON(strings.Join(entries, ", "))}
	}
	inFileStyle := strings.NewReplacer("\n", edit.LineEnd(f.Text)).Replace
	lines := "\n    " + strings.Join(entries, "\n    ") + "\n"
	if block := f.requiredProviders; block != nil {
		// The second line end is for a block that was written on one line.
		return edit.Edits{
			edit.Insert(block.Start.Byte+1, inFileStyle(lines)),
			edit.Insert(block.End.Byte-1, inFileStyle("\n")),
		}
	}
	return edit.Edits{edit.Insert(len(f.Text), inFileStyle("\nterraform {\n  required_providers {"+lines+"  }\n}\n"))}
}

func (f *File) requireInJSON(entries string) edit.Edit {
	if f.requiredProviders != nil {
		return edit.AddProperty(f.Text, f.requiredProviders.Start.Byte, entries)
	}
	block := fmt.Sprintf(`"required_providers": { %s }`, entries)
	if f.settings == nil {
		return edit.AddProperty(f.Text, strings.LastIndex(f.Text, "}"), fmt.Sprintf(`"terraform": { %s }`, block))
	}
	// Not edit.AddProperty: whether a comma is due depends on whether required_version stays.
	settings := f.Text[:f.settings.Start.Byte]
	if slices.ContainsFunc(f.tooNew, func(removed hcl.Range) bool { return isOnlyProperty(settings, removed) }) {
		return edit.Insert(len(settings), block)
	}
	return edit.AddProperty(f.Text, len(settings), block)
}

// isOnlyProperty reports whether a range is all that there is in the JSON object with which a text ends unclosed.
func isOnlyProperty(text string, at hcl.Range) bool {
	if at.End.Byte > len(text) {
		return false
	}
	before, after := strings.TrimSpace(text[:at.Start.Byte]), strings.TrimSpace(text[at.End.Byte:])
	return strings.HasSuffix(before, "{") && after == ""
}
