package rfsmock_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/provider"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

// peerUser works with the official provider, a client that was written against the real service.
type peerUser struct {
	caller
	*acctest.Workspace
}

// newPeerUser has applied lasting.tf, and given the stack set the instance that the official provider cannot make.
func newPeerUser(t *testing.T) peerUser {
	t.Helper()
	// The official provider depends on the likelier readings: it takes a stack that a list is late to show for gone.
	mock := acctest.StartMock(t, func(config *rfsmock.Config) { *config = rfsmock.Config{Replay: true} })
	u := peerUser{
		Workspace: mock.PeerWorkspace(func() (tfprotov6.ProviderServer, error) {
			return provider.NewServer("test"), nil
		}),
		caller: caller{t: t, mock: mock.Server, transport: mock.Server}.as(ownKeys, ownProject),
	}
	inputs, err := json.Marshal(map[string]any{
		"template": vpcTemplate, "account": tenant(1),
		"module_link": u.zipLink(map[string]string{"main.tf": "# a module"}),
		"function":    "urn:fss:" + rfsmock.Region + ":" + ownProject + ":function:default:inventory:latest",
	})
	u.must(err)
	u.Write("terraform.tfvars.json", string(inputs))
	u.configure("lasting.tf")
	u.Apply("-parallelism=30")
	u.createInstances(into([]int{1})).ok()
	u.equal("instances", u.instances("status"), []string{"OPERATION_COMPLETE"})
	return u
}

func (u peerUser) configure(files ...string) {
	u.t.Helper()
	var config []byte
	for _, name := range append(files, "inputs.tf") {
		text, err := os.ReadFile(filepath.Join("testdata", "peer", name))
		u.must(err)
		config = append(config, text...)
	}
	u.Config(string(config))
}

// breakStacks leaves the stack "failed" in DEPLOYMENT_FAILED and "stuck" in ROLLBACK_FAILED, and removes the causes.
func (u peerUser) breakStacks() {
	u.t.Helper()
	colleague := u.mock.Colleague()
	u.mock.SetRules("", engine.Rules{Fail: slices.Concat(
		failingOn(engine.OpCreate, "huaweicloud_rds_instance", nil).Fail,
		failingOn(engine.OpDelete, "huaweicloud_vpc", nil).Fail)})
	u.must(colleague.CreateStack("stuck", rfsmock.Settings{AutoRollback: true}))
	for _, name := range []string{"failed", "stuck"} {
		u.must(colleague.StartDeploy(name, rfsmock.Content{Template: vpcTemplate}))
	}
	u.mock.Settle()
	u.mock.SetRules("", engine.Rules{})
}

func TestOfficialProviderRunsAgainstTheMock(t *testing.T) {
	t.Parallel()
	u := newPeerUser(t)
	u.ExpectNoChanges()
	u.breakStacks()

	u.configure("lasting.tf", "passing.tf", "reading.tf")
	u.Apply("-parallelism=30", "-var=edition=second")
	u.equal("what it read", u.Outputs(), map[string]any{
		"stacks": []any{
			"failed DEPLOYMENT_COMPLETE", "gated DEPLOYMENT_COMPLETE", "network DEPLOYMENT_COMPLETE",
			"stuck ROLLBACK_COMPLETE",
		},
		"stack_outputs": []any{`name "second"`, "password <sensitive>", `zones ["a","b"]`},
		"stack_resources": []any{
			"huaweicloud_rds_instance orders CREATION_COMPLETE", "huaweicloud_vpc second UPDATE_COMPLETE",
		},
		"execution_plans":              []any{"new APPLIED", "old AVAILABLE"},
		"execution_plan_items":         []any{"ADD huaweicloud_rds_instance", "ADD huaweicloud_vpc"},
		"execution_plan_prices":        []any{"huaweicloud_rds_instance PRE_PAID", "huaweicloud_vpc FREE"},
		"stack_sets":                   []any{"baseline second"},
		"stack_instances":              []any{"cn-north-4 baseline"},
		"stack_set_operations":         []any{"CREATE_STACK_INSTANCES", "DEPLOY_STACK_SET"},
		"stack_set_operation_metadata": []any{"cn-north-4 2"},
		"templates":                    []any{"shared second V2"},
		"template_versions":            []any{"V1 The first", "V2 The second"},
		"template_analysis_variables":  []any{"cidr false", "name false", "password true"},
		"private_hooks":                []any{"guard second 2.0.0 FAIL"},
		"private_hook_versions":        []any{"2.0.0"},
		"private_modules":              []any{"vpc second"},
		"private_module_versions":      []any{"1.2.0"},
		"private_providers":            []any{"huawei.com/private-provider/inventory second admin"},
		"private_provider_versions":    []any{"1.0.0", "2.0.0"},
	})
	u.mock.SettleStackSets()
	instance := u.mock.StackInstances("baseline")[rfsmock.Region+"/"+tenant(1)]
	u.equal("the instance's template", instance.Template, vpcTemplate+"# deployed again")

	u.deleteInstances(into([]int{1})).ok()
	u.equal("instances", u.instances("status"), []string(nil))
	u.Destroy("-parallelism=30", "-var=edition=second")
	u.must(u.mock.Colleague().Delete("failed"))
	u.must(u.mock.Colleague().Delete("stuck"))
	u.equal("what is left", slices.Sorted(maps.Keys(u.mock.Inventory())), []string(nil))
	var refused []string
	for _, request := range u.mock.Requests() {
		if request.Status >= http.StatusBadRequest {
			refused = append(refused, fmt.Sprint(request.Status, " ", request.URL.Path))
		}
	}
	// It looks for a hook's version before it makes it.
	u.equal("refused calls", refused, []string{"404 /v1/private-hooks/guard/versions/2.0.0/metadata"})
}

func TestResourcesOfTheOfficialProviderMoveUntouched(t *testing.T) {
	t.Parallel()
	acctest.Require(t, acctest.MovedAcrossTypes)
	u := newPeerUser(t)
	before := u.mock.Inventory()
	u.mock.ClearRequests()

	u.configure("moved.tf")
	// The set is updated to record its targets.
	u.Apply().Says("0 added, 1 changed, 0 destroyed", "rfs_stack_set.baseline will be updated in-place")
	u.ExpectNoChanges()
	u.equal("what RFS holds", u.mock.Inventory(), before)
	for _, request := range u.mock.Requests() {
		if request.Method != http.MethodGet {
			t.Errorf("the move called %s", request.Operation)
		}
	}
}
