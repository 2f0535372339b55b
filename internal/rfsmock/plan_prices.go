package rfsmock

import (
	"slices"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

// hourlyCents are invented prices. Zero is free, and a type that is not here cannot be priced.
var hourlyCents = map[string]int{
	"huaweicloud_vpc":                 0,
	"huaweicloud_vpc_subnet":          0,
	"huaweicloud_networking_secgroup": 0,
	"huaweicloud_vpc_eip":             10,
	"huaweicloud_evs_volume":          5,
	"huaweicloud_compute_instance":    50,
	"huaweicloud_nat_gateway":         40,
	"huaweicloud_elb_loadbalancer":    30,
	"huaweicloud_dcs_instance":        60,
	"huaweicloud_rds_instance":        120,
	"huaweicloud_cce_cluster":         200,
}

// mostPriced is how many resources RFS prices in one plan, by charge mode.
var mostPriced = map[string]int{"PRE_PAID": 12, "POST_PAID": 24}

type pricedItem struct {
	Type        string  `json:"resource_type"`
	Name        string  `json:"resource_name"`
	Index       string  `json:"index,omitempty"`
	Module      string  `json:"module_address,omitempty"`
	Supported   bool    `json:"supported"`
	Unsupported string  `json:"unsupported_message,omitempty"`
	Prices      []price `json:"resource_price,omitempty"`
}

type price struct {
	ChargeMode  string  `json:"charge_mode"`
	Original    float64 `json:"original_price"`
	Discount    float64 `json:"discount"`
	Sale        float64 `json:"sale_price"`
	PeriodType  string  `json:"period_type,omitempty"`
	PeriodCount int     `json:"period_count,omitempty"`
}

func (s *Server) estimateExecutionPlanPrice(_ *call, p *plan) (any, error) {
	estimate := struct {
		Currency string       `json:"currency"`
		Items    []pricedItem `json:"items,omitempty"`
	}{Currency: "CNY"}
	if p.status != planAvailable {
		if s.config.Readings.EarlyPricesEmpty {
			return estimate, nil
		}
		return nil, forbidden.with("The execution plan %s is %s and cannot be priced", p.name, p.status)
	}
	priced := map[string]int{}
	for _, change := range p.result.Changes {
		if !change.Actions.Create() && !change.Actions.Replace() {
			continue
		}
		item := pricedItem{Type: change.Type, Name: change.Name, Index: plainText(change.Key), Module: change.Module}
		quote, known := priceOf(change)
		priced[quote.ChargeMode]++
		switch most, limited := mostPriced[quote.ChargeMode]; {
		case !known:
			item.Unsupported = "This type of resource cannot be priced"
		case limited && priced[quote.ChargeMode] > most:
			item.Unsupported = "The plan has too many resources to price"
		default:
			item.Supported, item.Prices = true, []price{quote}
		}
		estimate.Items = append(estimate.Items, item)
	}
	return estimate, nil
}

func priceOf(change engine.Change) (_ price, known bool) {
	cents, known := hourlyCents[change.Type]
	prepaid := slices.ContainsFunc(change.Attributes, func(a engine.AttributeChange) bool {
		return a.Name == "charging_mode" && plainText(a.After) == "prePaid"
	})
	switch {
	case cents == 0:
		return price{ChargeMode: "FREE"}, known
	case prepaid: // a month costs 500 hours, less a tenth
		return price{"PRE_PAID", float64(cents) * 5, float64(cents) / 2, float64(cents) * 4.5, "MONTH", 1}, true
	}
	return price{"POST_PAID", float64(cents) / 100, 0, float64(cents) / 100, "HOUR", 1}, true
}
