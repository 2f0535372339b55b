package provider_test

import (
	"archive/zip"
	"crypto/sha256"
	"fmt"
	"io"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

const passwordVariable = `
variable "password" {
  type      = string
  ephemeral = true
  default   = null
}
`

// unzippedPlan returns all that a saved plan holds.
func unzippedPlan(t *testing.T, w *acctest.Workspace, plan *acctest.SavedPlan) string {
	t.Helper()
	archive, err := zip.OpenReader(filepath.Join(w.Dir, plan.File))
	mustSucceed(t, err)
	defer func() { mustSucceed(t, archive.Close()) }()
	var all strings.Builder
	for _, file := range archive.File {
		entry, err := file.Open()
		mustSucceed(t, err)
		data, err := io.ReadAll(entry)
		mustSucceed(t, err)
		all.Write(data)
	}
	return all.String()
}

func TestStackSecretsAreFoundNowhere(t *testing.T) {
	t.Parallel()
	acctest.Require(t, acctest.WriteOnlyArguments)
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	// Every password holds the mark, and so does every way of escaping one.
	const mark = "pl4nted"
	password := func(which string) string { return mark + `-"${` + which }
	link := m.PutObject("files", "login.tf", []byte(loginTemplate))
	address, err := url.Parse(link)
	mustSucceed(t, err)
	signature := address.Query().Get("Signature")

	search := func(place, text string, alsoFor ...string) {
		t.Helper()
		for _, secret := range append(alsoFor, mark, fmt.Sprintf("%x", sha256.Sum256([]byte(password("first"))))[:16]) {
			if at := strings.Index(text, secret); at >= 0 {
				t.Errorf("%s holds %q: %s", place, secret, text[max(0, at-300):min(len(text), at+100)])
			}
		}
	}
	inspect := func(result *acctest.Result) *acctest.Result {
		t.Helper()
		search("the output", result.Output, signature, url.QueryEscape(signature))
		search("the log", result.Log, signature, url.QueryEscape(signature))
		return result
	}
	apply := func(which string) *acctest.Result {
		t.Helper()
		w.Env = []string{"TF_VAR_password=" + password("at plan time")}
		plan := w.Plan()
		inspect(plan.Result)
		search("the saved plan", unzippedPlan(t, w, plan))
		w.Env = []string{"TF_VAR_password=" + password(which)}
		result := inspect(w.TryApply(plan.File))
		search("state", w.Read("terraform.tfstate"))
		return result
	}
	config := func(version int) string {
		return passwordVariable +
			stackBlock("login", fmt.Sprintf("template_uri = %q", link), `vars = { name = "admin" }`,
				"vars_wo = { password = var.password }", fmt.Sprint("vars_wo_version = ", version),
				"enable_auto_rollback = true")
	}
	expectDeployed := func(which string) {
		t.Helper()
		deployed := heldStack(t, m, "login").Outputs["login"]
		expectEncoding(t, "the deployed login", deployed, fmt.Sprintf("%q", "admin:"+password(which)))
	}

	w.Config(config(1))
	if created := apply("first").Succeeds(); !strings.Contains(created.Log, "DeployStack") {
		t.Fatalf("the log does not show the deployment:\n%s", created.Log)
	}
	expectDeployed("first")
	inspect(w.ExpectNoChanges("-var=password=" + password("unnoticed")))

	mustSucceed(t, m.Colleague().Deploy("login", rfsmock.Content{
		Template: loginTemplate, Vars: map[string]string{"name": "theirs", "password": password("theirs")},
	}))
	w.Config(config(2))
	apply("second").Succeeds()
	expectDeployed("second")

	complaint := fmt.Sprintf("the password %s (%[1]q) is too weak", password("third"))
	m.SetRules("", failingOn(engine.OpUpdate, "admin", complaint))
	w.Config(config(3))
	apply("third").Fails("the password (sensitive value)", "is too weak")
	for _, plan := range heldStack(t, m, "login").Plans {
		search("the plan "+plan.Name+" in RFS", plan.Content.VarsBody)
	}

	w.Write("data.tf", `
data "rfs_stack" "login" { name = "login" }
data "rfs_stacks" "all" {}
data "rfs_stack_events" "login" { stack_name = "login" }
data "rfs_stack_resources" "login" { stack_name = "login" }`)
	m.SetRules("", engine.Rules{})
	w.Run("state", "rm", "rfs_stack.login").Succeeds()
	w.Write("import.tf", importStack("login", "login"))
	apply("fourth").Succeeds()
	expectDeployed("fourth")

	// The events still tell of the third password, which RFS no longer holds.
	apply("fourth").Succeeds()
	if !strings.Contains(w.Read("terraform.tfstate"), "withheld") {
		t.Error("the events do not say that a cause was withheld")
	}
	inspect(w.Destroy())
}

func TestStackRefusesToDropAnImportedSecretUnnoticed(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying)
	w := m.Workspace(factory)
	mustSucceed(t, m.Colleague().Deploy("login", rfsmock.Content{
		Template: twoSecretsTemplate, VarsBody: "name = \"a\"\npassword = \"theirs\"",
	}))
	configure := func(vars string) {
		w.Config(stackBlock("login", bodyArgument(twoSecretsTemplate), "vars = "+vars) + importStack("login", "login"))
	}
	configure(`{ name = "a" }`)
	w.Apply()
	w.ExpectNoChanges()

	configure(`{ name = "b" }`)
	w.TryApply().Fails(`"password"`, "would drop", "set it to null in vars")
	expectDeployments(t, m, map[string]int{"login": 1})

	configure(`{ name = "b", password = null }`)
	w.Apply()
	expectSecrets(t, m, "[null,null]")
}

func TestStackWithASecretCanIgnoreAllChanges(t *testing.T) {
	t.Parallel()
	m, w := deployedLogin(t, "-var=password=ours")
	w.Config(login("second", 2, "lifecycle { ignore_changes = all }"))
	w.ExpectNoChanges()
	w.Apply("-var=password=other")
	expectDeployments(t, m, map[string]int{"login": 1})
}

func TestStackBadSecretsFailValidationWithoutShowing(t *testing.T) {
	t.Parallel()
	acctest.Require(t, acctest.WriteOnlyArguments)
	w := acctest.StartMock(t).Workspace(factory)
	login := bodyArgument(loginTemplate) + "\n"
	expectRefusals(t, w, map[string]badStack{
		"public": {
			login + `vars_wo = { name = "pl4nted" }`,
			`vars_wo: the template must declare the variable "name" with sensitive = true`,
		},
		"undeclared": {login + `vars_wo = { passwort = "pl4nted" }`, `the nearest is "password"`},
		"wrong_type": {login + `vars_wo = { password = ["pl4nted"] }`, `vars_wo: wrong type for variable "password"`},
		"no_object":  {login + `vars_wo = "pl4nted"`, "vars_wo: must be an object"},
	})
	w.Run("validate").Fails().DoesNotSay("pl4nted")
}

func TestStackPassesEncryptedVariablesOn(t *testing.T) {
	t.Parallel()
	m := acctest.StartMock(t, replaying)
	w := m.Workspace(factory)
	config := func(ciphertext string) string {
		return stackBlock("login", bodyArgument(loginTemplate), `vars = { name = "admin" }`, fmt.Sprintf(
			`encrypted_vars = { password = { value = %q, encrypted_data_key = "0a0b", `+
				`kms_key_id = "00000000-0000-4000-8000-000000000001" } }`, ciphertext))
	}
	w.Config(config("c1"))
	w.Apply()
	mustSucceed(t, m.Colleague().UpdateSettings("login", func(s *rfsmock.Settings) { s.Description = "theirs" }))
	w.Apply()
	expectDeployments(t, m, map[string]int{"login": 1})

	w.Config(config("c2"))
	w.Apply()
	expectEncoding(t, "the deployed login", heldStack(t, m, "login").Outputs["login"], `"admin:c2"`)
	if body := string(m.Requests("DeployStack")[0].Body); !strings.Contains(body, `"cipher_text":"0a0b"`) {
		t.Errorf("the data key is not in %s", body)
	}
	expectQuietRefresh(t, m, w, 1)
}
