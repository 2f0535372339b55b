package deploy

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// maxUnpricedShown bounds the list of what could not be priced.
const maxUnpricedShown = 10

func (s *Stack) price(ctx context.Context, plan rfs.Ref, redactor content.Redactor) string {
	estimate, err := s.Client.PlanPrices(ctx, s.Ref, plan)
	if err != nil {
		return "What is added could not be priced: " + redactor.Text(err.Error())
	}
	return describePrices(estimate)
}

// describePrices sums what is added for each unit, since an hour and a gigabyte have no total.
func describePrices(estimate *rfs.Prices) string {
	sums := map[string]float64{}
	var unpriced []string
	for _, resource := range estimate.Items {
		if !resource.Supported {
			unpriced = append(unpriced, resource.Address())
		}
		for _, price := range resource.Prices {
			if price.PeriodType != "" {
				sums[unitOf(price)] += price.Sale
			}
		}
	}
	var amounts, sentences []string
	for _, unit := range slices.Sorted(maps.Keys(sums)) {
		const digits = 1e6
		amount := strconv.FormatFloat(math.Round(sums[unit]*digits)/digits, 'f', -1, 64)
		amounts = append(amounts, fmt.Sprintf("%s %s per %s", amount, estimate.Currency, unit))
	}
	if len(amounts) > 0 {
		sentences = append(sentences, "RFS prices what is added at "+strings.Join(amounts, " plus ")+".")
	}
	if len(unpriced) > 0 {
		slices.Sort(unpriced)
		names := strings.Join(abridged(unpriced, maxUnpricedShown), ", ")
		sentences = append(sentences, "RFS has no price for "+names+".")
	}
	return strings.Join(sentences, " ")
}

func unitOf(price rfs.Price) string {
	unit := price.PeriodType
	if !strings.HasSuffix(unit, "B") { // MB and GB
		unit = strings.ToLower(unit)
	}
	if price.PeriodCount > 1 {
		return fmt.Sprintf("%d × %s", price.PeriodCount, unit)
	}
	return unit
}
