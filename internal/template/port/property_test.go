package port_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	tfjson "github.com/hashicorp/terraform-json"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

const (
	seed  = 14
	cases = 300
)

// generator makes files, and expressions that read them.
type generator struct {
	*rand.Rand

	files map[string]string
}

func (g *generator) oneOf(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g *generator) some(most int, piece func() string) string {
	var text strings.Builder
	for range g.IntN(most + 1) {
		text.WriteString(piece())
	}
	return text.String()
}

// text is safe in a template file, too.
func (g *generator) text() string {
	return g.oneOf(
		"word", " ", "  \n  ", "\n", "\n\n", "\r\n", "\t", `"`, `\`, `\n`, `\u0041`, "'", "中文", "😀", "e\u0301",
		"\u00a0", "\u2028", "\x1b", "$${x}", "%%{if}", "$ ", "% ", "$HOME", "$$ ", "100%.", "} ", "# ", "/* ",
		"<<EOT\n", "EOT\n", "~ ",
	)
}

func (g *generator) write(content string) (name string) {
	name = fmt.Sprintf("files/%d", len(g.files))
	g.files[name] = content
	return name
}

func (g *generator) plainFile() string {
	piece := func() string {
		return g.oneOf(g.text(), g.text(), "${x}", "%{if}", "$", "%", "{", "$$${", "\r", "\x00")
	}
	return g.write(g.oneOf("", "", "", "\uFEFF") + g.some(8, piece))
}

func (g *generator) sequence(opening, inside string) string {
	return opening + g.oneOf("", " ", "~", "~ ") + inside + g.oneOf("", " ", "~", " ~") + "}"
}

func (g *generator) expression() string {
	switch g.IntN(12) {
	case 0:
		return fmt.Sprintf("%s(%q)", g.oneOf("file", "filebase64", "filesha1"), g.plainFile())
	case 1:
		return "file(path)"
	case 2:
		return g.oneOf("missing", "var.secret", "list", "nothing") // Each fails, unless it is all there is.
	}
	return g.oneOf(
		"name", "count", "later", "secret", "upper(name)", `"a\"${name}\n"`, "map.a", `map["中"]`, "1", `""`, "true",
		"jsonencode({\n  name = name # a comment\n  (name) = list\n})",
		`join(",", [for name in list : "${name}${count}"])`,
		`yes ? name : "no"`, `(yes) ? 1 : (2)`, "-count", "length(list[*])", "list.0",
		"chomp(<<-EOT\n    ${name}\n  EOT\n)",
	)
}

func (g *generator) template(depth int) string {
	return g.some(5, func() string {
		switch choice := g.IntN(10); {
		case choice < 5:
			return g.text()
		case choice < 8 || depth == 0:
			return g.sequence("${", g.expression())
		case choice == 8:
			otherwise := g.oneOf("", g.sequence("%{", "else")+g.template(depth-1))
			condition := g.oneOf("yes", "!yes", `later == "late"`, `secret != ""`)
			return g.sequence("%{", "if "+condition) + g.template(depth-1) + otherwise + g.sequence("%{", "endif")
		}
		loop := g.oneOf("for name in list", "for count, name in map", "for name in []", "for name in laters")
		return g.sequence("%{", loop) + g.template(depth-1) + g.sequence("%{", "endfor")
	})
}

func (g *generator) call(depth int) string {
	spelt := func(name string) string {
		return fmt.Sprintf(g.oneOf(`"%s"`, `"${path.module}/%s"`, `"${local.here}/%s"`, `"${var.here}/%s"`), name)
	}
	if g.IntN(4) == 0 {
		function := g.oneOf(
			"file", "file", "file", "filebase64", "filemd5", "filesha256", "filesha512",
			"filebase64sha256", "filebase64sha512", "fileexists", "basename", "dirname",
		)
		return fmt.Sprintf("%s(%s)", function, spelt(g.oneOf(g.plainFile(), g.plainFile(), "files/gone")))
	}
	name := `"名\"字"`
	if depth > 0 && g.IntN(4) == 0 {
		name = "jsonencode(" + g.call(depth-1) + ")"
	}
	variables := fmt.Sprintf("merge(local.variables, {\n name = %s\n path = %q\n secret = %s\n})",
		name, g.plainFile(), g.oneOf(`"open"`, `"open"`, "var.secret"))
	file := g.write(g.oneOf("", "", "", "\uFEFF") + g.template(2))
	return fmt.Sprintf("templatefile(%s, %s%s)", spelt(file), variables, g.oneOf("", ",\n"))
}

const module = `
variable "here" { default = "." }
variable "secret" {
  default   = "hush"
  sensitive = true
}
resource "terraform_data" "late" { input = "late" }
locals {
  here = path.module
  variables = {
    count = 3, yes = true, list = ["x", "y"], map = { a = 1, "中" = 2 }, nothing = null
    later = terraform_data.late.output, laters = split("a", terraform_data.late.output)
  }
}
resource "terraform_data" "results" {
  input = {
    sets  = [fileset("files", "1?"), fileset(var.here, "**/2{0,1}"), fileset(path.module, "none/*")]
    loop  = [for name in fileset("files", "1?") : filebase64("files/${name}")]
%s  }
}
`

// outcome is what Terraform makes of each expression: in the plan, where some are unknown, and in the end.
type outcome struct{ Planned, Sensitive, Applied any }

func run(t *testing.T, files map[string]string) (dir string, outcomes map[string]outcome) {
	t.Helper()
	dir = t.TempDir()
	for name, content := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	cli, err := engine.FindCLI()
	if err != nil {
		t.Fatal(err)
	}
	terraform := func(into any, args ...string) {
		command := exec.CommandContext(t.Context(), cli, append([]string{args[0], "-no-color"}, args[1:]...)...)
		command.Dir, command.Env = dir, []string{"HOME=" + dir, "CHECKPOINT_DISABLE=1"}
		output, err := command.CombinedOutput()
		if err == nil && into != nil {
			err = json.Unmarshal(output, into)
		}
		if err != nil {
			t.Fatalf("%v: %v\n%.4000s", args, err, output)
		}
	}
	var plan tfjson.Plan
	var state tfjson.State
	terraform(nil, "plan", "-out=plan")
	terraform(&plan, "show", "-json", "plan")
	terraform(nil, "apply", "plan")
	terraform(&state, "show", "-json")

	input := func(attributes any) map[string]any {
		object, _ := attributes.(map[string]any)
		values, _ := object["input"].(map[string]any)
		return values
	}
	change := plan.ResourceChanges[1].Change
	outcomes = map[string]outcome{}
	for name, applied := range input(state.Values.RootModule.Resources[1].AttributeValues) {
		outcomes[name] = outcome{input(change.After)[name], input(change.AfterSensitive)[name], applied}
	}
	return dir, outcomes
}

func TestInlinedFilesGiveWhatTerraformsFunctionsGive(t *testing.T) {
	t.Parallel()
	g := &generator{rand.New(rand.NewPCG(seed, 0)), map[string]string{}}
	calls := map[string]string{}
	var inputs strings.Builder
	for i := range cases {
		name := fmt.Sprint("case", i)
		calls[name] = g.call(2)
		fmt.Fprintf(&inputs, "    %s = try(%s, \"failed\")\n", name, calls[name])
	}
	g.files["main.tf"] = fmt.Sprintf(module, inputs.String())
	dir, want := run(t, g.files)

	original, err := template.LoadDir(dir)
	if err != nil {
		t.Fatal(err)
	}
	ported := original.Port(template.NoArguments)
	if err := ported.Check(); err != nil || len(ported.Warnings()) > 0 {
		t.Fatal(err, ported.Warnings())
	}
	_, got := run(t, ported.Archive()) // which has none of the files

	kinds := map[string]int{}
	for name, wanted := range want {
		if diff := cmp.Diff(wanted, got[name]); diff != "" {
			t.Errorf("%s = %s (-Terraform +ported):\n%s", name, calls[name], diff)
		}
		switch {
		case wanted.Applied == "failed":
			kinds["failed"]++
		case wanted.Planned == nil:
			kinds["unknown"]++
		case wanted.Sensitive == true:
			kinds["sensitive"]++
		default:
			kinds["plain"]++
		}
	}
	for _, kind := range []string{"failed", "unknown", "sensitive", "plain"} {
		if kinds[kind] < cases/50 {
			t.Errorf("too few cases are %s: %v", kind, kinds)
		}
	}
}
