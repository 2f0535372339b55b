package main

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/provider"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// beMock makes the test's binary the program itself, so that it can be killed.
const beMock = "RFSMOCK_TEST_BE_MOCK"

func TestMain(m *testing.M) {
	if os.Getenv(beMock) != "" {
		main()
		return
	}
	m.Run()
}

// rehearsal is a user who follows the guide to testing offline, with the mock in a process of its own.
type rehearsal struct {
	t        *testing.T
	dir      string
	mock     *exec.Cmd
	endpoint string
}

func startRehearsal(t *testing.T, scenario string) *rehearsal {
	r := &rehearsal{t: t, dir: t.TempDir()}
	r.edit(scenario)
	r.endpoint = r.start()
	t.Cleanup(r.kill)
	return r
}

func (r *rehearsal) must(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}

func (r *rehearsal) edit(scenario string) {
	r.must(os.WriteFile(filepath.Join(r.dir, "scenario.hcl"), []byte(scenario), 0o600))
}

func (r *rehearsal) start() (endpoint string) {
	program, err := os.Executable()
	r.must(err)
	args := []string{"-state", "mock-state", "-scenario", "scenario.hcl"}
	if acctest.Readings() != (rfsmock.Readings{}) {
		args = append(args, "-other-readings")
	}
	r.mock = exec.CommandContext(r.t.Context(), program, args...)
	r.mock.Dir, r.mock.Stderr = r.dir, r.t.Output()
	r.mock.Env = append(os.Environ(), beMock+"=1")
	out, err := r.mock.StdoutPipe()
	r.must(err)
	r.must(r.mock.Start())
	return printedEndpoint(r.t, bufio.NewScanner(out))
}

func (r *rehearsal) kill() {
	_ = r.mock.Process.Kill() // the end of the test's context may have done so
	_ = r.mock.Wait()
}

func (r *rehearsal) killAndRestart() {
	r.t.Helper()
	r.kill()
	if endpoint := r.start(); endpoint != r.endpoint {
		r.t.Fatalf("the mock has moved from %s to %s", r.endpoint, endpoint)
	}
}

// workspace holds a copy of an example, with each of its provider blocks pointed at the mock.
func (r *rehearsal) workspace(dir string, aliases ...string) *acctest.Workspace {
	const endpoints = "{ rfs = %[1]q, iam = %[1]q, sts = %[1]q, obs = %[1]q, organizations = %[1]q }"
	// This mock gives only its keys and region, which every mock shares.
	service := acctest.StartMock(r.t).With("endpoints", fmt.Sprintf(endpoints, r.endpoint))
	w := service.Workspace(func() (tfprotov6.ProviderServer, error) { return provider.NewServer("test"), nil })
	r.must(os.CopyFS(w.Dir, os.DirFS(filepath.Join(examplesDir, dir))))
	// The provider runs in the test's directory, and not in the CLI's.
	w.Config(strings.ReplaceAll(w.Read("main.tf"), "${path.module}", "${abspath(path.module)}"))
	overrides := []string{service.ProviderBlock()}
	for _, alias := range aliases {
		overrides = append(overrides, service.ProviderBlock(fmt.Sprintf("alias = %q", alias)))
	}
	w.Write("provider.tf", "")
	w.Write("mock_override.tf", strings.Join(overrides, ""))
	return w
}

const examplesDir = "../../../examples"

func TestRehearsingFailuresAndDrift(t *testing.T) {
	t.Parallel()
	r := startRehearsal(t, "")
	w := r.workspace("rehearsal")
	w.Apply()

	r.edit(w.Read("scenarios/failed-deployment.hcl"))
	w.TryApply("-var=team=orders").Fails("DEPLOYMENT_FAILED", "Quota exceeded for resources: router")
	r.killAndRestart()
	r.edit("")
	w.Apply("-var=team=orders").Says("1 changed")

	drift := w.Read("scenarios/drift.hcl")
	r.edit(drift)
	w.Apply("-var=team=orders", "-var=detect_drift=true").Says("~ huaweicloud_vpc.main", "1 changed")
	r.killAndRestart()
	w.ExpectNoChanges("-var=team=orders", "-var=detect_drift=true")

	r.edit(w.Read("scenarios/read-only.hcl"))
	w.TryApply().Fails("No preview", "Policy doesn't allow")

	r.edit(w.Read("scenarios/failed-deletion.hcl"))
	w.TryApply("-destroy").Fails("DELETION_FAILED", "The VPC still has a subnet")
	r.edit("")
	w.Destroy().Says("1 destroyed")
}

func TestRehearsingAHang(t *testing.T) {
	t.Parallel()
	r := startRehearsal(t, "")
	w := r.workspace("rehearsal")
	w.Apply()

	r.edit(w.Read("scenarios/hang.hcl"))
	apply := w.Start("apply", "-auto-approve", "-var=team=orders")
	deadline := time.Now().Add(3 * time.Minute)
	for !r.hasSaved("UPDATE_IN_PROGRESS") {
		if time.Now().After(deadline) {
			t.Fatal("the update never began")
		}
		time.Sleep(200 * time.Millisecond)
	}
	apply.Interrupt()
	apply.Wait().Exits(1)
	r.killAndRestart()
	r.edit("")
	w.Apply("-var=team=orders").Says("DEPLOYMENT_FAILED", "1 changed")
}

// hasSaved reports whether the mock's state has a word in it.
func (r *rehearsal) hasSaved(word string) bool {
	state, err := os.ReadFile(filepath.Join(r.dir, "mock-state", "rfsmock.objects"))
	r.must(err)
	return strings.Contains(string(state), word)
}

func TestRehearsingAnOrganization(t *testing.T) {
	t.Parallel()
	const production, staging = "11111111111111111111111111111111", "22222222222222222222222222222222"
	r := startRehearsal(t, "")
	w := r.workspace("organization-baseline")
	w.Env = []string{"TF_VAR_root_id=" + rfsmock.RootID, fmt.Sprintf("TF_VAR_canary_accounts=[%q]", production)}
	healthy := w.Read("scenario.hcl")
	r.edit(healthy)
	w.Apply()

	const change = `-var=alert_emails=["oncall@example.com"]`
	r.edit(strings.Replace(healthy, "# fail", "fail", 1))
	failures, untouched := "2 instances failed", "4 unchanged elements hidden"
	if stopsAfterFirstRegion := acctest.Readings() != (rfsmock.Readings{}); stopsAfterFirstRegion {
		failures, untouched = "1 instance failed", "2 unchanged elements hidden"
	}
	w.TryApply(change).Fails(failures, "cn-east-3/"+staging, "The account is in arrears")
	r.killAndRestart()
	r.edit(healthy)
	w.Apply(change).Says("1 changed", untouched)

	member := r.workspace("organization-baseline/member", "member")
	member.Apply("-var=account_id=" + production)
	ids, _ := member.Outputs()["vpc_ids"].(map[string]any)
	if len(ids) != 2 || ids["cn-east-3"] == ids["cn-north-4"] {
		t.Errorf("the account's networks are %v, want one in each of two regions", ids)
	}
}
