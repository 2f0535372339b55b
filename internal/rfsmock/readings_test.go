package rfsmock_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// readings is short for the tables below.
type readings = rfsmock.Readings

// A readingCase shows what a caller sees under the likelier reading and under the other one.
type readingCase struct {
	switched        readings
	look            func(caller) any
	likelier, other string
}

func compareReadings(t *testing.T, cases map[string]readingCase) {
	t.Helper()
	for name, test := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			synctest.Test(t, func(t *testing.T) {
				c := newCaller(t, rfsmock.Config{})
				c.equal("under the likelier reading", fmt.Sprint(test.look(c)), test.likelier)
				c = newCaller(t, rfsmock.Config{Readings: test.switched})
				c.equal("under the other reading", fmt.Sprint(test.look(c)), test.other)
			})
		})
	}
}

func (c caller) deployed() caller {
	c.must(c.mock.Colleague().Deploy("network", rfsmock.Content{Template: vpcTemplate}))
	return c
}

func TestReadingsOfStacksAndPlans(t *testing.T) {
	t.Parallel()
	compareReadings(t, map[string]readingCase{
		"ShuffledOrder": {readings{ShuffledOrder: true}, func(c caller) any {
			return slices.IsSorted(c.deployed().outputs().rows("outputs", "name"))
		}, "true", "false"},
		"NullOutputAsText": {readings{NullOutputs: rfsmock.NullOutputAsText}, func(c caller) any {
			return slices.Contains(c.deployed().outputs().rows("outputs", "name", "value"), "nothing null")
		}, "false", "true"},
		"ProtectionIs400": {readings{ProtectionIs400: true}, func(c caller) any {
			c.create(model.CreateStackRequestBody{StackName: "network", EnableDeletionProtection: new(true)}).ok()
			return c.delete().outcome()
		}, "403 RF.10012544", invalidRequest},
		"RetryAfter": {readings{RetryAfter: true}, func(c caller) any {
			c.mock.Configure(func(config *rfsmock.Config) { config.RequestsPerSecond = 1 })
			c.list().ok()
			c.list().refused("429 APIGW.0308")
			return c.replies.header.Get("Retry-After")
		}, "", "1"},
		"OldVarsWhileBusy": {readings{OldVarsWhileBusy: true}, func(c caller) any {
			c.createEmpty().ok()
			c.mock.Hold("")
			c.deploy(`name = "red"`).ok()
			return c.metadata().text("vars_body")
		}, `name = "red"`, ""},
		"CommentsDropped": {readings{CommentsDropped: true}, func(c caller) any {
			c.createEmpty().ok()
			c.mock.Hold("")
			c.deploy("# a note\nname = \"red\"").ok()
			return c.metadata().text("vars_body")
		}, "# a note\nname = \"red\"", `name = "red"`},
		"EmptyVarRefused": {readings{EmptyVarRefused: true}, func(c caller) any {
			return c.create(model.CreateStackRequestBody{
				StackName: "network", VarsStructure: &[]model.VarsStructure{{VarKey: "name"}},
			}).outcome()
		}, "201", "400 RF.10011052"},
		"UpdateExpiresPlans": {readings{UpdateExpiresPlans: true}, func(c caller) any {
			c.createEmpty().ok()
			c.must(c.mock.Colleague().CreatePlan("network", "review", rfsmock.Content{Template: vpcTemplate}))
			c.update(model.UpdateStackRequestBody{Description: new("changed")}).ok()
			return c.applyPlan("review").outcome()
		}, "202", "403 RF.10012545"},
		"UnchangedAttributesListed": {readings{UnchangedAttributesListed: true}, func(c caller) any {
			c.deployed().createPlan("renaming", `name = "red"`).ok()
			c.mock.Settle()
			items := c.planItems("renaming").ok()["execution_plan_items"].([]any)
			return len(items[0].(map[string]any)["attributes"].([]any))
		}, "1", "3"},
		"ReplacementCountsAsUpdate": {readings{ReplacementCountsAsUpdate: true}, func(c caller) any {
			c.deployed().createPlan("replacing", `cidr = "10.9.0.0/16"`).ok()
			return c.planMetadata("replacing").ok()["summary"]
		}, "map[resource_add:2 resource_delete:2]", "map[resource_update:2]"},
		"EarlyPricesEmpty": {readings{EarlyPricesEmpty: true}, func(c caller) any {
			c.createEmpty().ok()
			c.mock.Hold("", rfsmock.Planning)
			c.createPlan("review", "").ok()
			return c.planPrices("review").outcome()
		}, forbiddenNow, "200"},
	})
}

func (c caller) setMetadata() answer {
	return sdkCall(c, c.ShowStackSetMetadata, model.ShowStackSetMetadataRequest{StackSetName: "baseline"})
}

func (c caller) updateSet(members ...string) answer {
	return sdkCall(c, c.UpdateStackSet, model.UpdateStackSetRequest{
		StackSetName: "baseline", Body: setBody[model.UpdateStackSetRequestBody](c, members...),
	})
}

func (c caller) showInstance(slash string) answer {
	return sdkCall(c, c.ShowStackInstance, model.ShowStackInstanceRequest{
		StackSetName: "baseline", StackInstanceAddr: rfsmock.Region + slash + tenant(1),
	})
}

// withInstance makes the set, and an instance in the first tenant that overrides its one variable.
func (c caller) withInstance() caller {
	c.createSet(ownAgencies, `"vars_body": "name = \"blue\""`).ok()
	c.createInstances(into([]int{1}), `"var_overrides": {"vars_body": "name = \"blue\""}`).ok()
	synctest.Wait()
	return c
}

func TestReadingsOfStackSets(t *testing.T) {
	t.Parallel()
	compareReadings(t, map[string]readingCase{
		"LateIdle": {readings{LateIdle: time.Second}, func(c caller) any {
			return append(c.withInstance().operations(), c.setMetadata().text("status"))
		}, "[OPERATION_COMPLETE IDLE]", "[OPERATION_COMPLETE OPERATION_IN_PROGRESS]"},
		"BusySetIs409": {readings{BusySetIs409: true}, func(c caller) any {
			c.mock.Hold("")
			return c.withInstance().createInstances(into([]int{2})).outcome()
		}, setForbiddenNow, "409 RF.10033999"},
		"SetUpdateAnswers200": {readings{SetUpdateAnswers200: true}, func(c caller) any {
			c.createSet(ownAgencies).ok()
			return c.updateSet(`"stack_set_description": "changed"`).outcome()
		}, "204", "200"},
		"DeletingGoneSetSucceeds": {readings{DeletingGoneSetSucceeds: true}, func(c caller) any {
			return c.deleteSet().outcome()
		}, "404 RF.10033499", "204"},
		"OldAgencyShown": {readings{OldAgencyShown: true}, func(c caller) any {
			c.createSet(ownAgencies).ok()
			c.updateSet(`"administration_agency_urn": "iam::a:agency:new"`).ok()
			return c.setMetadata().text("administration_agency_name")
		}, "", "admin"},
		"StrayPlacesSkipped": {readings{StrayPlacesSkipped: true}, func(c caller) any {
			return c.withInstance().deleteInstances(into([]int{1, 2})).outcome()
		}, invalidSetRequest, "202"},
		"ExcessConcurrencyRefused": {readings{ExcessConcurrencyRefused: true}, func(c caller) any {
			const twoAtOnce = `"operation_preferences": {"max_concurrent_count": 2}`
			return c.withInstance().deleteInstances(into([]int{1}), twoAtOnce).outcome()
		}, "202", invalidSetRequest},
		"DeploymentListedAsInstances": {readings{DeploymentListedAsInstances: true}, func(c caller) any {
			deployment := c.withInstance().deploySet(into([]int{1}), `"vars_body": "name = \"blue\""`)
			return sdkCall(c, c.ShowStackSetOperationMetadata, model.ShowStackSetOperationMetadataRequest{
				StackSetName: "baseline", StackSetOperationId: deployment.text("stack_set_operation_id"),
			}).text("action")
		}, "DEPLOY_STACK_SET", "DEPLOY_STACK_INSTANCES"},
		"UnitsPruned": {readings{UnitsPruned: true}, func(c caller) any {
			c.mock.PlaceAccount(tenant(1), rfsmock.RootID)
			everywhere := into(nil, `"organizational_unit_ids": ["`+rfsmock.RootID+`"]`)
			c.createSet(`"permission_model": "SERVICE_MANAGED"`).ok()
			for _, change := range []func(...string) answer{c.createInstances, c.deleteInstances} {
				change(everywhere).ok()
				c.mock.SettleStackSets()
			}
			return c.setMetadata().ok()["organizational_unit_ids"]
		}, "[" + rfsmock.RootID + "]", "<nil>"},
		"PlainInstanceAddress": {readings{PlainInstanceAddress: true}, func(c caller) any {
			return c.withInstance().showInstance("%2F").outcome() + ", " + c.showInstance("/").outcome()
		}, "404 APIGW.0101, 404 APIGW.0101", "404 APIGW.0101, 200"},
		"InstanceAddressEscapedTwice": {readings{InstanceAddressEscapedTwice: true}, func(c caller) any {
			return c.withInstance().showInstance("%2F").outcome() // which the SDK escapes again
		}, "404 APIGW.0101", "200"},
		"SetsShareCodes": {readings{SetsShareCodes: true}, func(c caller) any {
			return c.setMetadata().outcome()
		}, "404 RF.10033499", "404 RF.10013499"},
		"OverridesReformatted": {readings{OverridesReformatted: true}, func(c caller) any {
			c.mock.Configure(func(config *rfsmock.Config) { config.Readings.PlainInstanceAddress = true })
			return c.withInstance().showInstance("/").ok()["var_overrides"]
		}, `map[vars_body:name = "blue"]`, "map[vars_uri_content:# overrides\r\nname = \"blue\"\n]"},
	})
}

func TestReadingsOfLibraries(t *testing.T) {
	t.Parallel()
	configuration := func(c caller) any {
		hook := sdkCall(c, c.ShowPrivateHookMetadata, model.ShowPrivateHookMetadataRequest{HookName: "guard"})
		return hook.ok()["configuration"]
	}
	compareReadings(t, map[string]readingCase{
		"OtherLibraryStatuses": {readings{OtherLibraryStatuses: true}, func(c caller) any {
			c.createHook("", nil).ok()
			c.createTemplate("network").ok()
			onlyVersion := model.DeleteTemplateVersionRequest{TemplateName: "network", VersionId: "V1"}
			return []string{
				c.addHookVersion("1.0.0", "").outcome()[:3],
				sdkCall(c, c.DeleteTemplateVersion, onlyVersion).outcome()[:3],
				c.updateHook(model.UpdatePrivateHookMetadataRequestBody{DefaultVersion: new("9.0.0")}).outcome()[:3],
			}
		}, "[409 400 400]", "[400 403 404]"},
		"LibraryParsesTemplates": {readings{LibraryParsesTemplates: true}, func(c caller) any {
			body := model.CreateTemplateRequestBody{TemplateName: "broken", TemplateBody: new("resource {")}
			return sdkCall(c, c.CreateTemplate, model.CreateTemplateRequest{Body: &body}).outcome()
		}, "200", "400 RF.10011168"},
		"VersionSuffixesRefused": {readings{VersionSuffixesRefused: true}, func(c caller) any {
			c.createHook("", nil).ok()
			return c.addHookVersion("2.0.0-beta", "").outcome()
		}, "201", invalidRequest},
		"ModulesOldestFirst": {readings{ModulesOldestFirst: true}, func(c caller) any {
			for _, name := range []string{"older", "newer"} {
				sdkCall(c, c.CreatePrivateModule, model.CreatePrivateModuleRequest{
					Body: &model.CreatePrivateModuleRequestBody{ModuleName: name},
				}).ok()
			}
			return sdkCall(c, c.ListPrivateModules, model.ListPrivateModulesRequest{}).rows("modules", "module_name")
		}, "[newer older]", "[older newer]"},
		"HookDefaultsShown": {readings{HookDefaultsShown: true}, func(c caller) any {
			c.createHook("", nil).ok()
			return configuration(c)
		}, "<nil>", "map[failure_mode:WARN target_stacks:NONE]"},
		"PartialConfigurationResets": {readings{PartialConfigurationResets: true}, func(c caller) any {
			c.createHook("", onAllStacks(true)).ok()
			c.updateHook(model.UpdatePrivateHookMetadataRequestBody{Configuration: onAllStacks(false)}).ok()
			return configuration(c)
		}, "map[failure_mode:FAIL target_stacks:ALL]", "map[failure_mode:WARN target_stacks:ALL]"},
	})
}

func TestOtherReadingsForgetsNone(t *testing.T) {
	t.Parallel()
	var unswitched []string
	for field, value := range reflect.ValueOf(rfsmock.OtherReadings()).Fields() {
		if value.IsZero() {
			unswitched = append(unswitched, field.Name)
		}
	}
	caller{t: t}.equal("readings that stay as they are", unswitched, []string{
		"FewRequestsAllowed", "LongSecurityTokens", "OrganizationsGlobalInEurope", "CommentsRefused",
		"EmptyBodyValuesRefused", "SingleLineBlocksRefused", "ProviderBlockRequired", "CommentsDropped",
		"FailedStatusSticks", "EmptySettingsIgnored", "FailedCreationUnlisted", "InstanceAddressEscapedTwice",
		"DescriptionsStick",
	})
}

func TestReadingsAsText(t *testing.T) {
	t.Parallel()
	want, got := rfsmock.OtherReadings(), readings{}
	want.CommentsRefused, want.MaskedVars, want.LateStatus = true, false, time.Minute
	if err := got.Set("CommentsRefused, other,MaskedVars=false,LateStatus=1m"); err != nil || got != want {
		t.Errorf("got %s (%v), want %s", &got, err, &want)
	}
	for _, bad := range []string{"maskedvars", "MaskedVars=", "LateStatus", "NullOutputs=3"} {
		if err := got.Set(bad); !strings.Contains(fmt.Sprint(err), bad) {
			t.Errorf("%s gave %v", bad, err)
		}
	}
}
