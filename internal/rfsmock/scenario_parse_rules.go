package rfsmock

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

// selection is what the blocks fail, hang and drift have in common, beside their label.
type selection struct {
	Where     map[string]string `hcl:"where,optional"`
	Stack     string            `hcl:"stack,optional"`
	Account   string            `hcl:"account,optional"`
	AccountAt hcl.Range         `hcl:"account,attr_value_range"`
	Region    string            `hcl:"region,optional"`
	RegionAt  hcl.Range         `hcl:"region,attr_value_range"`
}

var resourceTypePattern = regexp.MustCompile(`^[a-z0-9]+_[a-z0-9_]+$`)

func (p *scenarioParser) parseSelection(
	resourceType string, at hcl.Range, body hcl.Body,
) (stackScope, engine.Selector) {
	var chosen selection
	p.problems = append(p.problems, gohcl.DecodeBody(body, nil, &chosen)...)
	if chosen.Region != "" {
		p.checkOneOf(chosen.RegionAt, "region", regions, chosen.Region)
	}
	switch {
	case resourceType == "*":
		resourceType = ""
	case resourceType == "terraform_data":
		p.refuse(at, "Invalid resource type", "Terraform runs terraform_data by itself, out of the mock's reach.")
	case !resourceTypePattern.MatchString(resourceType):
		p.refuse(at, "Invalid resource type", `Give a type such as "huaweicloud_vpc", and narrow it with where.`)
	}
	domainID := p.lookUp(chosen.AccountAt, "account", p.accountIDs, chosen.Account)
	return stackScope{chosen.Stack, domainID, chosen.Region}, engine.Selector{Type: resourceType, Where: chosen.Where}
}

const defaultCause = "The scenario makes this fail"

var (
	hangingOperations = []string{string(engine.OpCreate), string(engine.OpUpdate), string(engine.OpDelete)}
	failingOperations = append([]string{string(engine.OpRead), string(engine.OpPlan)}, hangingOperations...)
)

func (p *scenarioParser) failRules(
	selector engine.Selector, on []string, at hcl.Range, message string,
) (rules []engine.Fail) {
	if len(on) == 0 {
		p.refuse(at, "No operation", `Name at least one, as in ["create"].`)
	}
	for _, operation := range on {
		rules = append(rules, engine.Fail{Selector: selector, On: engine.Operation(operation), Message: message})
	}
	return rules
}

type failBlock struct {
	Type      string    `hcl:"type,label"`
	TypeAt    hcl.Range `hcl:"type,label_range"`
	On        []string  `hcl:"on"`
	OnAt      hcl.Range `hcl:"on,attr_value_range"`
	Message   string    `hcl:"message,optional"`
	Selection hcl.Body  `hcl:",remain"`
}

func (p *scenarioParser) parseFails(blocks []failBlock) {
	for _, block := range blocks {
		scope, selector := p.parseSelection(block.Type, block.TypeAt, block.Selection)
		p.checkOneOf(block.OnAt, "operation", failingOperations, block.On...)
		fails := p.failRules(selector, block.On, block.OnAt, cmp.Or(block.Message, defaultCause))
		p.rules = append(p.rules, scenarioRule{scope: scope, fails: fails})
	}
}

type hangBlock struct {
	Type      string    `hcl:"type,label"`
	TypeAt    hcl.Range `hcl:"type,label_range"`
	On        []string  `hcl:"on"`
	OnAt      hcl.Range `hcl:"on,attr_value_range"`
	Selection hcl.Body  `hcl:",remain"`
}

func (p *scenarioParser) parseHangs(blocks []hangBlock) {
	for _, block := range blocks {
		scope, selector := p.parseSelection(block.Type, block.TypeAt, block.Selection)
		p.checkOneOf(block.OnAt, "operation", hangingOperations, block.On...)
		fails := p.failRules(selector, block.On, block.OnAt, hangSignal)
		p.rules = append(p.rules, scenarioRule{scope: scope, fails: fails})
	}
}

type driftBlock struct {
	Type      string    `hcl:"type,label"`
	TypeAt    hcl.Range `hcl:"type,label_range"`
	Set       cty.Value `hcl:"set,optional"`
	SetAt     hcl.Range `hcl:"set,attr_value_range"`
	Deleted   bool      `hcl:"deleted,optional"`
	Selection hcl.Body  `hcl:",remain"`
}

func (p *scenarioParser) parseDrifts(blocks []driftBlock) {
	for _, block := range blocks {
		scope, selector := p.parseSelection(block.Type, block.TypeAt, block.Selection)
		attributes := p.parseAttributes(block.Set, block.SetAt)
		drift := engine.Drift{Selector: selector, Set: attributes, Vanished: block.Deleted}
		if exactlyOne := (len(drift.Set) > 0) != block.Deleted; !exactlyOne {
			p.refuse(block.TypeAt, "Invalid drift", `Give either set = { name = "other" } or deleted = true.`)
		}
		key := fmt.Sprintf("%q %q %q", scope, selector, drift.Set)
		p.rules = append(p.rules, scenarioRule{scope: scope, drifts: []engine.Drift{drift}, driftKey: key})
	}
}

func (p *scenarioParser) parseAttributes(object cty.Value, at hcl.Range) map[string]any {
	if object.IsNull() {
		return nil
	}
	if !object.Type().IsObjectType() {
		p.refuse(at, "Invalid set", "Give an object of arguments and their values.")
		return nil
	}
	attributes := map[string]any{}
	for name, value := range object.AsValueMap() {
		text, err := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
		if err != nil {
			p.refuse(at, "Invalid set", "%s: %v.", name, err)
		}
		attributes[name] = json.RawMessage(text)
	}
	return attributes
}
