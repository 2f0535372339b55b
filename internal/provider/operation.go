package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rollout"
)

const (
	defaultWriteTimeout = time.Hour
	defaultReadTimeout  = 10 * time.Minute
)

var errNotConfigured = errors.New("the provider's settings are not known until apply, " +
	"so the service cannot be reached yet; apply what they depend on first, with -target")

// account is the configured provider. It lives for one walk of Terraform: a plan, or an apply.
type account struct {
	session        *cloud.Session
	artifactBucket string
	previewChanges bool
	previewValues  bool

	clients syncMap[string, *rfs.Client] // by region
	stacks  stackMemory
	// stackSets holds the records of the sets that were refreshed.
	stackSets syncMap[string, stackSetRecord] // by location
	// stackSetConfigs passes from a plan to its update, because Terraform applies ignore_changes only for the plan.
	stackSetConfigs syncMap[string, *stackSetModel] // by id
	// refusedInstances passes from a plan to its update, which stops at them whatever it reads itself.
	refusedInstances syncMap[string, []rollout.Pair] // by the set's id
	// lastApplied passes from the deletion of an execution plan to the creation of its successor.
	lastApplied syncMap[string, deploy.AppliedPlan] // by the stack's location
}

// connection is embedded by everything that Terraform hands the configured provider to.
type connection struct {
	// account is nil while validating, and while the provider's settings are unknown.
	account *account
}

func (c *connection) connect(providerData any) {
	c.account, _ = providerData.(*account)
}

// operation is what one request of Terraform works with.
type operation struct {
	*account
	// client is nil if the provider's settings or the region are not known yet. Only validate and plan can see that.
	client  *rfs.Client
	diags   *diag.Diagnostics
	private privateState
}

func (c *connection) begin(region types.String, diags *diag.Diagnostics, private privateState) *operation {
	op := &operation{account: c.account, diags: diags, private: private}
	if c.account != nil && !region.IsUnknown() {
		op.client = c.account.clientFor(cmp.Or(region.ValueString(), c.account.session.Region()))
	}
	return op
}

func (a *account) clientFor(region string) *rfs.Client {
	if client, ok := a.clients.load(region); ok {
		return client
	}
	return a.clients.loadOrStore(region, rfs.New(a.session, region))
}

func (op *operation) safeguards(protectedResources types.Set, previewChanges types.Bool) deploy.Safeguards {
	return deploy.Safeguards{Protection: knownStrings(protectedResources), Waived: op.waives(previewChanges)}
}

// waives reads a resource's own preview_changes, which defaults to the provider's.
func (op *operation) waives(previewChanges types.Bool) bool {
	return !boolOr(previewChanges, op.account == nil || op.previewChanges)
}

// showsValues reads a resource's own preview_values, which defaults to the provider's.
func (op *operation) showsValues(own types.Bool) bool {
	return boolOr(own, op.account != nil && op.previewValues)
}

// warn ends the summary with the region and the project. Terraform shows only the first of the warnings whose
// summaries are equal, and names are unique only within a project.
func (op *operation) warn(summary, detail string) {
	if op.client != nil {
		summary += " (" + op.regionAndProject() + ")"
	}
	op.diags.AddWarning(printable(summary), printable(detail))
}

// projectDigitsShown are enough to tell one user's projects apart.
const projectDigitsShown = 8

// regionAndProject makes no request, so it leaves the project out until some other request has needed it.
func (op *operation) regionAndProject() string {
	ctx, cancel := cloud.DryRun(context.Background())
	defer cancel()
	project, err := op.client.ProjectID(ctx)
	if err != nil {
		return op.client.Region()
	}
	return fmt.Sprintf("%s, project %.*s", op.client.Region(), projectDigitsShown, project)
}
