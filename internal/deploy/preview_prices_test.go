package deploy

import (
	"testing"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

func TestPricesAreSummedForEachUnit(t *testing.T) {
	t.Parallel()
	priced := func(prices ...rfs.Price) rfs.PricedResource {
		return rfs.PricedResource{Supported: true, Prices: prices}
	}
	per := func(sale float64, count int, unit string) rfs.Price {
		return rfs.Price{Sale: sale, PeriodCount: count, PeriodType: unit}
	}
	for want, items := range map[string][]rfs.PricedResource{
		"": {priced(rfs.Price{ChargeMode: "FREE"})},
		"RFS has no price for module.a.role.reader.": {{Module: "module.a", Type: "role", Name: "reader"}},
		"RFS prices what is added at 90 USD per 3 × month plus 0.8 USD per GB plus 0.3 USD per hour.": {
			priced(per(0.1, 1, "HOUR"), per(0.8, 1, "GB")), priced(per(0.2, 1, "HOUR")), priced(per(90, 3, "MONTH")),
		},
	} {
		if got := describePrices(&rfs.Prices{Currency: "USD", Items: items}); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
