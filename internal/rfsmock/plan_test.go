package rfsmock_test

import (
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

func (c caller) createPlan(name, vars string) answer {
	body := model.CreateExecutionPlanRequestBody{
		ExecutionPlanName: name, TemplateBody: new(vpcTemplate), VarsBody: &vars,
	}
	return sdkCall(c, c.CreateExecutionPlan, model.CreateExecutionPlanRequest{StackName: "network", Body: &body})
}

// planMetadata waits for all runs first.
func (c caller) planMetadata(name string) answer {
	c.mock.Settle()
	return sdkCall(c, c.GetExecutionPlanMetadata, model.GetExecutionPlanMetadataRequest{
		StackName: "network", ExecutionPlanName: name,
	})
}

func (c caller) planItems(name string) answer {
	return sdkCall(c, c.GetExecutionPlan, model.GetExecutionPlanRequest{StackName: "network", ExecutionPlanName: name})
}

func (c caller) planPrices(name string) answer {
	return sdkCall(c, c.EstimateExecutionPlanPrice, model.EstimateExecutionPlanPriceRequest{
		StackName: "network", ExecutionPlanName: name,
	})
}

func (c caller) applyPlan(name string) answer {
	return sdkCall(c, c.ApplyExecutionPlan, model.ApplyExecutionPlanRequest{
		StackName: "network", ExecutionPlanName: name,
	})
}

func (c caller) deletePlan(name string) answer {
	return sdkCall(c, c.DeleteExecutionPlan, model.DeleteExecutionPlanRequest{
		StackName: "network", ExecutionPlanName: name,
	})
}

func TestPlanFromCreationToExpiry(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{PlanQuota: 2})
	c.createEmpty().ok()
	release := c.mock.Hold("", rfsmock.Planning)
	c.createPlan("first", "").ok()
	c.equal("items of an unfinished plan", c.planItems("first").ok(), map[string]any{})
	c.applyPlan("first").refused("403 RF.10012543")
	c.deletePlan("first").refused("403 RF.10012549")
	c.createPlan("first", "").refused("409 RF.10013501")
	release()
	c.equal("summary", c.planMetadata("first").ok()["summary"], map[string]any{"resource_add": 2.0})
	items := c.planItems("first")
	c.equal("items", items.rows("execution_plan_items", "action", "resource_name", "index", "provider_name"), []string{
		"ADD db orders huawei.com/provider/huaweicloud", "ADD main huawei.com/provider/huaweicloud",
	})
	c.equal("attributes", items.rows("execution_plan_items", "attributes")[0],
		"[map[name:charging_mode target_value:prePaid] map[name:id target_value:(will be generated after apply)] "+
			"map[name:name target_value:orders] "+
			"map[name:password target_value:<sensitive>] "+
			"map[name:vpc_id target_value:(will be generated after apply)]]")
	c.equal("prices", c.planPrices("first").rows("items", "resource_name", "resource_price"), []string{
		"db [map[charge_mode:PRE_PAID discount:60 original_price:600 period_count:1 period_type:MONTH sale_price:540]]",
		"main [map[charge_mode:FREE discount:0 original_price:0 sale_price:0]]",
	})
	c.must(c.mock.Colleague().CreatePlan("network", "second", rfsmock.Content{Template: vpcTemplate}))
	c.createPlan("third", "").refused("403 RF.10012538")

	release = c.mock.Hold("network")
	c.applyPlan("first").ok()
	c.applyPlan("second").refused("403 RF.10012542")
	c.deletePlan("first").refused("403 RF.10012549")
	release()
	c.equal("status", c.settled(), "DEPLOYMENT_COMPLETE")
	plans := sdkCall(c, c.ListExecutionPlans, model.ListExecutionPlansRequest{StackName: "network"})
	c.equal("plans", plans.rows("execution_plans", "execution_plan_name", "status"),
		[]string{"second AVAILABLE", "first APPLIED"})
	c.applyPlan("first").refused("403 RF.10012543")
	c.applyPlan("second").refused("403 RF.10012545")

	otherID := model.DeleteExecutionPlanRequest{
		StackName: "network", ExecutionPlanName: "first", ExecutionPlanId: new(uuid.NewString()),
	}
	sdkCall(c, c.DeleteExecutionPlan, otherID).refused("400 RF.10011018")
	c.deletePlan("second").ok()
	c.planMetadata("second").refused("404 RF.10013002")
}

func TestPlanShowsReplacementAndDrift(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{Readings: rfsmock.Readings{EmptyPlanRefused: true}})
	c.must(c.mock.Colleague().Deploy("network", rfsmock.Content{Template: vpcTemplate}))

	c.createPlan("replacing", `cidr = "10.9.0.0/16"`).ok()
	c.equal("summary", c.planMetadata("replacing").ok()["summary"],
		map[string]any{"resource_add": 2.0, "resource_delete": 2.0})
	c.equal("actions", c.planItems("replacing").rows("execution_plan_items", "action"),
		[]string{"DELETE_THEN_ADD", "DELETE_THEN_ADD"})

	renamed := engine.Drift{Selector: engine.Selector{Type: "huaweicloud_vpc"}, Set: map[string]any{"name": "green"}}
	c.mock.SetRules("network", engine.Rules{Drift: []engine.Drift{renamed}})
	c.createPlan("repairing", "").ok()
	c.mock.Settle()
	c.equal("items", c.planItems("repairing").rows("execution_plan_items", "action", "drifted", "attributes"), []string{
		"UPDATE true [map[name:name previous_value:blue target_value:green]]",
		"UPDATE [map[name:name previous_value:green target_value:blue]]",
	})
	c.must(c.mock.Colleague().ApplyPlan("network", "repairing"))

	c.createPlan("empty", "").ok()
	c.equal("summary", c.planMetadata("empty").ok()["summary"], nil)
	c.equal("items", c.planItems("empty").ok(), map[string]any{})
	c.applyPlan("empty").refused("403 RF.10012999")
}

func TestPlanItemsCanBeMissingOrHaveUnknownActions(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{})
	c.createEmpty().ok()
	c.createPlan("first", "").ok()
	c.mock.Settle()
	actions := func() []string { return c.planItems("first").rows("execution_plan_items", "action") }

	c.mock.Inject(rfsmock.Fault{Operation: "GetExecutionPlan", Kind: rfsmock.PlanItemsMissing})
	c.equal("summary", c.planMetadata("first").ok()["summary"], map[string]any{"resource_add": 2.0})
	c.equal("missing items", c.planItems("first").ok(), map[string]any{})
	c.mock.Inject(rfsmock.Fault{Operation: "GetExecutionPlan", Kind: rfsmock.PlanActionsUnknown})
	c.equal("unknown actions", actions(), []string{rfsmock.UndocumentedAction, rfsmock.UndocumentedAction})
	c.equal("true actions", actions(), []string{"ADD", "ADD"})
}

func TestPlanItemOfAMovedResourceHasItsID(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{})
	c.must(c.mock.Colleague().Deploy("network", rfsmock.Content{Template: vpcTemplate}))
	stack, _ := c.mock.Stack("network")
	ids := map[string]string{}
	for _, resource := range stack.Resources {
		ids[resource.Name] = resource.ID
	}
	moved := strings.Replace(vpcTemplate, `"db"`, `"primary"`, 1) + `moved {
  from = huaweicloud_rds_instance.db
  to   = huaweicloud_rds_instance.primary
}`
	for name, test := range map[string]struct {
		vars string
		want []string
	}{
		"moved":   {"", nil},
		"updated": {`password = "new"`, []string{"primary UPDATE " + ids["db"]}},
		"replaced": {
			`cidr = "10.9.0.0/16"`,
			[]string{"primary DELETE_THEN_ADD " + ids["db"], "main DELETE_THEN_ADD " + ids["main"]},
		},
	} {
		c.must(c.mock.Colleague().CreatePlan("network", name, rfsmock.Content{Template: moved, VarsBody: test.vars}))
		items := c.planItems(name).rows("execution_plan_items", "resource_name", "action", "resource_id")
		c.equal(name, items, test.want)
	}
}

func TestRightsLimitWhatACallerMayDoWithPlans(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{})
	c.createEmpty().ok()
	reader := c.as(c.mock.AddCredential(rfsmock.Credential{Rights: rfsmock.ReadOnly}), ownProject)
	reader.metadata().ok()
	reader.createPlan("first", "").refused("403 RF.10012507")

	deployer := c.as(c.mock.AddCredential(rfsmock.Credential{Rights: rfsmock.DeployByPlan}), ownProject)
	deployer.deploy("").refused("403 RF.10012507")
	deployer.createPlan("first", "").ok()
	c.mock.Settle()
	deployer.deletePlan("first").refused("403 RF.10012507")
	deployer.applyPlan("first").ok()
}
