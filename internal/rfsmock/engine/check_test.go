package engine_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

func TestCheckRefuses(t *testing.T) {
	t.Parallel()
	type refusal struct{ template, want string }
	refused := []refusal{
		{"\nresource {", "Unclosed configuration block, on main.tf line 2"},
		{"{\n\"a\" 1}", "on main.tf.json line 2"},

		{"resource \"a\" \"b\" {\n provisioner \"local-exec\" {}\n}", `line 2: A template may not use "provisioner".`},
		{`{"resource": [{"a": {"b": [{}, {"provisioner": {"file": {}}}]}}]}`, `may not use "provisioner"`},
		{"removed {\n provisioner \"local-exec\" {}\n}", `may not use "provisioner"`},
		{"terraform {\n backend \"local\" {}\n}", `may not use "backend"`},
		{`{"terraform": {"cloud": {}}}`, `may not use "cloud"`},
		{"terraform {\n encryption {}\n}", `may not use "encryption"`},
		{`data "terraform_remote_state" "a" {}`, `may not use "terraform_remote_state"`},
		{"check \"a\" {\n data \"terraform_remote_state\" \"a\" {}\n}", `may not use "terraform_remote_state"`},

		{`resource "huaweicloud_obs_bucket_object" "a" {}`, `may not use "huaweicloud_obs_bucket_object"`},
		{`resource "huaweicloud_cce_chart" "a" {}`, `may not use "huaweicloud_cce_chart"`},
		{`resource "huaweicloud_dis_stream" "a" {}`, `may not use "huaweicloud_dis_stream"`},

		{`module "a" { source = "example/vpc/huaweicloud" }`, "Unsupported module source"},
		{`module "a" { source = "./${var.dir}" }`, "Unsupported module source"},
		{`module "a" { source = "../outside" }`, "No configuration files"},
		{`module "a" { source = "./" }`, "Modules nested too deeply"},

		{"{\"locals\": {\n\"a\": [\"${upper(file(\\\"x\\\"))}\"]}}", `.json line 2: A template may not call "file".`},
		{`{"locals": {"a": {"${basename(\"x\")}": 1}}}`, `may not call "basename"`},
		{`{"variable": {"a": {"validation": {"condition": "${file(1)}"}}}}`, `may not call "file"`},
		{`{"import": {"to": "a.b[file(1)]"}}`, `may not call "file"`},
		{`locals { a = core::file("x") }`, `may not call "file"`},
	}
	for _, name := range []string{
		"filebase64", "fileexists", "templatefile", "templatestring", "abspath", "dirname", "pathexpand",
	} {
		refused = append(refused, refusal{`locals { a = "-${` + name + `("x")}" }`, `may not call "` + name + `"`})
	}
	for _, test := range refused {
		if err := engine.Check(mainFile(test.template)); err == nil || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s\ngot %v, want %q", test.template, err, test.want)
		}
	}
}

func TestCheckFollowsModules(t *testing.T) {
	t.Parallel()
	files := mainFile(`module "a" { source = "./a" }`)
	files["a/main.tf"] = []byte(`locals { a = 1 }`)
	files["b/main.tf"] = []byte(`locals { b = file("x") }`)
	if err := engine.Check(files); err != nil {
		t.Errorf("with an unused directory: %v", err)
	}
	files["a_override.tf"] = []byte(`module "a" { source = "./b" }`)
	expect(t, fmt.Sprint(engine.Check(files)),
		`Unsupported function, on b/main.tf line 1: A template may not call "file".`)

	delete(files, "a_override.tf")
	for i := range 50 {
		files[fmt.Sprint(i, ".tf")] = fmt.Appendf(nil, `module "a%d" { source = "./a" }`, i)
	}
	expect(t, fmt.Sprint(engine.Check(files)), "Too many modules, on main.tf line 1: A template may call 50 modules.")
}

func TestCheckAcceptsLookalikes(t *testing.T) {
	t.Parallel()
	for _, template := range []string{
		`locals { file = "file(x) $${file(x)}" } # file("x")`,
		`resource "a" "provisioner" { backend = 1 }`,
		`resource "huaweicloud_cse_microservice_engine" "a" {}`,
		`{"//": "${file(1)}", "variable": {"a": {"default": "${file(1)}", "description": "${"}}}`,
		`module "a" { source = "rf://rfs.example.com/private/1/a?version==1.0.0" }`,
	} {
		if err := engine.Check(mainFile(template)); err != nil {
			t.Errorf("%s: %v", template, err)
		}
	}
}
