package standin

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// Rules make the invented cloud misbehave. The zero value is a cloud where everything works.
type Rules struct {
	Fail    []Fail
	Drift   []Drift
	Replace []Replace
}

// A Selector chooses resources. Terraform never tells a provider a resource's address, so resources of one type are
// told apart by their values:
//
//	Selector{Type: "huaweicloud_rds_instance", Where: map[string]string{"name": "orders"}}
//
// Where compares top-level attributes as text, among them "id": the wanted values for a plan, create or update, and the
// present ones otherwise. An empty Type is any type. Terraform's own terraform_data is out of reach.
type Selector struct {
	Type  string
	Where map[string]string
}

// An Operation is something that Terraform asks a provider to do with a resource.
type Operation string

// The operations that can be made to fail.
const (
	OpCreate Operation = "create"
	OpUpdate Operation = "update"
	OpDelete Operation = "delete"
	OpRead   Operation = "read" // refreshing a resource, or reading a data source
	OpPlan   Operation = "plan" // planning anything but a deletion
)

// Fail makes an operation on the selected resources fail with Message, and leaves them as they were.
type Fail struct {
	Selector
	On      Operation
	Message string
}

// Drift makes the selected resources turn out changed or gone in every run that is given the rule.
// An apply repairs them, so leave the rule out after a successful one.
type Drift struct {
	Selector
	Set      map[string]any // top-level attributes and their values, as encoding/json writes them
	Vanished bool
}

// Replace names top-level attributes that the selected resources cannot change in place. Whatever the rules, that holds
// for region, availability_zone, vpc_id, subnet_id, network_id, security_group_id, cidr and bucket,
// or under a [Bridge] for those that the official provider names.
type Replace struct {
	Selector
	Attributes []string
}

var alwaysReplace = []string{
	"region", "availability_zone", "vpc_id", "subnet_id", "network_id", "security_group_id", "cidr", "bucket",
}

func (s Selector) selectsType(typeName string) bool {
	return s.Type == "" || s.Type == typeName
}

func (s Selector) selects(typeName string, resource cty.Value) bool {
	attributes := attributesOf(resource)
	for name, want := range s.Where {
		value, ok := attributes[name]
		if !ok {
			return false
		}
		if text, err := convert.Convert(value, cty.String); err != nil || !text.RawEquals(cty.StringVal(want)) {
			return false
		}
	}
	return s.selectsType(typeName)
}

// apply returns the arguments in a private state, with the drifted values over them.
func (d Drift) apply(private []byte) (cty.Value, error) {
	recorded, err := decodeArguments(private)
	if err != nil {
		return cty.NilVal, err
	}
	text, err := json.Marshal(d.Set)
	if err != nil {
		return cty.NilVal, err
	}
	var set ctyjson.SimpleJSONValue
	if err := set.UnmarshalJSON(text); err != nil {
		return cty.NilVal, err
	}
	arguments := map[string]cty.Value{}
	maps.Copy(arguments, attributesOf(recorded))
	maps.Copy(arguments, attributesOf(set.Value))
	return cty.ObjectVal(arguments), nil
}

func (r Rules) forcesReplacement(typeName string, resource cty.Value, attribute string) bool {
	return slices.Contains(alwaysReplace, attribute) || r.namesForReplacement(typeName, resource, attribute)
}

func (r Rules) namesForReplacement(typeName string, resource cty.Value, attribute string) bool {
	return slices.ContainsFunc(r.Replace, func(rule Replace) bool {
		return slices.Contains(rule.Attributes, attribute) && rule.selects(typeName, resource)
	})
}
