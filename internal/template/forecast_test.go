package template

import (
	"fmt"
	"strings"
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

func TestAMessageAboutAForecastNamesTheUsersFile(t *testing.T) {
	t.Parallel()
	const variable, output = "variable \"late\" {}\n", "output \"late\" { value = var.late }\n"
	zipped, err := Archive{"main.tf": variable, "outputs.tf": output}.Zip("test")
	if err != nil {
		t.Fatal(err)
	}
	for _, test := range []struct {
		name string
		data []byte
		file string
	}{{"template_body", []byte(variable + output), "template_body"}, {"network", zipped, "outputs.tf"}} {
		written, err := Decode(test.name, test.data)
		if err != nil {
			t.Fatal(err)
		}
		forecast, _, err := written.Forecast(Values{"late": cty.DynamicVal})
		if err != nil {
			t.Fatal(err)
		}
		sent, _ := forecast.Inline()
		above, _, _ := strings.Cut(sent, "output ")
		got := forecast.Locate(fmt.Sprintf("on main.tf line %d, in output", strings.Count(above, "\n")+1))
		if !strings.HasPrefix(got, "on "+test.name) || !strings.HasSuffix(got, test.file+", in output") {
			t.Errorf("%s: got %q", test.name, got)
		}
	}
}
