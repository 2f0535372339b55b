package rfs_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"
	"github.com/zclconf/go-cty/cty"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/standin"
)

const vpcTemplate = `
terraform {
  required_providers {
    huaweicloud = { source = "huawei.com/provider/huaweicloud" }
  }
}
variable "cidr" {
  type    = string
  default = "10.0.0.0/16"
  validation {
    condition     = var.cidr != ""
    error_message = "Give a range."
  }
}
resource "huaweicloud_vpc" "main" {
  for_each = toset(["东"])
  cidr     = var.cidr
}
output "cidr" { value = var.cidr }
output "hidden" {
  value     = 1
  sensitive = true
}
`

// succeeded takes the two results of a call that the story cannot go on without.
func succeeded[T any](result T, err error) func(*testing.T) T {
	return func(t *testing.T) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return result
	}
}

func wantStatus(t *testing.T, client *rfs.Client, stack rfs.Ref, want rfs.StackStatus) {
	t.Helper()
	if err := client.WaitForStack(t.Context(), stack, settled); err != nil {
		t.Fatal(err)
	}
	if got := succeeded(client.Stack(t.Context(), stack))(t); got.Status != want {
		t.Fatalf("%s (%s), want %s", got.Status, got.StatusMessage, want)
	}
}

func TestSettingsComeBackAsTheyWereGiven(t *testing.T) {
	t.Parallel()
	_, client := mockAndClient(t, rfsmock.Config{})
	ctx := t.Context()
	settings := rfs.StackSettings{
		Description: "a \"网络\" & <more>\n",
		Agencies: map[string]string{
			"huaweicloud": "rf_admin_trust", "kubernetes": "iam::" + rfsmock.DomainID + ":agency:cce",
		},
		AutoRollback: true, DeletionProtection: true,
	}
	stack := succeeded(client.CreateStack(ctx, "网络", settings))(t)
	if diff := cmp.Diff(settings, succeeded(client.Stack(ctx, stack))(t).Settings); diff != "" {
		t.Error(diff)
	}

	cleared := rfs.StackPatch{
		Description:        new(""),
		Agencies:           new(map[string]string{}),
		AutoRollback:       new(false),
		DeletionProtection: new(false),
	}
	err := errors.Join(client.UpdateStack(ctx, stack, cleared), client.UpdateStack(ctx, stack, rfs.StackPatch{}))
	if err != nil {
		t.Fatal(err)
	}
	diff := cmp.Diff(rfs.StackSettings{Agencies: map[string]string{}}, succeeded(client.Stack(ctx, stack))(t).Settings)
	if diff != "" {
		t.Error(diff)
	}
	if _, err := client.StackTemplate(ctx, stack); !errors.Is(err, rfs.ErrNoTemplate) {
		t.Errorf("the template of an empty stack: %v", err)
	}
}

func TestEveryCallCarriesTheStacksID(t *testing.T) {
	t.Parallel()
	_, client := mockAndClient(t, rfsmock.Config{})
	ctx, payload, plan := t.Context(), rfs.Payload{TemplateBody: vpcTemplate}, rfs.Ref{Name: "plan"}
	former := succeeded(client.CreateStack(ctx, "former", rfs.StackSettings{}))(t)
	former.Name = succeeded(client.CreateStack(ctx, "network", rfs.StackSettings{}))(t).Name
	failure := func(_ any, err error) error { return err }
	for name, err := range map[string]error{
		"Stack":              failure(client.Stack(ctx, former)),
		"UpdateStack":        client.UpdateStack(ctx, former, rfs.StackPatch{Description: new("a")}),
		"DeployStack":        failure(client.DeployStack(ctx, former, payload)),
		"ContinueDeployment": failure(client.ContinueDeployment(ctx, former)),
		"ContinueRollback":   failure(client.ContinueRollback(ctx, former)),
		"DeleteStack":        client.DeleteStack(ctx, former, false),
		"DeleteStack retain": client.DeleteStack(ctx, former, true),
		"StackTemplate":      failure(client.StackTemplate(ctx, former)),
		"StackOutputs":       failure(client.StackOutputs(ctx, former)),
		"StackResources":     failure(rfs.Collect(client.StackResources(ctx, former))),
		"StackEvents":        failure(rfs.Collect(client.StackEvents(ctx, former, ""))),
		"CreatePlan":         failure(client.CreatePlan(ctx, former, plan.Name, "", payload)),
		"Plans":              failure(rfs.Collect(client.Plans(ctx, former))),
		"Plan":               failure(client.Plan(ctx, former, plan)),
		"PlanItems":          failure(client.PlanItems(ctx, former, plan)),
		"PlanPrices":         failure(client.PlanPrices(ctx, former, plan)),
		"ApplyPlan":          failure(client.ApplyPlan(ctx, former, plan)),
		"DeletePlan":         client.DeletePlan(ctx, former, plan),
	} {
		if !errors.Is(err, rfs.ErrOtherID) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestAStackFromItsPlanToItsDeletion(t *testing.T) {
	t.Parallel()
	synctest.Test(t, func(t *testing.T) {
		const vpc = `huaweicloud_vpc.main["东"]`
		mock, client := mockAndClient(t, rfsmock.Config{PageSize: 1})
		ctx, payload := t.Context(), rfs.Payload{TemplateBody: vpcTemplate, VarsBody: `cidr = "10.7.0.0/16"`}

		wantVariables := []rfs.Variable{{
			Name: "cidr", Type: "string", DefaultJSON: `"10.0.0.0/16"`, Nullable: true,
			Validations: []rfs.Validation{{Condition: `var.cidr != ""`, ErrorMessage: "Give a range."}},
		}}
		if diff := cmp.Diff(wantVariables, succeeded(client.ParseVariables(ctx, payload))(t)); diff != "" {
			t.Error(diff)
		}

		stack := succeeded(client.CreateStack(ctx, "network", rfs.StackSettings{}))(t)
		plan := succeeded(client.CreatePlan(ctx, stack, "计划", "first", payload))(t)
		made := func(ctx context.Context) (bool, error) {
			got, err := client.Plan(ctx, stack, plan)
			return err == nil && !got.Status.Busy(), err
		}
		if err := client.Wait(ctx, made); err != nil {
			t.Fatal(err)
		}
		got := succeeded(client.Plan(ctx, stack, plan))(t)
		asRequested := got.Stack == stack && got.Vars.Body == payload.VarsBody
		if got.Status != rfs.PlanAvailable || got.Summary.Add != 1 || !asRequested {
			t.Errorf("plan %+v", got)
		}
		items := succeeded(client.PlanItems(ctx, stack, plan))(t)
		if len(items) != 1 || items[0].Address() != vpc || items[0].Action != rfs.ActionAdd {
			t.Errorf("items %+v", items)
		}
		prices := succeeded(client.PlanPrices(ctx, stack, plan))(t)
		if prices.Currency == "" || len(prices.Items) != 1 || prices.Items[0].Address() != vpc {
			t.Errorf("prices %+v", prices)
		}

		mock.SetRules(stack.Name, engine.Rules{
			Fail: []standin.Fail{{On: standin.OpCreate, Message: "out of addresses"}},
		})
		deployment := succeeded(client.ApplyPlan(ctx, stack, plan))(t)
		wantStatus(t, client, stack, rfs.DeploymentFailed)
		events := succeeded(rfs.Collect(client.StackEvents(ctx, stack, deployment.ID)))(t)
		namesVPC := func(e rfs.Event) bool { return e.Address() == vpc && !e.Time.IsZero() }
		givesCause := func(e rfs.Event) bool { return strings.Contains(e.Message, "out of addresses") }
		if !slices.ContainsFunc(events, namesVPC) || !slices.ContainsFunc(events, givesCause) {
			t.Errorf("events %+v", events)
		}

		mock.SetRules(stack.Name, engine.Rules{})
		succeeded(client.ContinueDeployment(ctx, stack))(t)
		wantStatus(t, client, stack, rfs.DeploymentComplete)
		outputs := succeeded(client.StackOutputs(ctx, stack))(t)
		if len(outputs) != 2 || !outputs[0].Value.RawEquals(cty.StringVal("10.7.0.0/16")) || !outputs[1].Sensitive {
			t.Errorf("outputs %#v", outputs)
		}
		resources := succeeded(rfs.Collect(client.StackResources(ctx, stack)))(t)
		if len(resources) != 1 || resources[0].Address() != vpc || resources[0].Attributes["cidr"] != "10.7.0.0/16" {
			t.Errorf("resources %+v", resources)
		}
		if got := succeeded(client.StackTemplate(ctx, stack))(t); string(got) != vpcTemplate {
			t.Errorf("template %q", got)
		}
		plans := succeeded(rfs.Collect(client.Plans(ctx, stack)))(t)
		if len(plans) != 1 || plans[0].Ref != plan || plans[0].Status != rfs.PlanApplied {
			t.Errorf("plans %+v", plans)
		}

		if err := errors.Join(client.DeletePlan(ctx, stack, plan), client.DeleteStack(ctx, stack, true)); err != nil {
			t.Fatal(err)
		}
		if err := client.WaitForStack(ctx, stack, settled); !errors.Is(err, rfs.ErrNotFound) {
			t.Errorf("after the deletion: %v", err)
		}
	})
}
