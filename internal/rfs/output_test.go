package rfs

import (
	"strings"
	"testing"

	"github.com/huaweicloud/huaweicloud-sdk-go-v3/services/rfs/v1/model"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

var (
	wordA, one = cty.StringVal("a"), cty.NumberIntVal(1)
	anyNull    = cty.NullVal(cty.DynamicPseudoType)
)

var outputCases = []struct {
	wireType, wireValue string
	want                cty.Value
}{
	{"string", `"a"`, wordA},
	{"string", `"007"`, cty.StringVal("007")},
	{"string", `"${a} \"中\"\n"`, cty.StringVal("${a} \"中\"\n")},
	{"string", `"<sensitive>"`, cty.StringVal("<sensitive>")},
	{"string", `12`, cty.StringVal("12")},
	{"string", `{"a": 1}`, cty.StringVal(`{"a": 1}`)},
	{"string", ``, cty.StringVal("")},
	{"string", `null`, cty.NullVal(cty.String)},
	{"", `007`, cty.StringVal("007")},
	{"", `1 2`, cty.StringVal("1 2")},
	{"", `null`, anyNull},
	{"bool", `true`, cty.True},
	{"number", `123456789012345678901234567890.5`, cty.MustParseNumberVal("123456789012345678901234567890.5")},
	{"number", `"a"`, wordA},
	{"list", `["a"]`, cty.ListVal([]cty.Value{wordA})},
	{"list", `["a", 1]`, cty.TupleVal([]cty.Value{wordA, one})},
	{"list", `[]`, cty.EmptyTupleVal},
	{"tuple", `["a"]`, cty.TupleVal([]cty.Value{wordA})},
	{"map", `{"a": 1}`, cty.MapVal(map[string]cty.Value{"a": one})},
	{"object", `{"a": null}`, cty.ObjectVal(map[string]cty.Value{"a": anyNull})},
	{`["list","string"]`, `[]`, cty.ListValEmpty(cty.String)},
	{`["list","string"]`, `[1]`, cty.TupleVal([]cty.Value{one})},
	{`["list","string"]`, `["a", null]`, cty.ListVal([]cty.Value{wordA, cty.NullVal(cty.String)})},
	{`["set","number"]`, `[1]`, cty.SetVal([]cty.Value{one})},
	{`["set","number"]`, `[]`, cty.SetValEmpty(cty.Number)},
	{
		`["tuple",["dynamic",["map","bool"]]]`, `[null, {}]`,
		cty.TupleVal([]cty.Value{anyNull, cty.MapValEmpty(cty.Bool)}),
	},
	{
		`["object",{"a":["list","string"]}]`, `{"a": ["a"]}`,
		cty.ObjectVal(map[string]cty.Value{"a": cty.ListVal([]cty.Value{wordA})}),
	},
	{`["object",{},["a"]]`, `{}`, cty.EmptyObjectVal},
}

func TestOutputsGetTheirRealTypes(t *testing.T) {
	t.Parallel()
	for _, test := range outputCases {
		got, err := outputFrom(model.StackOutput{Type: &test.wireType, Value: &test.wireValue})
		if err != nil || got.Sensitive || !got.Value.RawEquals(test.want) {
			t.Errorf("%s %s gave %#v, %v", test.wireType, test.wireValue, got, err)
		}
	}
}

func TestTheMaskIsNeverAValue(t *testing.T) {
	t.Parallel()
	for _, wire := range []model.StackOutput{
		{Value: new(Masked)}, {Type: new(Masked)}, {Sensitive: new(true), Value: new(`"a"`)},
	} {
		if got, err := outputFrom(wire); err != nil || !got.Sensitive || !got.Value.IsNull() {
			t.Errorf("%v gave %#v, %v", wire, got, err)
		}
	}
}

func TestOutputsPastTheLimitsAreRefused(t *testing.T) {
	t.Parallel()
	for text, want := range map[string]string{
		strings.Repeat("[", 200) + strings.Repeat("]", 200): "100 levels",
		strings.Repeat("9", 5000):                           "4096 digits",
		"1e99999999":                                        "4096 digits",
		"1e-99999999":                                       "4096 digits",
	} {
		if _, err := outputFrom(model.StackOutput{Value: &text}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s gave %v", text, err)
		}
	}
}

func FuzzOutput(f *testing.F) {
	for _, test := range outputCases {
		f.Add(test.wireType, test.wireValue)
	}
	f.Fuzz(func(t *testing.T, wireType, wireValue string) {
		output, err := outputFrom(model.StackOutput{Type: &wireType, Value: &wireValue})
		if err != nil {
			return
		}
		if _, err := ctyjson.Marshal(output.Value, output.Value.Type()); err != nil {
			t.Errorf("%#v cannot be stored: %v", output.Value, err)
		}
	})
}
