package provider

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// planFactsModel is what RFS says of an execution plan, for the resource and the data source alike.
type planFactsModel struct {
	Description types.String `tfsdk:"description"`
	Status      types.String `tfsdk:"status"`
	Expired     types.Bool   `tfsdk:"expired"`
	CreatedAt   types.String `tfsdk:"created_at"`
	AppliedAt   types.String `tfsdk:"applied_at"`
	Summary     types.Object `tfsdk:"summary"`
	Changes     types.List   `tfsdk:"changes"`
	Prices      types.List   `tfsdk:"prices"`
}

type planSummaryModel struct {
	Add     int `tfsdk:"add"`
	Change  int `tfsdk:"change"`
	Destroy int `tfsdk:"destroy"`
	Import  int `tfsdk:"import"`
}

type planChangeModel struct {
	Address    string                 `tfsdk:"address"`
	Action     string                 `tfsdk:"action"`
	Reason     types.String           `tfsdk:"reason"`
	Attributes []attributeChangeModel `tfsdk:"attributes"`
}

type attributeChangeModel struct {
	Name string  `tfsdk:"name"`
	Old  *string `tfsdk:"old"`
	New  *string `tfsdk:"new"`
}

type priceModel struct {
	Address       string       `tfsdk:"address"`
	Currency      string       `tfsdk:"currency"`
	ChargeMode    types.String `tfsdk:"charge_mode"`
	OriginalPrice *float64     `tfsdk:"original_price"`
	SalePrice     *float64     `tfsdk:"sale_price"`
	PeriodType    types.String `tfsdk:"period_type"`
	PeriodCount   *int         `tfsdk:"period_count"`
	Unsupported   types.String `tfsdk:"unsupported_message"`
}

const hiddenValuesNote = "A value that holds that of a sensitive variable is hidden. " +
	"All are hidden if a variable is encrypted, or masked by RFS, since it could not be recognised."

func planSummaryAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		"id": computedString("The plan's id."),
		"status": computedString("The plan's status, such as `AVAILABLE` or `APPLIED`. " +
			"`APPLIED` does not say that the deployment succeeded."),
		"created_at": computedString("When the plan was made, in RFC 3339."),
		"applied_at": computedString("When the plan was applied, in RFC 3339."),
	}
}

// planFactAttributes serve the resource too: a computed attribute is the same in both kinds of schema.
func planFactAttributes() map[string]schema.Attribute {
	number := func(description string) schema.Attribute {
		return schema.Float64Attribute{Computed: true, MarkdownDescription: description}
	}
	changes := computedList("What the plan does to each resource that it touches, with old and new values.",
		map[string]schema.Attribute{
			"address": computedString(addressDescription),
			"action":  computedString(actionDescription),
			"reason":  computedString("Why, where RFS says."),
			"attributes": computedList("The attributes that change, with their values as text. "+hiddenValuesNote,
				map[string]schema.Attribute{
					"name": computedString("The attribute's name."),
					"old":  computedString("The present value."),
					"new":  computedString("The planned value."),
				}),
		})
	changes.Sensitive = true
	return merged(planSummaryAttributes(), map[string]schema.Attribute{
		"expired": computedBool("Whether a later deployment of the stack has voided the plan before it was applied. " +
			"Its `status` does not show that."),
		"summary": schema.SingleNestedAttribute{
			Computed:            true,
			MarkdownDescription: "How many resources the plan touches. A replacement both adds and destroys.",
			Attributes: map[string]schema.Attribute{
				"add":     computedInt("The resources to add."),
				"change":  computedInt("The resources to change in place."),
				"destroy": computedInt("The resources to destroy."),
				"import":  computedInt("The resources to import."),
			},
		},
		"changes": changes,
		"prices": computedList("RFS's estimate for the resources that the plan adds, one entry for each price. "+
			"Their units differ, so there is no total. It is null if RFS gave none.", map[string]schema.Attribute{
			"address":             computedString("The resource, with its module."),
			"currency":            computedString("`CNY` or `USD`."),
			"charge_mode":         computedString("`PRE_PAID`, `POST_PAID` or `FREE`."),
			"original_price":      number("The list price."),
			"sale_price":          number("The price after discounts."),
			"period_type":         computedString("The unit that the price is for, such as `HOUR`, `MONTH` or `GB`."),
			"period_count":        computedInt("How many of that unit the price is for."),
			"unsupported_message": computedString("Why the resource has no price."),
		}),
	})
}

func (m *planFactsModel) observeMetadata(plan *rfs.Plan) {
	m.Description = refreshedString(m.Description, plan.Description)
	m.Status = types.StringValue(string(plan.Status))
	m.CreatedAt, m.AppliedAt = timeOrNull(plan.CreatedAt), timeOrNull(plan.AppliedAt)
}

// observeItems calls GetExecutionPlan and EstimateExecutionPlanPrice. Their answers never change once a plan is made.
func (m *planFactsModel) observeItems(
	ctx context.Context, op *operation, stack *deploy.Stack, plan *rfs.Plan, redactor content.Redactor,
) error {
	if plan.Status == rfs.PlanCreationInProgress || plan.Status == rfs.PlanCreationFailed {
		return nil
	}
	items, err := stack.PlanItems(ctx, plan)
	if err != nil {
		return err
	}
	changes, counts := []planChangeModel{}, deploy.Counts{}
	for _, item := range items {
		if action := deploy.ActionOf(item); action != "" {
			counts[action]++
			changes = append(changes, planChangeOf(item, redactor))
		}
	}
	slices.SortStableFunc(changes, func(a, b planChangeModel) int { return cmp.Compare(a.Address, b.Address) })
	summary := planSummaryModel{
		Add: counts.Added(), Change: counts[deploy.Update], Destroy: counts.Destroyed(), Import: counts[deploy.Import],
	}
	assign(ctx, &m.Summary, summary, op.diags)
	assign(ctx, &m.Changes, changes, op.diags)

	var prices []priceModel
	if plan.Status == rfs.PlanAvailable {
		estimate, err := op.client.PlanPrices(ctx, stack.Ref, plan.Ref)
		if err != nil {
			op.warn(fmt.Sprintf("No prices for execution plan %q", plan.Name), sentence(redactor.Error(err)))
		} else {
			prices = pricesOf(estimate)
		}
	}
	assign(ctx, &m.Prices, prices, op.diags)
	return nil
}

func planChangeOf(item rfs.PlanItem, redactor content.Redactor) planChangeModel {
	hide := func(value *string) *string {
		if value == nil {
			return nil
		}
		return new(redactor.Attribute(*value))
	}
	change := planChangeModel{
		Address: item.Address(), Action: string(deploy.ActionOf(item)), Reason: stringOrNull(item.Reason),
		Attributes: []attributeChangeModel{},
	}
	for _, attribute := range item.Attributes {
		if deploy.MayChange(attribute) {
			change.Attributes = append(change.Attributes, attributeChangeModel{
				Name: attribute.Name, Old: hide(attribute.Previous), New: hide(attribute.Target),
			})
		}
	}
	slices.SortFunc(change.Attributes, func(a, b attributeChangeModel) int { return cmp.Compare(a.Name, b.Name) })
	return change
}

func pricesOf(estimate *rfs.Prices) []priceModel {
	prices := []priceModel{}
	for _, resource := range estimate.Items {
		entry := priceModel{
			Address:     resource.Address(),
			Currency:    estimate.Currency,
			Unsupported: stringOrNull(resource.UnsupportedMessage),
		}
		if len(resource.Prices) == 0 {
			prices = append(prices, entry)
		}
		for _, price := range resource.Prices {
			entry.ChargeMode = stringOrNull(price.ChargeMode)
			entry.OriginalPrice = &price.Original
			entry.SalePrice = &price.Sale
			entry.PeriodType, entry.PeriodCount = stringOrNull(price.PeriodType), &price.PeriodCount
			prices = append(prices, entry)
		}
	}
	slices.SortStableFunc(prices, func(a, b priceModel) int { return cmp.Compare(a.Address, b.Address) })
	return prices
}
