package template

import (
	"testing"

	"github.com/zclconf/go-cty/cty"
)

// A resource that a forecast lacks would be shown as deleted, and the apply would then be allowed to destroy it.
func TestAForecastKeepsEveryBlockOfJSON(t *testing.T) {
	t.Parallel()
	const (
		variable = `"variable": {"id": {}}`
		a, b     = `{"a": {"input": "${var.id}"}}`, `{"b": {"input": 1.50}}`
	)
	for _, text := range []string{
		`{` + variable + `, "resource": {"vpc": ` + a + `}, "resource": [{"vpc": ` + b + `}]}`,
		`{` + variable + `, "resource": {"vpc": ` + a + `, "vpc": ` + b + `}}`,
		`[{` + variable + `, "resource": {"vpc": ` + a + `}}, {"resource": {"vpc": ` + b + `}}]`,
	} {
		forecast, _, err := parse(text).Forecast(Values{"id": cty.DynamicVal})
		if err != nil {
			t.Fatal(err)
		}
		names, _ := forecast.ResourceNames()
		wantEqual(t, names, []string{"vpc.a", "vpc.b"})
		wantEqual(t, len(forecast.Variables()), 0)
		_, err = forecast.Lint()
		wantEqual(t, err, nil)
	}
}
