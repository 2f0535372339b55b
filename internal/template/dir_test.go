package template

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func writeDir(t testing.TB, files Archive) string {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		name = filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func sentPaths(t *Template) []string {
	return slices.Sorted(maps.Keys(must(ReadArchive("zip", must(t.Zip())))))
}

// wantOneHash checks that every form in which the service can hand a template back has its hash.
func wantOneHash(t *testing.T, tpl *Template) {
	t.Helper()
	forms := [][]byte{must(tpl.Zip())}
	if text, ok := tpl.Inline(); ok {
		name := "template.tf"
		if looksLikeJSON([]byte(text)) {
			name += ".json"
		}
		forms = append(forms, []byte(text), must(Archive{name: text}.Zip("zip")))
	}
	for _, form := range forms {
		wantEqual(t, must(Decode("service", form)).SHA256(), tpl.SHA256())
	}
}

func call(source string) string { return "module \"m\" {\n  source = \"" + source + "\"\n}\n" }

func TestOnlyTheTemplateIsTakenFromADirectory(t *testing.T) {
	t.Parallel()
	got := must(LoadDir(writeDir(t, Archive{
		"main.tf": call("./modules/网络"), "more.tf.json": "{}", ".extension": "{}", "modules/网络/主.tf": "locals {}",
		".env": "x", "terraform.tfstate": "x", "terraform.tfvars": "x", "a.auto.tfvars.json": "x", "README.md": "x",
		".#main.tf": "x", "main.tf~": "x", "#main.tf#": "x", "._main.tf": "x", "folder.tf/a.tf": "x",
		".terraform/modules/a.tf": "x", "modules/unused/main.tf": "x", "modules/网络/.env": "x",
		"modules/网络/.extension": "x",
	})))
	wantEqual(t, got.Check(), nil)
	wantEqual(t, sentPaths(got), []string{".extension", "main.tf", "modules/网络/主.tf", "more.tf.json"})
	wantOneHash(t, got)
}

func TestLinks(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ name, link, target, sentAs, refused string }{
		{name: "any file inside", link: "root/a.tf", target: "notes/a.txt", sentAs: "a.tf"},
		{name: "a .tf file outside", link: "root/a.tf", target: "../far/away/a.tf", sentAs: "a.tf"},
		{
			name: "from a module above the root", link: "shared/a.tf", target: "../far/away/a.tf",
			sentAs: "_up1/shared/a.tf",
		},
		{name: "a module outside", link: "root/m", target: "../far/away", sentAs: "m/a.tf"},
		{
			name: "the neighbour of a module outside", link: "root/m", target: "../far/away",
			sentAs: "_up1/far/next/a.tf",
		},
		{name: "another file outside", link: "root/a.tf", target: "../far/key.pem", refused: "it is a link"},
		{name: "variables inside", link: "root/a.tf", target: "prod.tfvars", refused: "it is a link"},
		{name: "nothing", link: "root/a.tf", target: "gone.tf", refused: "no such file"},
	} {
		t.Run(c.name, func(t *testing.T) {
			const linked = "# linked\n"
			dir := writeDir(t, Archive{
				"root/main.tf": call("../shared"), "root/more.tf": `module "n" { source = "./m" }`,
				"shared/main.tf":   "",
				"root/notes/a.txt": linked, "root/prod.tfvars": "# secret", "far/key.pem": "# secret",
				"far/away/a.tf": linked, "far/away/b.tf": call("../next"), "far/next/a.tf": linked,
			})
			if err := os.Symlink(c.target, filepath.Join(dir, c.link)); err != nil {
				t.Skip(err)
			}
			got, err := LoadDir(filepath.Join(dir, "root"))
			if c.refused != "" {
				wantError(t, err, "a.tf: cannot be read", c.refused)
			} else {
				wantEqual(t, must(got, err).Archive()[c.sentAs], linked)
			}
		})
	}
}

func TestModulesAboveTheRootMoveIntoThePackage(t *testing.T) {
	t.Parallel()
	script := "locals {\n  a = <<EOT\n" + strings.Repeat("$HOME\n", 100) + "EOT\n}\n"
	files := Archive{
		"envs/prod/main.tf":      script + call("../.."),
		"envs/prod/dns.tf.json":  `{"module": {"dns": {"source": "..\\dns"}}}`,
		"envs/dns/main.tf":       call("../../modules/tags/"),
		"main.tf":                call("./modules/tags"),
		"modules/tags/main.tf":   "locals {\n  a = 1\n}\n",
		"envs/staging/unused.tf": "x",
	}
	dir := writeDir(t, files)
	got := must(LoadDir(filepath.Join(dir, "envs/prod")))
	wantEqual(t, got.Check(), nil)
	wantEqual(t, got.Archive(), Archive{
		"main.tf":                   script + call("./_up2"),
		"dns.tf.json":               `{"module": {"dns": {"source": "./_up1/dns"}}}`,
		"_up1/dns/main.tf":          call("../../_up2/modules/tags"),
		"_up2/main.tf":              call("./modules/tags"),
		"_up2/modules/tags/main.tf": "locals {\n  a = 1\n}\n",
	})
	wantOneHash(t, got)
	tags := filepath.Join(dir, "modules/tags/main.tf")
	wantEqual(t, got.Locate("on _up2/modules/tags/main.tf line 2, in locals"), "on "+tags+" line 2, in locals")

	onWindows := Archive{}
	for name, content := range files {
		onWindows["elsewhere/"+name] = byteOrderMark + savedForms["CRLF"](content)
	}
	copied := must(LoadDir(filepath.Join(writeDir(t, onWindows), "elsewhere/envs/prod")))
	wantEqual(t, copied.SHA256(), got.SHA256())
	wantEqual(t, copied.Archive()["_up2/main.tf"], savedForms["CRLF"](call("./modules/tags")))
	wantOneHash(t, copied)
}

// State holds these hashes, so a change of them would redeploy every stack.
func TestHashesAreTheSameOnEverySystem(t *testing.T) {
	t.Parallel()
	wantEqual(t, parse("locals {}").SHA256(), "bd3d3d51e20b474f0f101763ee720a107efc7e20312767cdcad3f6251aefaadd")
	wantEqual(t, must(LoadDir(writeDir(t, Archive{"main.tf": call("./m"), "m/a.tf.json": "{ }"}))).SHA256(),
		"edde07ddd82f9a483bf207be65d599ced9137f853950d0ed4b58d556dca5ffae")
}

func TestFlatDirectoryGoesInline(t *testing.T) {
	t.Parallel()
	dir := writeDir(t, Archive{
		"a.tf": "terraform {}\n# no final newline", "b.tf": "", "c.tf": "terraform {}\nlocals {}\n", ".extension": "{}",
	})
	got := must(LoadDir(dir))
	text, _ := got.Inline()
	wantEqual(t, text, "terraform {}\n# no final newline\nterraform {}\nlocals {}\n")
	wantEqual(t, got.HasConsoleForm(), true)
	wantOneHash(t, got)
	const message = "on %s line 2, and %s: not .terraform/modules/m/main.tf:4"
	located := got.Locate(fmt.Sprintf(message, "template.tf", "main.tf:4,1-7"))
	wantEqual(t, located, fmt.Sprintf(message, filepath.Join(dir, "a.tf"), filepath.Join(dir, "c.tf")+":2"))
	wantEqual(t, must(Decode("link", must(got.Zip()))).Locate("c.tf:2"), filepath.Join("link", "c.tf")+":2")
}

func TestWhatCannotGoInline(t *testing.T) {
	t.Parallel()
	comment := func(size int) string { return strings.Repeat("#", size-1) + "\n" }
	for name, c := range map[string]struct {
		files        Archive
		inline, text bool
	}{
		"at the limit":   {Archive{"a.tf": comment(MaxInlineBytes)}, true, true},
		"over the limit": {Archive{"a.tf": comment(MaxInlineBytes), "b.tf": "#"}, false, true},
		"override":       {Archive{"a.tf": "#", "override.tf": "#"}, false, false},
		"both syntaxes":  {Archive{"a.tf": "#", "b.tf.json": "{}"}, false, false},
		"module":         {Archive{"a.tf": call("./m"), "m/a.tf": "#"}, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			got := must(LoadDir(writeDir(t, c.files)))
			_, inline := got.Inline()
			_, text := got.Text()
			wantEqual(t, []bool{inline, text}, []bool{c.inline, c.text})
			wantOneHash(t, got)
		})
	}
}

func TestJSONIsMinifiedOnlyToFit(t *testing.T) {
	t.Parallel()
	const compact = `{"locals":{"z":"<a> & \u00e9","a":1.50}}`
	got := parse("{" + strings.Repeat(" ", MaxInlineBytes) + "\n" + compact[1:])
	text, _ := got.Inline()
	wantEqual(t, text, compact)
	wantOneHash(t, got)
	wantEqual(t, got.Locate("on main.tf.json line 1, in locals"), "on body, in locals")
	wantEqual(t, parse(chineseJSON).Locate("on main.tf.json line 3"), "on body line 3")
}

func TestAnEditIsSeenWhateverTheClockSays(t *testing.T) {
	t.Parallel()
	dir := writeDir(t, Archive{"main.tf": `variable "a" {}`})
	name := filepath.Join(dir, "main.tf")
	before, modified := must(LoadDir(dir)), must(os.Stat(name)).ModTime()
	if must(LoadDir(dir)) != before {
		t.Error("an unchanged directory was assembled again")
	}
	wantEqual(t, os.WriteFile(name, []byte(`variable "b" {}`), 0o600), nil)
	wantEqual(t, os.Chtimes(name, modified, modified), nil)
	wantEqual(t, must(LoadDir(dir)).Variables()[0].Name, "b")
}

func TestDirectoryProblemsNameTheUsersFile(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		files Archive
		want  []string
	}{
		"syntax": {Archive{"a.tf": "\n!", "b.tf.json": "{\n\n!}"}, []string{"a.tf:2:", "b.tf.json:3:"}},
		"in a module": {
			Archive{"a.tf": call("./m"), "m/b.tf": `locals { a = file(1) }`}, []string{filepath.Join("m", "b.tf:1:")},
		},
		"missing module": {Archive{"a.tf": call("../gone")}, []string{"a.tf:2:", `module "m" is missing`}},
		"module cycle":   {Archive{"a.tf": call("./m"), "m/b.tf": call("../")}, []string{"b.tf:2:", "leads back"}},
		"no template":    {Archive{"sub/a.tf": ""}, []string{"no .tf or .tf.json file"}},
		"blueprint": {
			Archive{"blueprint.yaml": "tosca_definitions_version: 1"}, []string{"blueprint.yaml:1:", "AOS"},
		},
	} {
		t.Run(name, func(t *testing.T) { wantError(t, refusal(LoadDir(writeDir(t, c.files))), c.want...) })
	}
	wantError(t, refusal(LoadDir("no-such-dir")), "no-such-dir: cannot be read as a directory")
}

func TestZips(t *testing.T) {
	t.Parallel()
	decode := func(files Archive) (*Template, error) { return Decode("link", must(files.Zip("zip"))) }
	clean := must(decode(Archive{"a.tf": call("./m"), "m/a.tf": "#"}))
	untidy := must(decode(Archive{"a.tf": call("./m"), `m\a.tf`: "#", "m/": "", "logo.png": "\xff"}))
	wantEqual(t, untidy.SHA256(), clean.SHA256())

	wantError(t, refusal(decode(Archive{"a.tf": "#", "a.tfvars": ""})), "no .tfvars")
	wantError(t, refusal(decode(Archive{"a.tf": call("../m")})), "is missing")
	wantError(t, refusal(decode(Archive{"../a.tf": "#"})), `"../a.tf"`)
	wantError(t, refusal(decode(Archive{"app/a.tf": "#"})), "top level")
	wantError(t, refusal(decode(Archive{"blueprint.json": `{"tosca_definitions_version": 1}`})), "AOS")
	wantError(t, refusal(Decode("link", must(clean.Zip())[:40])), "cannot be unpacked")
}

func TestArchiveHashCoversEveryFile(t *testing.T) {
	t.Parallel()
	hash := Archive{"a.rego": "x\n", "b.bin": "\xff\n"}.SHA256()
	wantEqual(t, Archive{"a.rego": byteOrderMark + "x\r\n", "b.bin": "\xff\n"}.SHA256(), hash)
	for _, other := range []Archive{
		{"a.rego": "x\n", "b.bin": "\xff\r\n"},
		{"c.rego": "x\n", "b.bin": "\xff\n"},
		{"a.rego": "x\n"},
	} {
		if other.SHA256() == hash {
			t.Errorf("%q has the same hash", other)
		}
	}
}
