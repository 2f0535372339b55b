package rfsmock_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

func keepingCaller(t *testing.T, dir string) caller {
	t.Helper()
	c := newCaller(t, rfsmock.Config{})
	_, err := c.mock.KeepState(dir)
	c.must(err)
	return c
}

// afterKill starts another mock on what dir holds now, which is all that a killed one would leave.
func (c caller) afterKill(dir string) caller {
	c.t.Helper()
	c.must(c.mock.SaveState()) // so that no save is under way during the copy
	left := c.t.TempDir()
	c.must(os.CopyFS(left, os.DirFS(dir)))
	return keepingCaller(c.t, left)
}

func TestARestartKeepsEverything(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	c := keepingCaller(t, dir)
	c.createTemplate("network").ok()
	c.createEmpty().ok()
	c.deploy("").ok()
	c.settled()
	green := rfsmock.Content{Template: vpcTemplate, VarsBody: `name = "green"`}
	c.must(c.mock.Colleague().CreatePlan("network", "next", green))
	c.createSet(ownAgencies, `"stack_set_description": ""`, `"vars_body": "name = \"red\""`).ok()
	c.createInstances(into([]int{1}), `"operation_preferences": {"failure_tolerance_count": 0}`).ok()
	c.mock.SettleStackSets()
	c.createHook(`hook_result := {"is_passed": false}`, onAllStacks(true)).ok()
	c.mock.PutObject("artifacts", "not UTF-8 \xff", []byte(strings.Repeat("\xfe", 5000)))
	link := c.templateLink().text("Location")

	restarted := c.afterKill(dir)
	if diff := rfsmock.KeptDiff(c.mock, restarted.mock); diff != "" {
		t.Errorf("-before +after:\n%s", diff)
	}
	_, template := restarted.get(link)
	c.equal("what an earlier link gives", template, vpcTemplate)
	restarted.deploy("").ok()
	c.equal("the status under the hook", restarted.settled(), "DEPLOYMENT_FAILED")
}

func TestAWriteIsSavedBeforeItsReply(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	c := keepingCaller(t, dir)
	c.list().ok()
	c.createEmpty().ok()
	c.mock.Close()
	keepingCaller(t, dir).metadata().ok()
}

func TestARestartFailsWhatWasUnderWay(t *testing.T) {
	t.Parallel()
	synctest.Test(t, restartFailsWhatWasUnderWay)
}

func restartFailsWhatWasUnderWay(t *testing.T) {
	dir := t.TempDir()
	c := keepingCaller(t, dir)
	c.mock.Hold("", rfsmock.Deployment, rfsmock.Deletion, rfsmock.Planning)
	c.createEmpty().ok()
	c.createPlan("next", "").ok()
	deployment := c.deploy("").text("deployment_id")
	c.create(model.CreateStackRequestBody{StackName: "doomed"}).ok()
	sdkCall(c, c.DeleteStack, model.DeleteStackRequest{StackName: "doomed"}).ok()
	c.createSet(ownAgencies).ok()
	c.createInstances(into([]int{1, 2})).ok()
	synctest.Wait()
	c.list().ok()
	c.mock.Close()

	const cause = "The mock was stopped before this had ended"
	c = keepingCaller(t, dir)
	c.equal("stacks", c.list().rows("stacks", "status", "status_message"),
		[]string{"DELETION_FAILED " + cause, "DEPLOYMENT_FAILED " + cause})
	c.equal("errors", c.events(deployment, "event_type==ERROR").rows("stack_events", "event_message"), []string{cause})
	network, _ := c.mock.Stack("network")
	c.equal("the plan", network.Plans[0].Status, "CREATION_FAILED")
	instances := c.mock.StackInstances("baseline")
	c.equal("the running instance", instances["cn-north-4/"+tenant(1)].Status, "OPERATION_FAILED")
	c.equal("the waiting instance", instances["cn-north-4/"+tenant(2)].Status, "CANCEL_COMPLETE")

	c.deploy("").ok()
	c.equal("the next deployment", c.settled(), "DEPLOYMENT_COMPLETE")
	c.deleteInstances(into([]int{1, 2})).ok()
	c.mock.SettleStackSets()
	c.deleteSet().ok()
}

func TestStateThatCannotBeUsedIsLeftAlone(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	c := keepingCaller(t, dir)
	c.createEmpty().ok()
	refused := func(want string) {
		t.Helper()
		_, err := newCaller(t, rfsmock.Config{}).mock.KeepState(dir)
		if !strings.Contains(fmt.Sprint(err), dir+want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	refused(" is in use by another rfsmock")
	c.mock.Close()

	file := filepath.Join(dir, "rfsmock.objects")
	whole, err := os.ReadFile(file)
	c.must(err)
	cut, renamed := string(whole[:len(whole)/2]), strings.Replace(string(whole), "visibleFrom", "visibleTill", 1)
	for _, damaged := range []string{cut, renamed} {
		c.must(os.WriteFile(file, []byte(damaged), 0o600))
		refused(" is damaged, or is from another release of rfsmock")
		left, err := os.ReadFile(file)
		c.must(err)
		c.equal("the file", string(left), damaged)
	}
}

func BenchmarkSaveState(b *testing.B) {
	for _, accounts := range []int{1, 100, 1000} {
		b.Run(fmt.Sprint(accounts, " accounts with a stack each"), func(b *testing.B) {
			mock := rfsmock.New(rfsmock.Config{})
			defer mock.Close()
			if _, err := mock.KeepState(b.TempDir()); err != nil {
				b.Fatal(err)
			}
			mock.Hold("")
			for n := range accounts {
				mock.AddAccount(tenant(n), tenant(n))
				colleague := mock.Colleague().In(tenant(n), rfsmock.Region)
				if err := colleague.StartDeploy("network", rfsmock.Content{Template: vpcTemplate}); err != nil {
					b.Fatal(err)
				}
			}
			for b.Loop() {
				mock.ClearFaults() // counts as a change
				if err := mock.SaveState(); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
