package template

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"
)

const (
	rfsSource = `"huawei.com/provider/huaweicloud"`
	publicVPC = `terraform {
  required_version = ">= 1.9"
  required_providers {
    huaweicloud = { source = "huaweicloud/huaweicloud", version = ">= 1.60" }
  }
}
resource "huaweicloud_vpc" "main" {}
`
)

func portDir(t *testing.T, files Archive, values Values) *Template {
	t.Helper()
	return must(LoadDir(writeDir(t, files))).Port(func(name string) cty.Value { return values[name] })
}

var anySeal = regexp.MustCompile(`# Ported for.*\n|,? ?"//": "Ported for[^"]*"`)

// sentWords returns what is sent of a file, without its seal and with its white space reduced.
func sentWords(t *testing.T, tpl *Template, name string) string {
	t.Helper()
	if err := tpl.Check(); err != nil {
		t.Fatal(err)
	}
	wantOneHash(t, tpl)
	return strings.Join(strings.Fields(anySeal.ReplaceAllString(tpl.Archive()[name], "")), " ")
}

func TestPortingOfSettings(t *testing.T) {
	t.Parallel()
	const (
		own   = `{"condition": "${var.a > 0}", "error_message": "x"}`
		other = `{"condition": "${var.a > var.b}", "error_message": "x"}`
	)
	for name, c := range map[string]struct{ text, want string }{
		"public address and newer Terraform": {
			publicVPC,
			`terraform { required_providers { huaweicloud = { source = $, ` +
				`version = ">= 1.60" } } } resource "huaweicloud_vpc" "main" {}`,
		},
		"no requirement": {
			`data "huaweicloud_zones" "all" {} # no line end`,
			`data "huaweicloud_zones" "all" {} # no line end terraform { required_providers { huaweicloud = { ` +
				`source = $ } } }`,
		},
		"another name, a host, and one line": {
			"terraform {\n required_providers { hw = " +
				"{ \"source\" = \"registry.terraform.io/HuaweiCloud/huaweicloud\" } }\n}\nprovider \"kubernetes\" {}",
			`terraform { required_providers { kubernetes = { source = "huawei.com/provider/kubernetes" } hw = { ` +
				`"source" = $ } } } provider "kubernetes" {}`,
		},
		"only a constraint": {
			"terraform {\n required_providers {\n huaweicloud = \">= 1\"\n }\n}",
			`terraform { required_providers { huaweicloud = { source = $, version = ">= 1" } } }`,
		},
		"no source": {
			"terraform {\n required_providers {\n huaweicloud = {\n configuration_aliases = [huaweicloud.b]\n }\n }\n}",
			`terraform { required_providers { huaweicloud = { source = $, ` +
				`configuration_aliases = [huaweicloud.b] } } }`,
		},
		"validations": {
			"variable \"a\" {\n validation {\n condition = var.a > local.b\n }\n validation {\n" +
				" condition = var.a > 0\n }\n" +
				" validation {\n condition = var.a > 1\n error_message = var.b\n }\n}",
			`variable "a" { validation { condition = var.a > 0 } }`,
		},
		"JSON": {
			`{"terraform": {"required_providers": {"huaweicloud": {"source": "huaweicloud/huaweicloud"}}, ` +
				`"required_version": "1.9.0"}}`,
			`{"terraform": {"required_providers": {"huaweicloud": {"source": $}}}}`,
		},
		"JSON without settings": {
			`{"resource": {"huaweicloud_vpc": {"a": {}}}}`,
			`{"resource": {"huaweicloud_vpc": {"a": {}}}, "terraform": { "required_providers": { "huaweicloud": ` +
				`{ "source": $ } } }}`,
		},
		"JSON with only a version": {
			`{"terraform": [{"required_version": ">= 1.9"}], "provider": {"huaweicloud": {}}}`,
			`{"terraform": [{"required_providers": { "huaweicloud": { "source": $ } }}], "provider": ` +
				`{"huaweicloud": {}}}`,
		},
		"JSON validations": {
			`{"variable": {"a": {"validation": [` + strings.Join([]string{other, own, other, other}, ", ") +
				`]}, "c": {"validation": ` + other + `}}}`,
			`{"variable": {"a": {"validation": [ ` + own + `]}, "c": {}}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			for _, text := range []string{c.text, savedForms["CRLF"](c.text)} {
				ported := parse(text).Port(NoArguments)
				want := strings.NewReplacer("${", "${", "$", rfsSource).Replace(c.want)
				wantEqual(t, sentWords(t, ported, ported.files[0].path), want)
				wantEqual(t, ported.SHA256(), parse(c.text).SHA256())
				wantEqual(t, ported.Warnings(), nil)
			}
		})
	}
}

func TestWhatNeedsNoPortingIsSentAsWritten(t *testing.T) {
	t.Parallel()
	native := strings.NewReplacer(`"huaweicloud/huaweicloud"`, rfsSource, "1.9", "1.3").Replace(publicVPC)
	written := savedForms["CRLF"](native + "output \"a\" {\n  value = <<EOT\n${path.module}\nEOT\n}\n\n\n")
	sent, _ := parse(written).Port(NoArguments).Inline()
	wantEqual(t, sent, written)

	ported, _ := parse(publicVPC).Port(NoArguments).Inline()
	again, _ := parse(ported).Port(NoArguments).Inline()
	wantEqual(t, again, ported)
}

// The seal below was written by the first release that ports. However a later one ports, it must find the same hash.
func TestASealGivesTheHashOfTheSourceUntilTheTextIsEdited(t *testing.T) {
	t.Parallel()
	const source = `provider "huaweicloud" {}`
	const held = source + `
terraform {
  required_providers {
    huaweicloud = { source = "huawei.com/provider/huaweicloud" }
  }
}
# Ported for RFS from template_sha256 50b395c44697fd08ef3cc54ed78a4e1bf148c1c0342c3d2154f70a894804a128, ` +
		"with the result eb7f3885dbde9b877920c5146d72f1e0f2077ee4e2781d9f73177ddd53158935\n"
	wantEqual(t, parse(held).SHA256(), parse(source).SHA256())
	wantEqual(t, parse(savedForms["CRLF"](held)).SHA256(), parse(source).SHA256())
	for _, edited := range []string{held + "locals {}\n", strings.Replace(held, "{}", `{ alias = "a" }`, 1)} {
		if got := parse(edited); got.IsSealed() || got.SHA256() == parse(source).SHA256() {
			t.Errorf("an edit went unnoticed in:\n%s", edited)
		}
	}
}

func TestMessagesPointAtTheUsersLinesAfterPorting(t *testing.T) {
	t.Parallel()
	files := Archive{
		"a.tf": "terraform {\n  required_providers {\n  }\n}\nresource \"huaweicloud_vpc\" \"a\" {} # a.tf 5\n\n\n",
		"b.tf": "locals {\n  a = filemd5(\n\"t\"\n)\n  b = templatefile(\"t\", {\n x = 1 # b.tf 6\n})\n" +
			"  c = 1 # b.tf 8\n}",
		"t":        "one\n${upper(\nx\n)} # b.tf 7\n",
		"m/c.tf":   publicVPC + "locals {} # m/c.tf 8\n",
		"calls.tf": call("./m"),
	}
	marker := regexp.MustCompile(`# (\S+) (\d+)`)
	check := func(ported *Template, sent Archive, markers int) {
		for name, text := range sent {
			for i, line := range strings.Split(text, "\n") {
				if m := marker.FindStringSubmatch(line); m != nil {
					markers--
					located := ported.Locate(fmt.Sprintf("on %s line %d", name, i+1))
					wantEqual(t, located, "on "+filepath.Join(ported.name, m[1])+" line "+m[2])
				}
			}
		}
		wantEqual(t, markers, 0)
	}
	zipped := portDir(t, files, nil)
	check(zipped, zipped.Archive(), 5)
	delete(files, "calls.tf")
	flat := portDir(t, files, nil)
	text, _ := flat.Inline()
	check(flat, Archive{"main.tf": text}, 4)
}

func TestOnlyTheFilesThatATemplateNamesAreInlined(t *testing.T) {
	t.Parallel()
	files := Archive{"a": "<a>", "b": "<b>", "c": "<c>", "d.json": "<d>", "m/e": "<e>", "m/f": "<f>"}
	const variables = "variable \"name\" { default = \"a\" }\nvariable \"names\" {\n type = set(string)\n" +
		" default = [\"b\"]\n}\n"
	for name, c := range map[string]struct {
		code   string
		values Values
		want   string
	}{
		"a local":          {code: "locals {\n p = \"${path.module}/c\"\n x = file(abspath(local.p))\n}", want: "c"},
		"an absolute path": {code: `locals { x = file("${abspath(path.module)}/b") }`, want: "b"},
		"a default":        {code: `locals { x = file(var.name) }`, want: "a"},
		"a value": {
			code: `locals { x = file(var.name) }`, values: Values{"name": cty.StringVal("c")}, want: "c",
		},
		"for_each": {code: "resource \"a\" \"b\" {\n for_each = var.names\n x = file(each.key)\n}", want: "b"},
		"count": {
			code: "data \"a\" \"b\" {\n count = 2\n x = file([\"a\", \"c\", \"b\"][count.index])\n}", want: "ac",
		},
		"a fileset":  {code: `locals { x = [for f in fileset(".", "**/{*.json,e}") : file(f)] }`, want: "de"},
		"a filter":   {code: `locals { x = [for f in ["a", "gone"] : file(f) if fileexists(f)] }`, want: "a"},
		"a branch":   {code: `locals { x = var.name == "a" ? file(var.name) : file(".env") }`, want: "a"},
		"an attempt": {code: `locals { x = try(file("gone"), file("b")) }`, want: "b"},
		"a dynamic block": {
			code: "resource \"a\" \"b\" {\n dynamic \"d\" {\n for_each = var.names\n iterator = i\n" +
				" content { x = file(i.value) }\n }\n}", want: "b",
		},
		"through a module": {
			code: "module \"m\" {\n for_each = { x = \"f\" }\n source = \"./m\"\n name = each.value\n}", want: "f",
		},
	} {
		t.Run(name, func(t *testing.T) {
			all := Archive{
				"main.tf":   variables + c.code,
				"m/main.tf": variables + `locals { x = file("${path.module}/${var.name}") }`,
			}
			maps.Copy(all, files)
			ported := portDir(t, all, c.values)
			sent := sentWords(t, ported, "main.tf") + sentWords(t, ported, "m/main.tf")
			var inlined []string
			for _, m := range regexp.MustCompile(`<(\w)>`).FindAllStringSubmatch(sent, -1) {
				inlined = append(inlined, m[1])
			}
			wantEqual(t, strings.Join(inlined, ""), c.want)
			wantEqual(t, ported.NeedsArguments(), false)
			if left := must(Decode("sent", must(ported.Zip()))).Warnings(); strings.Contains(left.Error(), "function") {
				t.Error(left)
			}
		})
	}
}

func TestFilesThatAreNeverInlined(t *testing.T) {
	t.Parallel()
	files := Archive{
		"outside.txt": "SECRET",
		"root/binary": "\xff",
		"root/broken": "\n${",
		"root/calls":  "\n${file(\"gone\")}",
		"root/large":  strings.Repeat("x", MaxBytes/2),
		"root/loop":   `${templatefile("loop", {})}`,
	}
	for _, name := range []string{
		".env", ".env~", "sub/.env.prod", "prod.env",
		"terraform.tfstate.backup", "terraform.tfvars.bak", "a.TFVARS", "a.tfvars.json",
	} {
		files["root/"+name] = "SECRET"
	}
	dir := writeDir(t, files)
	for link, target := range map[string]string{"out": "../outside.txt", "up": "..", "env": ".env"} {
		if err := os.Symlink(target, filepath.Join(dir, "root", link)); err != nil {
			t.Skip(err)
		}
	}
	for want, expressions := range map[string][]string{
		"outside the template": {
			`file("../outside.txt")`, `file("out")`, `file("up/outside.txt")`, `try(file("~/.ssh/id_rsa"), "")`,
			`fileexists("../nothing")`, `fileset("..", "*")`,
			fmt.Sprintf("file(%q)", filepath.Join(dir, "outside.txt")),
		},
		"never sent": {
			`file(".env")`, `file(".env~")`, `file(".envrc")`, `file(".env-prod")`, `file("prod.env")`, `file("env")`,
			`filebase64("sub/.env.prod")`, `file("terraform.tfstate.backup")`, `filemd5("a.TFVARS")`,
			`templatefile("a.tfvars.json", {})`, `[for f in fileset(".", "*.bak") : file(f)]`,
		},
		`main.tf:2: file: there is no file "gone"`: {`file("gone")`},
		"calls:2: file: there is no file":          {`templatefile("calls", {})`},
		"not UTF-8":                                {`file("binary")`},
		"not a regular file":                       {`file("sub")`},
		"renders itself":                           {`templatefile("loop", {})`},
		"broken:2:":                                {`templatefile("broken", {})`},
		"larger than RFS allows":                   {`[file("large"), file("large"), file("large")]`},
	} {
		for _, expression := range expressions {
			text := "locals {\n  a = " + expression + "\n}"
			wantEqual(t, os.WriteFile(filepath.Join(dir, "root/main.tf"), []byte(text), 0o600), nil)
			ported := must(LoadDir(filepath.Join(dir, "root"))).Port(NoArguments)
			wantError(t, ported.Check(), want)
			if strings.Contains(ported.Archive()["main.tf"], "SECRET") {
				t.Errorf("%s was inlined", expression)
			}
		}
	}
}

func TestFunctionsInJSONAndInAZip(t *testing.T) {
	t.Parallel()
	files := Archive{"f/a": "<a>\"", "f/b": "<b>", "main.tf.json": `{"resource": {"terraform_data": {"x": {
		"input": "${file(\"f/a\")}",
		"dynamic": {"d": {"for_each": "${fileset(\"f\", \"b*\")}", "content": {"x": "${file(\"f/${d.value}\")}"}}}}}}}`}
	zipped := must(Decode("link", must(files.Zip("zip"))))
	for _, ported := range []*Template{portDir(t, files, nil), zipped.Port(NoArguments)} {
		wantEqual(t, sentWords(t, ported, "main.tf.json"),
			`{"resource": {"terraform_data": {"x": { "input": "${(\"<a>\\\"\")}", `+
				`"dynamic": {"d": {"for_each": "${(toset(compact([\"b\"])))}", `+
				`"content": {"x": "${({ \"f/b\" = \"<b>\" }[join(\"\\n\", [\"f/${d.value}\"])])}"}}}}}}}`)
	}
}

func TestTheHashCoversInlinedFilesToTheByte(t *testing.T) {
	t.Parallel()
	dir := writeDir(t, Archive{"main.tf": `locals { a = file("${path.module}/a.sh") }`, "a.sh": "x\n", "other": ""})
	port := func() *Template { return must(LoadDir(dir)).Port(NoArguments) }
	first := port()
	// State holds such hashes.
	wantEqual(t, first.SHA256(), "cc9aa86c6c4a8ac63233c313752048bfa8e4a48c3585da80b17eb63caf6f2ff9")
	wantEqual(t, os.WriteFile(filepath.Join(dir, "other"), []byte("y"), 0o600), nil)
	if port() != first {
		t.Error("the template was ported again, although nothing that it reads has changed")
	}
	wantEqual(t, os.WriteFile(filepath.Join(dir, "a.sh"), []byte("x\r\n"), 0o600), nil)
	if port().SHA256() == first.SHA256() {
		t.Error("an edit of the file went unnoticed")
	}
}

func TestVendoredModules(t *testing.T) {
	t.Parallel()
	const manifest = `{"Modules": [
		{"Key": "vpc", "Source": "registry.terraform.io/acme/vpc/huaweicloud", "Version": "1.2.0",
			"Dir": ".terraform/modules/vpc"},
		{"Key": "vpc.sub.m", "Source": "git::https://github.com/acme/tags.git//lib?ref=v1",
			"Dir": ".terraform/modules/vpc.sub.m/lib"}]}`
	files := func(source, constraint string) Archive {
		return Archive{
			"main.tf":    fmt.Sprintf("module \"vpc\" {\n  source = %q\n  version = %q\n}\n", source, constraint),
			manifestPath: manifest, vendorDir + "vpc/main.tf": publicVPC + `module "sub" { source = "./sub" }`,
			vendorDir + "vpc/sub/main.tf": call("github.com/acme/tags//lib?ref=v1"), vendorDir + "vpc/README.md": "",
			vendorDir + "vpc.sub.m/lib/main.tf": `locals { a = file("${path.module}/a") }`,
			vendorDir + "vpc.sub.m/lib/a":       "<a>",
		}
	}
	ported := portDir(t, files("acme/vpc/huaweicloud", "~> 1.0"), nil)
	wantEqual(t, sentWords(t, ported, "main.tf"), `module "vpc" { source = "./_modules/vpc" }`)
	wantEqual(t, sentWords(t, ported, "_modules/vpc/sub/main.tf"), `module "m" { source = "../../vpc.sub.m/lib" }`)
	wantEqual(t, sentWords(t, ported, "_modules/vpc.sub.m/lib/main.tf"), `locals { a = ("<a>") }`)
	wantEqual(t, ported.SHA256(), "1231d702c6496976bae4251285bd094f2e896279f0d0feeb0a43b30702fb3779")
	wantEqual(t, ported.localCalls(rootDir), map[string]string{"vpc": "_modules/vpc"})

	outdated := portDir(t, files("acme/vpc/huaweicloud", "~> 2.0"), nil).Check()
	wantError(t, outdated, "main.tf:2:", "version 1.2.0", `" get`)
	fromElsewhere := portDir(t, files("other/vpc/huaweicloud", "~> 1.0"), nil).Check()
	wantError(t, fromElsewhere, "another source", "terraform -chdir=")
	missing := portDir(t, Archive{"main.tf": call("git::https://SECRET@example.com/m")}, nil).Check()
	wantError(t, missing, "has not been downloaded", "terraform -chdir=")
	wantEqual(t, []bool{OnlyAbsent(missing), strings.Contains(missing.Error(), "SECRET")}, []bool{true, false})
	wantError(t, refusal(LoadDirAsWritten(ported.name)), "remote source")
}

func TestWhatRestsOnDocumentationIsAWarning(t *testing.T) {
	t.Parallel()
	pinned := strings.Replace(publicVPC, ">= 1.60", "1.60.0", 1)
	for want, files := range map[string]Archive{
		"main.tf:2: count is above the limit of 1024": {
			"main.tf": "resource \"terraform_data\" \"b\" {\n  count = 1025\n}",
		},
		"main.tf:51: module \"m50\" is one more": {
			"main.tf": numbered(MaxModules+1, "module \"m%d\" { source = \"rf://m\" }\n"),
		},
		"main.tf:4: this validation may not be enforced": {
			"main.tf": "resource \"terraform_data\" \"b\" {}\nvariable \"a\" {\n validation {\n" +
				" condition = var.a == terraform_data.b.id\n }\n}",
		},
		"limit of 3 levels": {
			"main.tf": call("./m"), "m/a.tf": call("./m"), "m/m/a.tf": call("./m"), "m/m/m/a.tf": call("rf://m"),
		},
		"main.tf:1: RFS has no provider hashicorp/random":    {"main.tf": `resource "random_id" "a" {}`},
		"main.tf:4: provider \"huaweicloud\" is pinned":      {"main.tf": pinned},
		"main.tf:1: RFS does not allow the function abspath": {"main.tf": `locals { a = abspath(".") }`},
		"its path is unknown": {
			"main.tf": `locals { a = try(file(terraform_data.a.output), "") }`,
		},
		"unknown or sensitive": {
			"main.tf": "variable \"a\" {\n sensitive = true\n default = \"a\"\n}\nlocals { a = file(var.a) }",
		},
		"DB.TF: is left out": {"main.tf": "locals {}", "DB.TF": ""},
	} {
		ported := portDir(t, files, nil)
		wantEqual(t, ported.Check(), nil)
		wantEqual(t, len(ported.Warnings()), 1)
		wantError(t, ported.Warnings(), want)
	}
	unported := parse(publicVPC + `locals { a = file("a") }`)
	wantEqual(t, unported.Check(), nil)
	wantError(t, unported.Warnings(), "body:4: RFS has no provider huaweicloud/huaweicloud",
		"body:8: RFS does not allow the function file")
}

func TestAutoVariablesAreThoseThatTerraformWouldLoad(t *testing.T) {
	t.Parallel()
	variables, unparsed := must(LoadDir(writeDir(t, Archive{
		"main.tf": "locals {}", "terraform.tfvars": "a = 1\nb = 1", "a.auto.tfvars.json": `{"b": 2}`,
		"z.auto.tfvars": "!", "prod.tfvars": "c = 3",
	}))).AutoVariables()
	var got []string
	for _, v := range variables {
		got = append(got, v.Name+" "+filepath.Base(v.File))
	}
	wantEqual(t, slices.Concat(got, []string{filepath.Base(unparsed[0])}),
		[]string{"a terraform.tfvars", "b a.auto.tfvars.json", "z.auto.tfvars"})
}

func TestCheckingATemplateDoesNotChangeHowItIsPorted(t *testing.T) {
	t.Parallel()
	const code = `locals { x = [for f in true ? [lower("A")] : [] : try(file("${f}.txt"), "")] }`
	written := must(LoadDir(writeDir(t, Archive{"main.tf": code, "a.txt": "<a>"})))
	_, err := written.Lint()
	wantEqual(t, err, nil)
	wantEqual(t, strings.Contains(sentWords(t, written.Port(NoArguments), "main.tf"), "<a>"), true)
}

func TestAFileThatAnUnknownValueMaySkipLeavesTheHashOpen(t *testing.T) {
	t.Parallel()
	const variables = "variable \"on\" {}\nvariable \"name\" {}\n"
	for _, code := range []string{
		`locals { x = var.on ? file(var.name) : "" }`,
		"resource \"a\" \"b\" {\n count = var.on ? 1 : 0\n x = file(var.name)\n}",
		"module \"m\" {\n source = \"./m\"\n for_each = var.on ? { a = 1 } : {}\n name = var.name\n}",
	} {
		files := Archive{
			"main.tf": variables + code, "a": "<a>",
			"m/main.tf": "variable \"name\" {}\nlocals { x = file(var.name) }",
		}
		for _, name := range []string{"a", "gone"} {
			atPlan := portDir(t, files, Values{"on": cty.UnknownVal(cty.Bool), "name": cty.StringVal(name)})
			wantEqual(t, atPlan.Check(), nil)
			wantEqual(t, atPlan.NeedsArguments(), true) // or the plan would promise a hash that the apply cannot keep
		}
		off := portDir(t, files, Values{"on": cty.False, "name": cty.StringVal("a")})
		on := portDir(t, files, Values{"on": cty.True, "name": cty.StringVal("a")})
		wantEqual(t, off.SHA256() == on.SHA256(), false)
		wantEqual(t, off.NeedsArguments() || on.NeedsArguments(), false)
		wantError(t, portDir(t, files, Values{"on": cty.True, "name": cty.StringVal("gone")}).Check(), "no file")
	}
}
