package rfsmock_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

const (
	invalidRequest    = "400 RF.10011999"
	forbiddenNow      = "403 RF.10012999"
	invalidSetRequest = "400 RF.10031999"
	setForbiddenNow   = "403 RF.10032999"

	ownAgencies = `"administration_agency_name": "admin", "managed_agency_name": "member"`
)

func tenant(n int) string { return fmt.Sprintf("%032x", n) }

// setBody fills one of the SDK's request bodies from the members of a JSON object.
func setBody[Body any](c caller, members ...string) *Body {
	c.t.Helper()
	body := new(Body)
	c.must(json.Unmarshal([]byte("{"+strings.Join(members, ",")+"}"), body))
	return body
}

// into is the deployment_targets of some accounts in cn-north-4. Each of more is a further member of it.
func into(accounts []int, more ...string) string {
	if len(accounts) > 0 {
		var ids []string
		for _, n := range accounts {
			ids = append(ids, `"`+tenant(n)+`"`)
		}
		more = append(more, `"domain_ids": [`+strings.Join(ids, ",")+`]`)
	}
	return `"deployment_targets": {` + strings.Join(append([]string{`"regions": ["cn-north-4"]`}, more...), ",") + `}`
}

var setTemplateMember = fmt.Sprintf(`"template_body": %q`, vpcTemplate)

// The calls below are about the stack set named "baseline".

func (c caller) createSet(members ...string) answer {
	members = append(members, `"stack_set_name": "baseline"`, setTemplateMember)
	body := setBody[model.CreateStackSetRequestBody](c, members...)
	return sdkCall(c, c.CreateStackSet, model.CreateStackSetRequest{Body: body})
}

func (c caller) createInstances(members ...string) answer {
	return sdkCall(c, c.CreateStackInstance, model.CreateStackInstanceRequest{
		StackSetName: "baseline", Body: setBody[model.CreateStackInstanceRequestBody](c, members...),
	})
}

func (c caller) updateInstances(members ...string) answer {
	return sdkCall(c, c.UpdateStackInstances, model.UpdateStackInstancesRequest{
		StackSetName: "baseline", Body: setBody[model.UpdateStackInstancesRequestBody](c, members...),
	})
}

func (c caller) deleteInstances(members ...string) answer {
	return sdkCall(c, c.DeleteStackInstance, model.DeleteStackInstanceRequest{
		StackSetName: "baseline", Body: setBody[model.DeleteStackInstanceRequestBody](c, members...),
	})
}

func (c caller) deploySet(members ...string) answer {
	body := setBody[model.DeployStackSetRequestBody](c, append(members, setTemplateMember)...)
	return sdkCall(c, c.DeployStackSet, model.DeployStackSetRequest{StackSetName: "baseline", Body: body})
}

func (c caller) deleteSet() answer {
	return sdkCall(c, c.DeleteStackSet, model.DeleteStackSetRequest{StackSetName: "baseline"})
}

// operations gives the statuses, oldest first.
func (c caller) operations() []string {
	listed := sdkCall(c, c.ListStackSetOperations, model.ListStackSetOperationsRequest{StackSetName: "baseline"})
	statuses := listed.rows("stack_set_operations", "status")
	slices.Reverse(statuses)
	return statuses
}

// instances gives one field of each, oldest first, once the set has settled.
func (c caller) instances(field string) []string {
	c.mock.SettleStackSets()
	listed := sdkCall(c, c.ListStackInstances, model.ListStackInstancesRequest{StackSetName: "baseline"})
	rows := listed.rows("stack_instances", field)
	slices.Reverse(rows)
	return rows
}

func TestInstancesAreStacksWithOverrides(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{})
	one := into([]int{1})
	c.createSet(ownAgencies, `"vars_body": "name = \"blue\"\ncidr = \"10.0.0.0/16\""`,
		`"initial_stack_description": "From the set"`).ok()
	for _, overrides := range []string{
		`{}`,
		`{"vars_body": "name = \"red\""}`,
		`{"vars_body": "name = \"red\"", "use_stack_set_vars": ["name", "cidr"]}`,
		`{"vars_body": "password = \"x\"", "use_stack_set_vars": ["name", "cidr"]}`,
	} {
		c.createInstances(one, `"var_overrides": `+overrides).refused(invalidSetRequest)
	}
	c.createInstances(one, `"var_overrides": {"vars_body": "name = \"red\"", "use_stack_set_vars": ["cidr"]}`).ok()
	owner, stackName := c.mock.Colleague().In(tenant(1), rfsmock.Region), c.instances("stack_name")[0]
	stack, _ := owner.Stack(stackName)
	c.equal("the stack", stack.Status+" "+stack.Settings.Description, "DEPLOYMENT_COMPLETE From the set")
	c.createInstances(one).refused(invalidSetRequest)
	c.updateInstances(into([]int{1, 2})).refused(invalidSetRequest)

	c.deploySet(one, `"vars_body": "cidr = \"10.0.0.0/16\""`).refused(invalidSetRequest)
	c.deploySet(one, `"vars_body": "name = \"green\""`).ok()
	c.mock.SettleStackSets()
	vars := func() map[string]string { return c.mock.StackInstances("baseline")["cn-north-4/"+tenant(1)].Vars }
	c.equal("after a deployment", vars(), map[string]string{"name": `"red"`})
	c.updateInstances(one, `"var_overrides": {"use_stack_set_vars": ["name"]}`).ok()
	c.mock.SettleStackSets()
	c.equal("after clearing", vars(), map[string]string{"name": `"green"`})

	c.deleteSet().refused(setForbiddenNow)
	c.deleteInstances(one).ok()
	c.equal("instances", c.instances("status"), []string(nil))
	if _, exists := owner.Stack(stackName); exists {
		t.Error("the instance's stack is left")
	}
	c.deleteSet().ok()
}

func TestFailuresAboveTheToleranceCancelTheRest(t *testing.T) {
	t.Parallel()
	const good, failed, cancelled = "OPERATION_COMPLETE", "OPERATION_FAILED", "CANCEL_COMPLETE"
	// Each want has the two instances in cn-east-3, the two in cn-north-4, and then the operation.
	for _, test := range []struct {
		preferences string
		want        []string
	}{
		{`"region_order": ["cn-east-3", "cn-north-4"]`, []string{failed, cancelled, cancelled, cancelled, failed}},
		{`"region_order": ["cn-north-4", "cn-east-3"]`, []string{failed, cancelled, good, good, failed}},
		{`"failure_tolerance_percentage": 50`, []string{failed, good, good, good, good}},
		{
			`"region_concurrency_type": "PARALLEL", "max_concurrent_count": 2`,
			[]string{failed, cancelled, good, good, failed},
		},
		{
			`"failure_tolerance_mode": "SOFT_FAILURE_TOLERANCE", "max_concurrent_percentage": 100`,
			[]string{failed, good, cancelled, cancelled, failed},
		},
	} {
		c := newCaller(t, rfsmock.Config{})
		c.createSet(ownAgencies).ok()
		c.mock.FailInstance("cn-east-3", tenant(1), "no agency")
		inTwoRegions := into([]int{1, 2}, `"regions": ["cn-east-3", "cn-north-4"]`)
		c.createInstances(inTwoRegions, `"operation_preferences": {`+test.preferences+`}`).ok()
		c.equal(test.preferences, append(c.instances("status"), c.operations()...), test.want)

		const orderOfTwo = `"operation_preferences": {"region_order": ["cn-north-4", "cn-east-3"]}`
		c.updateInstances(into([]int{1}), orderOfTwo).refused(invalidSetRequest)
	}
}

func TestOperationsQueueOnlyIfTheyMayRunInParallel(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		serial := newCaller(t, rfsmock.Config{})
		serial.mock.Hold("")
		serial.createSet(ownAgencies).ok()
		serial.createInstances(into([]int{1})).ok()
		serial.createInstances(into([]int{2})).refused(setForbiddenNow)

		c := newCaller(t, rfsmock.Config{})
		release := c.mock.Hold("")
		c.createSet(ownAgencies, `"managed_operation": {"enable_parallel_operation": true}`).ok()
		for n := range 9 {
			c.createInstances(into([]int{n})).ok()
		}
		c.deleteInstances(into([]int{0})).ok()
		c.createInstances(into([]int{9})).refused(setForbiddenNow)
		synctest.Wait()
		c.equal("operations", c.operations(),
			append(slices.Repeat([]string{"OPERATION_IN_PROGRESS"}, 9), "QUEUE_IN_PROGRESS"))
		release()
		c.equal("instances", c.instances("status"), slices.Repeat([]string{"OPERATION_COMPLETE"}, 8))
	})
}

func TestUnitsSelectAccountsThroughEachFilter(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{})
	outer, other := c.mock.AddUnit(rfsmock.RootID, "outer"), c.mock.AddUnit(rfsmock.RootID, "other")
	inner, empty := c.mock.AddUnit(outer, "inner"), c.mock.AddUnit(outer, "empty")
	for n, unit := range []string{outer, inner, other} {
		c.mock.PlaceAccount(tenant(n), unit)
	}
	c.mock.PlaceAccount(rfsmock.DomainID, outer)
	in := func(unit, filter string, accounts ...int) string {
		return into(accounts, fmt.Sprintf(`"organizational_unit_ids": [%q], "domain_id_filter_type": %q`, unit, filter))
	}
	c.createSet(`"permission_model": "SERVICE_MANAGED"`, ownAgencies).refused(invalidSetRequest)
	c.createSet(`"permission_model": "SERVICE_MANAGED"`).ok()
	c.createInstances(in(outer, "UNION", 2)).refused(invalidSetRequest)
	c.createInstances(in(outer, "NONE", 0)).refused(invalidSetRequest)

	c.createInstances(in("ou-unknown", "NONE")).ok()
	c.mock.SettleStackSets()
	c.equal("a creation in an unknown unit", c.operations(), []string{"OPERATION_FAILED"})
	c.createInstances(in(outer, "NONE")).ok()
	c.equal("accounts", c.instances("stack_domain_id"), []string{tenant(0), tenant(1)})
	c.updateInstances(in(empty, "UNION", 0)).refused(invalidSetRequest)
	c.updateInstances(in(rfsmock.RootID, "INTERSECTION", 0)).refused(invalidSetRequest)

	c.createInstances(in(other, "INTERSECTION", 1, 2)).ok()
	c.mock.SettleStackSets()
	c.deleteInstances(in(outer, "DIFFERENCE", 1)).ok()
	c.equal("accounts", c.instances("stack_domain_id"), []string{tenant(1), tenant(2)})
	c.deleteInstances(in(inner, "UNION", 2)).ok()
	c.equal("accounts", c.instances("stack_domain_id"), []string(nil))
}

func TestSetsRefuseWhatRFSDocuments(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{Readings: rfsmock.Readings{StrayPlacesSkipped: true}})
	c.createSet(`"administration_agency_urn": "admin", "managed_agency_name": "member"`).refused(invalidSetRequest)
	badName := model.ShowStackSetMetadataRequest{StackSetName: "1st"}
	sdkCall(c, c.ShowStackSetMetadata, badName).refused("400 RF.10031010")
	c.createSet(ownAgencies).ok()

	listedIn := func(file string) string {
		link := c.mock.PutObject("targets", file, []byte(tenant(1)+",\r\n"+tenant(2)+"\r\n"))
		return into(nil, fmt.Sprintf(`"domain_ids_uri": %q`, link))
	}
	c.createInstances(listedIn("accounts.txt")).refused(invalidSetRequest)
	c.createInstances(listedIn("accounts.csv")).ok()
	c.equal("accounts", c.instances("stack_domain_id"), []string{tenant(1), tenant(2)})
	c.deploySet(into([]int{1, 3})).refused(invalidSetRequest)

	elsewhere := c.as(ownKeys, rfsmock.ProjectID(rfsmock.DomainID, "cn-east-3"))
	for i := range 99 {
		name := fmt.Sprintf(`"stack_set_name": "set%d"`, i)
		body := setBody[model.CreateStackSetRequestBody](c, name, ownAgencies, setTemplateMember)
		sdkCall(c, c.CreateStackSet, model.CreateStackSetRequest{Body: body}).ok()
	}
	elsewhere.createSet(ownAgencies).refused(setForbiddenNow)
}
