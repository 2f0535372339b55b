package rfsmock_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/google/uuid"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

func TestStackFromCreationToDeletion(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{}).overSocket()
	id := c.createEmpty().text("stack_id")
	created := c.metadata().text("create_time")
	c.equal("an empty stack", c.metadata().ok(), map[string]any{
		"stack_id": id, "stack_name": "network", "status": "CREATION_COMPLETE", "create_time": created,
		"update_time": created,
	})
	c.equal("length of a time", len(created), len("2006-01-02T15:04:05Z"))
	c.createEmpty().refused("409 RF.10013502")
	c.templateLink().refused("404 RF.10013023")

	deployment := c.deploy("").text("deployment_id")
	c.equal("status", c.settled(), "DEPLOYMENT_COMPLETE")
	c.equal("outputs", c.outputs().rows("outputs", "name", "type", "value", "sensitive"), []string{
		`name string "blue"`, "password <sensitive> <sensitive> true", `zones ["list","string"] ["a","b"]`,
	})
	columns := []string{"logical_resource_type", "index_key", "resource_status", "physical_resource_name"}
	c.equal("resources", c.resources().rows("stack_resources", columns...), []string{
		"huaweicloud_rds_instance orders CREATION_COMPLETE orders", "huaweicloud_vpc CREATION_COMPLETE blue",
	})
	events := c.events(deployment, "")
	c.equal("events", events.rows("stack_events", "event_type", "resource_name", "resource_key"), []string{
		"LOG", "SUMMARY", "CREATION_COMPLETE db orders", "CREATION_IN_PROGRESS db orders", "CREATION_COMPLETE main",
		"CREATION_IN_PROGRESS main", "LOG",
	})
	filtered := c.events("", "event_type==SUMMARY|event_type==CREATION_COMPLETE,resource_name==main")
	c.equal("filtered events", filtered.rows("stack_events", "event_type", "resource_name"),
		[]string{"CREATION_COMPLETE main"})
	trimmed := sdkCall(c, c.ListStackEvents, model.ListStackEventsRequest{
		StackName: "network", Field: new("event_type"),
	})
	c.equal("an event's chosen fields", trimmed.rows("stack_events", "event_type", "time")[0], "LOG")
	c.events(uuid.NewString(), "").refused("404 RF.10013499")
	_, template := c.get(c.templateLink().text("Location"))
	c.equal("template", template, vpcTemplate)

	c.update(model.UpdateStackRequestBody{}).refused("400 RF.10011084")
	otherID := uuid.NewString()
	c.update(model.UpdateStackRequestBody{StackId: &otherID, Description: new("x")}).refused("400 RF.10011015")
	c.update(model.UpdateStackRequestBody{StackId: &id, EnableDeletionProtection: new(true)}).ok()
	c.delete().refused("403 RF.10012544")
	c.update(model.UpdateStackRequestBody{EnableDeletionProtection: new(false)}).ok()
	c.delete().ok()
	c.mock.Settle()
	c.metadata().refused("404 RF.10013001")
	c.equal("destroyed", c.mock.Runs(rfsmock.Deletion)[0].Deleted,
		[]string{`huaweicloud_rds_instance.db["orders"]`, "huaweicloud_vpc.main"})
}

func TestBusyStackRefusesWritesAndHidesResults(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{})
	c.must(c.mock.Colleague().Deploy("network", rfsmock.Content{Template: vpcTemplate}))
	release := c.mock.Hold("network")
	c.deployBody(model.DeployStackRequestBody{TemplateBody: new("# nothing")}).ok()

	c.equal("status", c.metadata().text("status"), "DEPLOYMENT_IN_PROGRESS")
	c.equal("outputs", c.outputs().rows("outputs", "name"), []string(nil))
	c.equal("attributes", c.resources().rows("stack_resources", "resource_attributes"), []string{"", ""})
	_, template := c.get(c.templateLink().text("Location"))
	c.equal("template", template, vpcTemplate)
	c.deploy("").refused("403 RF.10012519")
	c.update(model.UpdateStackRequestBody{Description: new("x")}).refused("403 RF.10012519")
	c.delete().refused("403 RF.10012544")
	c.mock.Configure(func(config *rfsmock.Config) { config.Readings.UnlistedCodes = true })
	c.createPlan("next", "").refused("403 RF.10012999")

	release()
	c.equal("status", c.settled(), "DEPLOYMENT_COMPLETE")
	stack, _ := c.mock.Stack("network")
	c.equal("deployments and resources", []int{stack.Deployments, len(stack.Resources)}, []int{2, 0})
}

func TestFailedDeploymentCanBeContinued(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{})
	resume := func() answer {
		return sdkCall(c, c.ContinueDeployStack, model.ContinueDeployStackRequest{StackName: "network"})
	}
	c.mock.SetRules("network", failingOn(engine.OpCreate, "huaweicloud_rds_instance", nil))
	created := c.create(model.CreateStackRequestBody{StackName: "network", TemplateBody: new(vpcTemplate)})
	deployment := created.text("deployment_id")
	c.equal("status", c.settled(), "DEPLOYMENT_FAILED")
	causes := c.events(deployment, "event_type==ERROR").rows("stack_events", "event_message")
	if len(causes) != 1 || !strings.Contains(causes[0], "sold out") {
		t.Fatalf("causes: %q", causes)
	}
	c.equal("message", c.metadata().text("status_message"), causes[0])
	c.equal("resources", c.resources().rows("stack_resources", "logical_resource_name", "resource_status"),
		[]string{"main CREATION_COMPLETE", "db CREATION_FAILED"})
	c.update(model.UpdateStackRequestBody{EnableAutoRollback: new(true)}).refused("403 RF.10012546")

	c.mock.SetRules("network", engine.Rules{})
	resume().ok()
	c.equal("status", c.settled(), "DEPLOYMENT_COMPLETE")
	resume().refused("403 RF.10012547")
}

func TestAutoRollback(t *testing.T) {
	t.Parallel()
	for name, test := range map[string]struct {
		readings       rfsmock.Readings
		vars, lastType string
	}{
		"shows what failed": {rfsmock.Readings{}, `name = "red"`, "LOG Rollback"},
		"shows what it restored": {
			rfsmock.Readings{RollbackRestoresContent: true, RollbackHasOwnID: true, CauseAsLog: true}, "",
			"LOG Error: sold out",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCaller(t, rfsmock.Config{Readings: test.readings})
			c.create(model.CreateStackRequestBody{
				StackName: "network", EnableAutoRollback: new(true), TemplateBody: new(vpcTemplate),
			}).ok()
			c.mock.Settle()
			c.mock.SetRules("network", failingOn(engine.OpUpdate, "huaweicloud_vpc", map[string]string{"name": "red"}))
			deployment := c.deploy(`name = "red"`).text("deployment_id")

			c.equal("status", c.settled(), "ROLLBACK_COMPLETE")
			c.equal("message", c.metadata().text("status_message"), "")
			c.equal("vars", c.metadata().text("vars_body"), test.vars)
			c.equal("output", c.outputs().rows("outputs", "value")[0], `"blue"`)
			last := c.events(deployment, "").rows("stack_events", "event_type", "event_message")[0]
			if !strings.HasPrefix(last, test.lastType) {
				t.Errorf("the deployment's last event is %q", last)
			}
		})
	}
}

func TestRunsRecordWhatTheyDeleteAndWhoStartedThem(t *testing.T) {
	t.Parallel()
	const vpc, db = "huaweicloud_vpc.main", `huaweicloud_rds_instance.db["orders"]`
	c := newCaller(t, rfsmock.Config{})
	c.must(c.mock.Colleague().CreateStack("network", rfsmock.Settings{AutoRollback: true}))
	c.must(c.mock.Colleague().Deploy("network", rfsmock.Content{Template: vpcTemplate}))
	weakPassword := map[string]string{"password": "weak"}
	c.mock.SetRules("network", failingOn(engine.OpCreate, "huaweicloud_rds_instance", weakPassword))
	c.deploy("cidr = \"10.9.0.0/16\"\npassword = \"weak\"").ok()
	c.equal("status", c.settled(), "ROLLBACK_COMPLETE")

	theirs, ours := c.mock.Runs()[0], c.mock.Runs()[1]
	c.equal("the colleague's request", theirs.RequestID, "")
	c.equal("our request", ours.RequestID, c.mock.Requests("DeployStack")[0].Header.Get("Client-Request-Id"))
	c.equal("deleted", ours.Deleted, []string{db, vpc, vpc})
	c.equal("deleted in the rollback", ours.DeletedInRollback, []string{vpc})
	c.equal("created", ours.Created, []string{vpc})
}

func TestFirstDeploymentRollsBackToNothing(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{})
	resume := func() answer {
		return sdkCall(c, c.ContinueRollbackStack, model.ContinueRollbackStackRequest{StackName: "network"})
	}
	rules := failingOn(engine.OpCreate, "huaweicloud_rds_instance", nil)
	rules.Fail = append(rules.Fail, failingOn(engine.OpDelete, "huaweicloud_vpc", nil).Fail...)
	c.mock.SetRules("", rules)
	c.create(model.CreateStackRequestBody{
		StackName: "network", EnableAutoRollback: new(true), TemplateBody: new(vpcTemplate),
	}).ok()
	c.equal("status", c.settled(), "ROLLBACK_FAILED")

	c.mock.SetRules("", engine.Rules{})
	resume().ok()
	c.equal("status", c.settled(), "ROLLBACK_COMPLETE")
	c.equal("resources", c.resources().rows("stack_resources", "logical_resource_name"), []string(nil))
	resume().refused("403 RF.10012547")

	importing := "import {\n to = terraform_data.a\n id = \"a\"\n}\nresource \"terraform_data\" \"a\" {}"
	c.deployBody(model.DeployStackRequestBody{TemplateBody: &importing}).refused("400 RF.10011999")
}

func TestBrokenAgencyFailsRunsButNotRetention(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{})
	agencies := []model.Agency{{ProviderName: "huaweicloud", AgencyName: new("rf_admin_trust")}}
	c.create(model.CreateStackRequestBody{
		StackName: "network", Agencies: &agencies, TemplateBody: new(vpcTemplate),
	}).ok()
	c.mock.Settle()
	c.mock.BreakAgency("rf_admin_trust")

	c.createPlan("next", "").ok()
	c.equal("plan", c.planMetadata("next").text("status"), "CREATION_FAILED")
	c.deploy("").ok()
	c.equal("status", c.settled(), "DEPLOYMENT_FAILED")
	c.delete().ok()
	c.equal("status", c.settled(), "DELETION_FAILED")

	retain := model.DeleteStackEnhancedRequestBody{RetainAllResources: new(true)}
	sdkCall(c, c.DeleteStackEnhanced, model.DeleteStackEnhancedRequest{StackName: "network", Body: &retain}).ok()
	c.mock.Settle()
	c.metadata().refused("404 RF.10013001")
	c.equal("destroyed", c.mock.Runs(rfsmock.Deletion)[1].Deleted, []string(nil))
}

func TestLateReadings(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		c := newCaller(t, rfsmock.Config{DeployDuration: time.Hour, Readings: rfsmock.Readings{
			LateStack: time.Second, LateEvents: time.Second, LateStatus: time.Minute, LateRemoval: time.Second,
		}})
		c.createEmpty().ok()
		c.metadata().refused("404 RF.10013001")
		c.equal("listed", c.list().rows("stacks", "stack_name"), []string(nil))
		time.Sleep(time.Second)

		deployment := c.deploy("").text("deployment_id")
		c.events(deployment, "").refused("404 RF.10013499")
		time.Sleep(59 * time.Second)
		c.events(deployment, "").ok()
		c.equal("status after the 202", c.metadata().text("status"), "CREATION_COMPLETE")
		c.delete().refused("403 RF.10012544")
		time.Sleep(2 * time.Second)
		c.equal("status a minute later", c.metadata().text("status"), "DEPLOYMENT_IN_PROGRESS")
		c.equal("status in the end", c.settled(), "DEPLOYMENT_COMPLETE")
		run := c.mock.Runs()[0]
		c.equal("length of the run", run.Ended.Sub(run.Started), time.Hour+time.Minute)

		c.delete().ok()
		c.mock.Settle()
		c.metadata().refused("404 RF.10013001")
		c.equal("listed", c.list().rows("stacks", "status"), []string{"DELETION_IN_PROGRESS"})
		time.Sleep(time.Second)
		c.equal("listed", c.list().rows("stacks", "status"), []string(nil))
	})
}

func TestOtherReadingsOfWhatAStackShows(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{Readings: rfsmock.OtherReadings()})
	vars := "password = \"hunter2\" # secret\nname = \"blue\"\n"
	c.must(c.mock.Colleague().Deploy("network", rfsmock.Content{Template: vpcTemplate, VarsBody: vars}))

	c.equal("vars", c.metadata().text("vars_body"), strings.Replace(vars, "hunter2", "<sensitive>", 1))
	c.equal("outputs", slices.Sorted(slices.Values(c.outputs().rows("outputs", "name", "type"))),
		[]string{"name string", "nothing", "password <sensitive>", "zones list"})
	c.equal("page_info", c.outputs().ok()["page_info"], nil)
	c.equal("a secret among the attributes", strings.Contains(fmt.Sprint(c.resources().ok()), "hunter2"), true)
	_, template := c.get(c.templateLink().text("Location"))
	c.equal("signature of the template", template[:2], "PK")
	c.update(model.UpdateStackRequestBody{Description: new("")}).refused("400 RF.10011084")
	c.deployBody(model.DeployStackRequestBody{TemplateBody: new(`variable "required" {}`)}).refused("400 RF.10011999")
	c.deploy("# " + strings.Repeat("网", 20000)).refused("400 RF.10011141")
	c.deploy(`undeclared = 1`).ok()
	c.equal("status", c.settled(), "DEPLOYMENT_FAILED")
	c.equal("outputs", c.outputs().rows("outputs", "name"), []string(nil))
}

func TestReadingsThatLeaveAClientStuck(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{Readings: rfsmock.Readings{FailedStatusSticks: true, EmptySettingsIgnored: true}})
	c.create(model.CreateStackRequestBody{
		StackName: "network", Description: new("kept"), TemplateBody: new(vpcTemplate),
	}).ok()
	c.mock.Settle()
	c.update(model.UpdateStackRequestBody{Description: new("")}).ok()
	c.equal("description", c.metadata().text("description"), "kept")

	c.mock.SetRules("network", failingOn(engine.OpDelete, "huaweicloud_vpc", nil))
	c.delete().ok()
	c.equal("status", c.settled(), "DELETION_FAILED")
	c.delete().refused("403 RF.10012544")
}

func TestColleagueWorksUnseenInAnyAccount(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{})
	keys := c.mock.AddCredential(rfsmock.Credential{DomainID: strings.Repeat("b", 32)})
	colleague := c.mock.Colleague().In(keys.DomainID, "cn-east-3")
	c.must(colleague.CreateStack("network", rfsmock.Settings{Description: "theirs"}))
	c.must(colleague.UpdateSettings("network", func(s *rfsmock.Settings) {
		s.Agencies["huaweicloud"] = "iam::b:agency:trusted"
	}))
	content := rfsmock.Content{
		Files:    map[string][]byte{"main.tf": []byte(vpcTemplate)},
		VarsFile: `cidr = "10.1.0.0/16"`, Vars: map[string]string{"name": "red"},
	}
	c.must(colleague.Deploy("network", content))
	c.equal("requests", len(c.mock.Requests()), 0)

	stack, _ := colleague.Stack("network")
	c.equal("content", stack.Content, content)
	c.equal("output", string(stack.Outputs["name"]), `"red"`)
	c.metadata().refused("404 RF.10013001")
	owner := c.as(keys, rfsmock.ProjectID(keys.DomainID, "cn-east-3"))
	c.equal("agencies", owner.metadata().rows("agencies", "agency_urn"), []string{"iam::b:agency:trusted"})
}

func TestPagingAndStackQuota(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{PageSize: 2, StackQuota: 4})
	for _, name := range []string{"a", "b", "网络"} {
		c.create(model.CreateStackRequestBody{StackName: name}).ok()
	}
	sdkCall(c, c.GetStackMetadata, model.GetStackMetadataRequest{StackName: "网络"}).ok()
	first := c.list()
	c.equal("first page", first.rows("stacks", "stack_name"), []string{"网络", "b"})
	c.createEmpty().ok()
	marker := first.ok()["page_info"].(map[string]any)["next_marker"].(string)
	second := sdkCall(c, c.ListStacks, model.ListStacksRequest{Marker: &marker})
	c.equal("second page", second.rows("stacks", "stack_name"), []string{"a"})
	c.equal("its page_info", second.ok()["page_info"], map[string]any{"current_count": 1.0})
	sdkCall(c, c.ListStacks, model.ListStacksRequest{Limit: new(int32(9))}).refused("400 RF.10011999")

	east := c.as(ownKeys, rfsmock.ProjectID(rfsmock.DomainID, "cn-east-3"))
	c.equal("stacks of another region", east.list().rows("stacks", "stack_name"), []string(nil))
	east.createEmpty().refused("403 RF.10012538")
}
