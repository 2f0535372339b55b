package rfsmock_test

import (
	"strings"
	"testing"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

func TestAFailedInitIsALogEvent(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{})
	public := strings.Replace(vpcTemplate, "huawei.com/provider/", "huaweicloud/", 1)
	created := c.create(model.CreateStackRequestBody{StackName: "network", TemplateBody: &public})
	deployment := created.text("deployment_id")
	c.equal("status", c.settled(), "DEPLOYMENT_FAILED")
	c.equal("events", c.events(deployment, "").rows("stack_events", "event_type", "event_message"), []string{
		"LOG Failed to init workflow due to bad template. Error: Failed to query available provider packages: " +
			"Could not retrieve the list of available versions for provider huaweicloud/huaweicloud: " +
			"provider registry.terraform.io/huaweicloud/huaweicloud was not found in any of the search locations",
		"LOG Creating required resource now",
	})
}

func TestAStackPinnedToARetiredProviderCannotBeDeleted(t *testing.T) {
	t.Parallel()
	c := newCaller(t, rfsmock.Config{})
	pinned := strings.Replace(vpcTemplate, `huaweicloud" }`, `huaweicloud", version = "1.41.0" }`, 1)
	c.must(c.mock.Colleague().Deploy("network", rfsmock.Content{Template: pinned}))
	c.mock.Configure(func(config *rfsmock.Config) { config.ProviderVersions = ">= 1.50.0, <= 1.72.1" })
	c.delete().ok()
	c.equal("status", c.settled(), "DELETION_FAILED")

	c.must(c.mock.Colleague().Deploy("network", rfsmock.Content{Template: vpcTemplate}))
	c.must(c.mock.Colleague().Delete("network"))
}
