package provider_test

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/acctest"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

const (
	setAddress = "rfs_stack_set.main"
	north      = "cn-north-4"
	east       = "cn-east-3"

	selfManaged = `
		administration_agency = "admin"
		managed_agency        = "member"`
	serviceManaged = `
		permission_model = "SERVICE_MANAGED"`

	setTemplate = rfsProviders + `
variable "cidr" { type = string }
variable "size" {
  type    = number
  default = 1
}
resource "huaweicloud_vpc" "main" { cidr = var.cidr }
`
)

// member is the id of the nth account. Configurations have the same as local.id[n].
func member(n int) string { return fmt.Sprintf("%032x", n) }

// setStory is a user with one stack set, named baseline.
type setStory struct {
	testing.TB
	*acctest.Workspace
	mock *acctest.Mock
}

func newSetStory(t *testing.T, configure ...func(*rfsmock.Config)) *setStory {
	t.Helper()
	m := acctest.StartMock(t, append(configure, replaying)...)
	s := &setStory{t, m.Workspace(factory), m}
	s.Write("baseline/main.tf", setTemplate)
	return s
}

// withoutEngine lets every stack succeed at once, for a story about which instances are deployed.
func withoutEngine(config *rfsmock.Config) { config.Engine = idleEngine{} }

type idleEngine struct{ engine.Runner }

func (idleEngine) Apply(context.Context, engine.Input) (*engine.Result, error) {
	return &engine.Result{}, nil
}

// set configures the set with the template in baseline/, and these arguments.
func (s *setStory) set(arguments string, more ...string) {
	s.setWith(`template_body = file("baseline/main.tf")`+"\n"+arguments, more...)
}

func (s *setStory) setWith(arguments string, more ...string) {
	s.Config(`
		locals { id = [for n in range(1024) : format("%032x", n)] }
		resource "rfs_stack_set" "main" {
		  name = "baseline"
		  ` + arguments + `
		}
		` + strings.Join(more, "\n"))
}

// shortAddress turns "cn-east-3/000…02" into "east/2".
func shortAddress(address string) string {
	region, account, _ := strings.Cut(address, "/")
	return strings.Split(region, "-")[1] + "/" + strings.TrimLeft(account, "0")
}

// plans checks which instances a plan adds, redeploys and deletes, as in "+east/2 -north/1 ~north/2".
func (s *setStory) plans(want string, args ...string) *acctest.SavedPlan {
	s.Helper()
	plan := s.Plan(args...)
	change := plan.Change(setAddress)
	instances := func(object any) map[string]any {
		attributes, _ := object.(map[string]any)
		entries, _ := attributes["instances"].(map[string]any)
		return entries
	}
	before, after := instances(change.Before), instances(change.AfterUnknown)
	if after == nil {
		after = map[string]any{}
	}
	maps.Copy(after, instances(change.After))
	var got []string
	for address, revision := range after {
		if before[address] == nil {
			got = append(got, "+"+shortAddress(address))
		} else if before[address] != revision {
			got = append(got, "~"+shortAddress(address))
		}
	}
	for address := range before {
		if after[address] == nil {
			got = append(got, "-"+shortAddress(address))
		}
	}
	s.same("the plan", got, strings.Fields(want))
	return plan
}

// rollsOut checks a plan, applies it, and checks that exactly the planned instances were touched.
func (s *setStory) rollsOut(want string, says ...string) {
	s.Helper()
	plan := s.plans(want)
	plan.Says(says...)
	before := s.mock.StackInstances("baseline")
	s.Apply(plan.File)
	after := s.mock.StackInstances("baseline")
	var got []string
	for address, instance := range after {
		if old, existed := before[address]; !existed {
			got = append(got, "+"+shortAddress(address))
		} else if old.Deployments != instance.Deployments || old.StackID != instance.StackID {
			got = append(got, "~"+shortAddress(address))
		}
	}
	for address := range before {
		if _, exists := after[address]; !exists {
			got = append(got, "-"+shortAddress(address))
		}
	}
	s.same("the apply", got, strings.Fields(want))
}

func (s *setStory) same(what string, got, want []string) {
	s.Helper()
	slices.Sort(got)
	if !slices.Equal(got, slices.Sorted(slices.Values(want))) {
		s.Fatalf("%s has %v, want %v", what, got, want)
	}
}

// sent checks the operations that were requested since the last check.
func (s *setStory) sent(want ...string) {
	s.Helper()
	var got []string
	sent := s.mock.Requests("CreateStackInstance", "UpdateStackInstances", "DeployStackSet", "DeleteStackInstance")
	for _, request := range sent {
		got = append(got, request.Operation)
	}
	s.same("the request log", got, want)
	s.mock.ClearRequests()
}

func (s *setStory) hasCIDR(region string, account int, want string) {
	s.Helper()
	if got := s.mock.StackInstances("baseline")[region+"/"+member(account)].Vars["cidr"]; got != strconv.Quote(want) {
		s.Fatalf("%s/%d has %s, want %s", region, account, got, want)
	}
}

// console reaches RFS as the management account, behind Terraform's back.
func (s *setStory) console() *rfs.Client {
	s.Helper()
	session, err := cloud.NewSession(cloud.Settings{
		Region: rfsmock.Region, AccessKey: rfsmock.AccessKey, SecretKey: rfsmock.SecretKey,
		Endpoints: s.mock.Endpoints(),
	}, cloud.WithTransport(s.mock.Server), cloud.WithEnvironment(nil))
	s.must(err)
	return rfs.New(session, rfsmock.Region)
}

var baseline = rfs.SetRef{Ref: rfs.Ref{Name: "baseline"}}

// elsewhere runs an operation from the console, to its end.
func (s *setStory) elsewhere(request rfs.OperationRequest) {
	s.Helper()
	_, err := s.console().StartOperation(s.Context(), baseline, request)
	s.must(err)
	s.mock.SettleStackSets()
}

func (s *setStory) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func inNorth(accounts ...int) rfs.Targets {
	targets := rfs.Targets{Regions: []string{north}}
	for _, n := range accounts {
		targets.Accounts = append(targets.Accounts, member(n))
	}
	return targets
}
