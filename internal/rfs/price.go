package rfs

import (
	"context"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"
)

// Prices estimates what the resources that a plan adds will cost. Their units differ, so there is no total.
type Prices struct {
	Currency string
	Items    []PricedResource
}

// PricedResource has prices if it is Supported, and otherwise a message.
type PricedResource struct {
	Type, Name, Index  string
	Module             string
	Supported          bool
	UnsupportedMessage string
	Prices             []Price
}

// Address is type.name[index], after the address of its module if it is in one.
func (r PricedResource) Address() string {
	if r.Module == "" {
		return address(r.Type, r.Name, r.Index)
	}
	return r.Module + "." + address(r.Type, r.Name, r.Index)
}

// Price is what PeriodCount units of PeriodType cost. What is free has no period.
type Price struct {
	ChargeMode     string
	Original, Sale float64
	PeriodType     string
	PeriodCount    int
}

// PlanPrices asks for the estimate of an available plan.
func (c *Client) PlanPrices(ctx context.Context, stack, plan Ref) (*Prices, error) {
	reply, err := call(ctx, c, api.EstimateExecutionPlanPrice, &model.EstimateExecutionPlanPriceRequest{
		StackName: stack.Name, StackId: optional(stack.ID),
		ExecutionPlanName: plan.Name, ExecutionPlanId: optional(plan.ID),
	})
	if err != nil {
		return nil, err
	}
	return &Prices{Currency: value(reply.Currency), Items: each(reply.Items, pricedResourceFrom)}, nil
}

func pricedResourceFrom(item model.ItemsResponse) PricedResource {
	return PricedResource{
		Type:               value(item.ResourceType),
		Name:               value(item.ResourceName),
		Index:              value(item.Index),
		Module:             value(item.ModuleAddress),
		Supported:          value(item.Supported),
		UnsupportedMessage: value(item.UnsupportedMessage),
		Prices:             each(item.ResourcePrice, priceFrom),
	}
}

func priceFrom(price model.ResourcePriceResponse) Price {
	return Price{
		ChargeMode:  enum(price.ChargeMode),
		Original:    value(price.OriginalPrice),
		Sale:        value(price.SalePrice),
		PeriodType:  enum(price.PeriodType),
		PeriodCount: int(value(price.PeriodCount)),
	}
}
