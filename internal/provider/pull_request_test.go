package provider_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/open-policy-agent/opa/v1/rego"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// pipeline runs the steps of the guide for pull requests.
type pipeline struct {
	t               *testing.T
	workspace       *acctest.Workspace
	program, policy string
}

// review is what the pipeline makes of one plan.
type review struct {
	// alone is the summary of the saved plan, and withLog that of the plan and its log.
	alone, withLog string
	// verdict is the policy's, as JSON.
	verdict string
}

func (p pipeline) review(args ...string) review {
	p.t.Helper()
	w := p.workspace
	plan := w.Plan(append(args, "-json")...)
	shown := w.Run("show", "-json", plan.File).Succeeds().Stdout
	w.Write("plan.json", shown)
	w.Write("plan.log", plan.Stdout)
	summarize := func(files ...string) string {
		command := exec.CommandContext(p.t.Context(), p.program, files...)
		command.Dir = w.Dir
		output, err := command.CombinedOutput()
		if err != nil {
			p.t.Fatalf("%v: %s", err, output)
		}
		return string(output)
	}
	return review{summarize("plan.json"), summarize("plan.json", "plan.log"), p.judge(shown)}
}

func (p pipeline) judge(shown string) string {
	p.t.Helper()
	var input any
	mustSucceed(p.t, json.Unmarshal([]byte(shown), &input))
	query := rego.Query(`{"deny": data.main.deny, "warn": data.main.warn}`)
	results, err := rego.New(query, rego.Module("policy.rego", p.policy), rego.Input(input)).Eval(p.t.Context())
	mustSucceed(p.t, err)
	verdict, err := json.Marshal(results[0].Expressions[0].Value)
	mustSucceed(p.t, err)
	return string(verdict)
}

// expectOnce checks that the text has each phrase exactly once.
func expectOnce(t *testing.T, text string, phrases ...string) {
	t.Helper()
	for _, phrase := range phrases {
		if count := strings.Count(text, phrase); count != 1 {
			t.Errorf("%q is there %d times:\n%s", phrase, count, text)
		}
	}
}

func reviewPullRequests(t *testing.T, examples ...example) {
	t.Helper()
	m := acctest.StartMock(t)
	w := m.Workspace(factory)
	p := pipeline{t, w, filepath.Join(t.TempDir(), "summary"), examples[0].files["policy.rego"]}
	const source = examplesDir + "/pull-requests/summary"
	build := exec.CommandContext(t.Context(), "go", "build", "-buildvcs=false", "-o", p.program, source)
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	const destroyed = "**It is destroyed, with everything in it.**"

	t.Log("new stacks")
	w.Config(firstChain.text())
	r := p.review()
	expectOnce(t, r.withLog, "that change: 3", "replace: **0**", "+ "+shopDatabase, "+ huaweicloud_vpc.main")
	expectOnce(t, r.verdict, `{"deny":[],"warn":[]}`)
	w.Apply()

	t.Log("a replacement that runs down the chain")
	edited := firstChain
	edited.cidr = "10.1.0.0/16"
	w.Config(edited.text())
	r = p.review()
	expectOnce(t, r.alone, "replace: **3**", "until apply: 2", "-/+ huaweicloud_vpc.main (cidr",
		"` rfs_stack.database `\n\n**Its deployment may delete or replace resources.**")
	expectOnce(t, r.withLog, "-/+ huaweicloud_vpc.main", "-/+ "+shopDatabase, "-/+ huaweicloud_compute_instance.web[1]")
	expectOnce(t, r.verdict, "rfs_stack.database has a forecast that destroys resources")

	t.Log("a previewed replacement of the database, and a stack that leaves the configuration")
	edited = firstChain
	edited.databaseSubnet = "web"
	withoutServers, _, _ := strings.Cut(edited.text(), `resource "rfs_stack" "servers"`)
	w.Config(strings.Replace(withoutServers, `"west"`, `"west", "north"`, 1))
	r = p.review()
	expectOnce(t, r.alone, "-/+ "+shopDatabase, "` rfs_stack.servers `\n\n"+destroyed)
	expectOnce(t, r.withLog, "  - huaweicloud_compute_instance.web[1]", "-/+ "+shopDatabase, "RFS prices")
	expectOnce(t, r.verdict, "rfs_stack.database may lose "+shopDatabase+" (replace)", "rfs_stack.servers is destroyed")

	t.Log("a caller who gets no preview")
	w.Use(m.As(m.AddCredential(rfsmock.Credential{Rights: rfsmock.ReadOnly})))
	w.Config(edited.text())
	r = p.review()
	expectOnce(t, r.alone, "` rfs_stack.database `\n\n**The saved plan has no preview")
	expectOnce(t, r.verdict, `"deny":[]`, "does not list what changes inside rfs_stack.database")

	t.Log("a rename and -replace, with previews switched off")
	w.Use(m.Service, "preview_changes = false")
	renamed := strings.Replace(firstChain.text(), `name = "servers"`, "name = \"web\"\npreview_changes = false", 1)
	w.Config(renamed)
	r = p.review("-replace=rfs_stack.database")
	expectOnce(t, r.alone, "` rfs_stack.servers `\n\n"+destroyed, "` rfs_stack.database `\n\n"+destroyed,
		"  - "+shopDatabase)
	expectOnce(t, r.withLog, "  - huaweicloud_compute_instance.web[1]", "  - "+shopDatabase)
	expectOnce(t, r.verdict, "may switch previews off", "rfs_stack.servers sets preview_changes = false",
		"rfs_stack.servers is destroyed")

	t.Log("terraform destroy")
	w.Use(m.Service)
	w.Config(firstChain.text())
	r = p.review("-destroy")
	expectOnce(t, r.withLog, "replace: **3**", "  - huaweicloud_vpc.main", "  - "+shopDatabase)
	expectOnce(t, r.verdict, "rfs_stack.network is destroyed")

	t.Log("an update in place")
	expectOnce(t, p.judge(updateOfABucket), `"deny":[]`)

	t.Log("preview_changes that only the apply knows")
	expectOnce(t, p.judge(previewsDecidedLater), "a may switch previews off during the apply")

	t.Log("a stack set, in which an update may be a replacement")
	s := newPreviewedSetStory(t)
	s.set(previewedSet("audit", "10.1.0.0/16"))
	s.Apply()
	s.set(previewedSet("access", "10.2.0.0/16"))
	p.workspace = s.Workspace
	r = p.review()
	expectOnce(t, r.alone, "replace: **1**",
		fmt.Sprintf("~ huaweicloud_vpc.main (cidr)\n        in %s/%s\n", north, member(1)))
	expectOnce(t, r.verdict, "may lose "+shopDatabase+" (update)",
		`may lose huaweicloud_obs_bucket.logs[\"audit\"] (delete)`)
	s.Write("later.tf", `resource "terraform_data" "later" { input = "access" }`)
	s.set(strings.Replace(previewedSet("access", "10.1.0.0/16"), `"access"`, "terraform_data.later.output", 1))
	r = p.review()
	expectOnce(t, r.alone, "replace: **1**", "**Its rollout may delete or replace resources.**")
	expectOnce(t, r.verdict, setAddress+" has a rollout that the saved plan does not list")
	r = p.review("-destroy")
	expectOnce(t, r.withLog, destroyed, "  - "+shopDatabase)
	expectOnce(t, r.verdict, setAddress+" is destroyed")
}

const updateOfABucket = `{"resource_changes": [{"address": "a", "mode": "managed", "type": "rfs_stack", "change": {
  "actions": ["update"], "after": {"changes": [{"address": "huaweicloud_obs_bucket.b", "action": "update"}]}}}]}`

const previewsDecidedLater = `{"resource_changes": [{"address": "a", "mode": "managed", "type": "rfs_stack", "change": {
  "actions": ["update"], "after": {}, "after_unknown": {"changes": true, "preview_changes": true}}}]}`
