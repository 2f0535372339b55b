package main

import (
	"context"
	"encoding/json"
	"fmt"

	tfjson "github.com/hashicorp/terraform-json"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

// inventResources makes every stack of the trial hold that many resources, whatever its template, and every plan change
// them all. The Terraform inside the mock would need many minutes for thousands.
func (t *trial) inventResources(count int) {
	t.mock.Configure(func(c *rfsmock.Config) { c.Engine = inventor(count) })
}

// An inventor is an engine that gives a stack that many resources, each with an event and an output.
type inventor int

func inventedAddress(i int) engine.Address {
	return engine.Address{Type: "huaweicloud_vpc_subnet", Name: fmt.Sprintf("subnet_%d", i)}
}

func inventedID(i int) string { return fmt.Sprintf("00000000-0000-4000-8000-%012d", i) }

func (n inventor) Plan(context.Context, engine.Input) (*engine.Plan, error) {
	plan := &engine.Plan{}
	for i := range int(n) {
		plan.Changes = append(plan.Changes, engine.Change{
			Address: inventedAddress(i), Provider: "huawei.com/provider/huaweicloud", ID: inventedID(i),
			Actions: tfjson.Actions{tfjson.ActionUpdate},
			Attributes: []engine.AttributeChange{
				{Name: "description", Before: json.RawMessage(`"old"`), After: json.RawMessage(`"new"`)},
			},
		})
	}
	return plan, nil
}

func (n inventor) Apply(context.Context, engine.Input) (*engine.Result, error) {
	result := &engine.Result{State: []byte("{}")}
	for i := range int(n) {
		address, id := inventedAddress(i), inventedID(i)
		value := json.RawMessage(`"` + id + `"`)
		result.Resources = append(result.Resources,
			engine.Resource{Address: address, ID: id, Attributes: []engine.Attribute{
				{Name: "cidr", Value: json.RawMessage(`"10.0.0.0/24"`)}, {Name: "id", Value: value},
			}})
		result.Events = append(result.Events, engine.Event{
			Kind: engine.EventComplete, Message: address.String() + ": Creation complete", Resource: address,
			Action: "create", IDKey: "id", IDValue: id,
		})
		result.Outputs = append(result.Outputs, engine.Output{
			Name: address.Name, Type: json.RawMessage(`"string"`), Value: value,
		})
	}
	return result, nil
}

func (inventor) Destroy(context.Context, engine.Input) (*engine.Result, error) {
	return &engine.Result{}, nil
}
