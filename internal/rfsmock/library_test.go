package rfsmock_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

func (c caller) createTemplate(name string) answer {
	return sdkCall(c, c.CreateTemplate, model.CreateTemplateRequest{
		Body: &model.CreateTemplateRequestBody{TemplateName: name, TemplateBody: new(vpcTemplate)},
	})
}

func (c caller) createHook(rules string, configuration *model.ConfigurationPrimitiveTypeHolderConfiguration) answer {
	return sdkCall(c, c.CreatePrivateHook, model.CreatePrivateHookRequest{Body: &model.CreatePrivateHookRequestBody{
		HookName: "guard", HookVersion: "1.0.0", PolicyBody: new("package policy\n" + rules),
		Configuration: configuration,
	}})
}

func (c caller) addHookVersion(number, rules string) answer {
	body := model.CreatePrivateHookVersionRequestBody{HookVersion: number, PolicyBody: new("package policy\n" + rules)}
	return sdkCall(c, c.CreatePrivateHookVersion, model.CreatePrivateHookVersionRequest{HookName: "guard", Body: &body})
}

func (c caller) updateHook(body model.UpdatePrivateHookMetadataRequestBody) answer {
	return sdkCall(c, c.UpdatePrivateHookMetadata, model.UpdatePrivateHookMetadataRequest{
		HookName: "guard", Body: &body,
	})
}

func onAllStacks(fail bool) *model.ConfigurationPrimitiveTypeHolderConfiguration {
	configuration := &model.ConfigurationPrimitiveTypeHolderConfiguration{
		TargetStacks: new(model.GetConfigurationPrimitiveTypeHolderConfigurationTargetStacksEnum().ALL),
	}
	if fail {
		configuration.FailureMode = new(model.GetConfigurationPrimitiveTypeHolderConfigurationFailureModeEnum().FAIL)
	}
	return configuration
}

func TestTemplateVersionsAreNumberedByTheService(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{})
	add := func() string {
		return sdkCall(c, c.CreateTemplateVersion, model.CreateTemplateVersionRequest{
			TemplateName: "network", Body: &model.CreateTemplateVersionRequestBody{TemplateBody: new(vpcTemplate)},
		}).text("version_id")
	}
	remove := func(version string) answer {
		return sdkCall(c, c.DeleteTemplateVersion, model.DeleteTemplateVersionRequest{
			TemplateName: "network", VersionId: version,
		})
	}
	c.equal("the first version", c.createTemplate("network").text("version_id"), "V1")
	remove("V1").refused(invalidRequest)
	c.equal("the same content again", add(), "V2")
	remove("V2").ok()
	c.equal("after the newest was deleted", add(), "V2")

	second := model.ShowTemplateVersionContentRequest{TemplateName: "network", VersionId: "V2"}
	status, body := c.get(sdkCall(c, c.ShowTemplateVersionContent, second).text("Location"))
	c.equal("the content", fmt.Sprint(status, body), fmt.Sprint(http.StatusOK, vpcTemplate))

	c.createTemplate("network").refused("409 RF.10013999")
	for i := range 99 {
		c.createTemplate(fmt.Sprint("t", i)).ok()
	}
	c.createTemplate("over-the-quota").refused(forbiddenNow)
}

func TestHooksJudgeADeployment(t *testing.T) {
	t.Parallel()
	const refusing = `hook_result := {"is_passed": false, "err_msg": concat(" ", [input.operation, input.stack_name])}`
	for name, test := range map[string]struct {
		rules         string
		configuration *model.ConfigurationPrimitiveTypeHolderConfiguration
		status, event string
	}{
		"FAIL": {refusing, onAllStacks(true), "DEPLOYMENT_FAILED", "Private hook guard: DeployStack network"},
		"WARN by default": {
			refusing, onAllStacks(false), "DEPLOYMENT_COMPLETE", "Private hook guard: DeployStack network",
		},
		"no message": {
			`hook_result = {"is_passed": false} { true }`, onAllStacks(true), "DEPLOYMENT_FAILED",
			"Private hook guard: The validation failed.",
		},
		"no configuration": {refusing, nil, "DEPLOYMENT_COMPLETE", ""},
		"no hook_result":   {"allow := false", onAllStacks(true), "DEPLOYMENT_COMPLETE", ""},
		"undefined":        {refusing + " if input.absent", onAllStacks(true), "DEPLOYMENT_COMPLETE", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCaller(t, rfsmock.Config{})
			c.createHook(test.rules, test.configuration).ok()
			c.createEmpty().ok()
			deployment := c.deploy("").text("deployment_id")
			c.equal("status", c.settled(), test.status)
			events := c.events(deployment, "").rows("stack_events", "event_message")
			events = slices.DeleteFunc(events, func(message string) bool {
				return !strings.HasPrefix(message, "Private hook")
			})
			c.equal("event", strings.Join(events, "|"), test.event)
		})
	}
}

func TestOnlyTheDefaultVersionOfAHookIsEnforced(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{})
	c.createHook(`hook_result := {"is_passed": true}`, onAllStacks(true)).ok()
	c.addHookVersion("2.0.0", `hook_result := {"is_passed": false}`).ok()
	c.createEmpty().ok()
	c.deploy("").ok()
	c.equal("under 1.0.0", c.settled(), "DEPLOYMENT_COMPLETE")

	c.updateHook(model.UpdatePrivateHookMetadataRequestBody{}).refused("400 RF.10011084")
	c.updateHook(model.UpdatePrivateHookMetadataRequestBody{DefaultVersion: new("3.0.0")}).refused(invalidRequest)
	c.updateHook(model.UpdatePrivateHookMetadataRequestBody{DefaultVersion: new("2.0.0")}).ok()
	sdkCall(c, c.DeletePrivateHookVersion, model.DeletePrivateHookVersionRequest{
		HookName: "guard", HookVersion: "2.0.0",
	}).refused(forbiddenNow)
	c.delete().ok()
	c.equal("under 2.0.0", c.settled(), "DELETION_FAILED")
}

func TestLibrariesRefuseBadContent(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{})
	for _, rules := range []string{
		"hook_result := {",
		"hook_result := undefined_name",
		"double(x) := x * 2",
		`hook_result := http.send({"method": "GET", "url": "` + c.mock.URL() + `"})`,
		"hook_result := opa.runtime()",
	} {
		c.createHook(rules, nil).refused(invalidRequest)
	}

	module := func(version string, files map[string]string) answer {
		body := model.CreatePrivateModuleRequestBody{
			ModuleName: "network", ModuleVersion: &version, ModuleUri: c.zipLink(files),
		}
		return sdkCall(c, c.CreatePrivateModule, model.CreatePrivateModuleRequest{Body: &body})
	}
	module("1.0.x", map[string]string{"main.tf": ""}).refused(invalidRequest)
	module("1.0.0", map[string]string{"README.md": ""}).refused(invalidRequest)
	module("1.0.0", map[string]string{"main.tf": "", "prod.tfvars": ""}).refused("400 RF.10011025")
	module("1.0.0", map[string]string{"dir/main.tf": "is not parsed {"}).ok()

	provider := func(body model.CreatePrivateProviderRequestBody) answer {
		body.ProviderName = "inventory"
		return sdkCall(c, c.CreatePrivateProvider, model.CreatePrivateProviderRequest{Body: &body})
	}
	provider(model.CreatePrivateProviderRequestBody{ProviderVersion: new("1.0.0")}).refused(invalidRequest)
	provider(model.CreatePrivateProviderRequestBody{
		ProviderVersion: new("1.0.0"), FunctionGraphUrn: new("urn:fss:cn-east-3:01:function:default:f"),
	}).refused(invalidRequest)
	provider(model.CreatePrivateProviderRequestBody{
		ProviderAgencyName: new("a"), ProviderAgencyUrn: new("iam::01:agency:a"),
	}).refused(invalidRequest)
	c.equal("an empty provider", provider(model.CreatePrivateProviderRequestBody{}).text("provider_source"),
		"huawei.com/private-provider/inventory")
}

func TestLibrariesRefuseWhatRFSDocuments(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{})
	ascending := []model.ListPrivateHooksRequestSortDir{model.GetListPrivateHooksRequestSortDirEnum().ASC}
	sdkCall(c, c.ListPrivateHooks, model.ListPrivateHooksRequest{SortDir: &ascending}).refused(invalidRequest)
	badAgency := model.CreatePrivateProviderRequestBody{ProviderName: "inventory", ProviderAgencyUrn: new("admin")}
	sdkCall(c, c.CreatePrivateProvider, model.CreatePrivateProviderRequest{Body: &badAgency}).refused(invalidRequest)
}
