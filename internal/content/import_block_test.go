package content_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// holding has a root module, and one in ./inner that declares a.inner.
func holding(t testing.TB, root string) content.Held {
	t.Helper()
	const common = "variable \"password\" { sensitive = true }\ndata \"a\" \"late\" {}\n"
	zipped, err := template.Archive{"main.tf": common + root, "inner/main.tf": `resource "a" "inner" {}`}.Zip("test")
	if err != nil {
		t.Fatal(err)
	}
	held := content.Held{Vars: rfs.Vars{Plain: map[string]string{"password": "pl4nted"}}}
	held.Template, held.TemplateSHA256 = template.DecodeHeld("test", zipped)
	return held
}

func call(name, repetition string) string {
	return "module \"" + name + "\" {\n source = \"./inner\"\n " + repetition + "\n}\n"
}

func TestImportBlocksAreGivenOnlyWhereTheAddressIsCertain(t *testing.T) {
	t.Parallel()
	const private, single = "module \"p\" { source = \"rf://p\" }\n", `resource "a" "b" {}`
	listed := func(name, index, id string) []rfs.Resource {
		return []rfs.Resource{{Type: "a", Name: name, Index: index, PhysicalID: id}}
	}
	b, inner := listed("b", "", "x"), listed("inner", "", "x")
	for _, test := range []struct {
		root      string
		resources []rfs.Resource
		want      string // of the first
	}{
		{single, listed("b", "", `${x}"`), "import {\n  to = a.b\n  id = \"$${x}\\\"\"\n}\n"},
		{`resource "a" "b" { count = 2 }`, listed("b", "1", "x"), "to = a.b[1]\n"},
		{`resource "a" "b" { for_each = toset(["1"]) }`, listed("b", "1", "x"), `to = a.b["1"]`},
		{`resource "a" "b" { for_each = toset([""]) }`, b, `to = a.b[""]`},
		{`resource "a" "b" { count = data.a.late.n }`, listed("b", "7", "x"), "to = a.b[7]\n"},
		{`resource "a" "b" { for_each = data.a.late.n }`, listed("b", "%{北}\n", "x"), `to = a.b["%%{北}\n"]`},
		{call("m", `for_each = toset(["k"])`), inner, `to = module.m["k"].a.inner`},
		{call("m", "") + call("unused", "count = 0"), inner, "to = module.m.a.inner"},
		{private + single, b, "to = a.b\n"},

		{private + single, append(b, b...), "it may be a.b or in module.p"},
		{private, b, "no module path, and it may be in module.p"},
		{private + `resource "a" "b" { count = data.a.late.n }`, listed("b", "0", "x"), "may be a.b[*] or in module.p"},
		{call("m", "") + call("n", ""), append(inner, inner...), "may be module.m.a.inner or module.n.a.inner"},
		{call("m", "count = 9"), inner, "or module.m[3].a.inner or elsewhere"},
		{call("m", "count = data.a.late.n"), inner, "it may be module.m[*].a.inner"},
		{single, listed("c", "", "x"), "does not declare it"},
		{single, listed("b", "", ""), "has no physical id"},
		{single, listed("b", "", "db/pl4nted"), "sensitive variable"},
		{"resource {", b, "cannot be read"},
	} {
		block := holding(t, test.root).ImportBlocks(test.resources)[0]
		if (block.Text == "") == (block.Obstacle == "") || !strings.Contains(block.Text+block.Obstacle, test.want) {
			t.Errorf("%s\ngives %+v, want %s", test.root, block, test.want)
		}
	}

	failed := holding(t, single)
	failed.Failed = true
	if block := failed.ImportBlocks(b)[0]; block.Text != "" || !strings.Contains(block.Obstacle, "failed") {
		t.Errorf("a failed stack gives %+v", block)
	}
}

func BenchmarkImportBlocks(b *testing.B) {
	for _, count := range []int{10, 1000, 10_000} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			var root strings.Builder
			var resources []rfs.Resource
			for i := range count {
				name := "r" + strconv.Itoa(i)
				root.WriteString(`resource "a" "` + name + "\" {}\n")
				resources = append(resources, rfs.Resource{Type: "a", Name: name, PhysicalID: name})
			}
			held := holding(b, root.String())
			for b.Loop() {
				if last := held.ImportBlocks(resources)[count-1]; last.Text == "" {
					b.Fatal(last.Obstacle)
				}
			}
		})
	}
}
