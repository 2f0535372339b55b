package rfsmock

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/gohcl"
)

// readingsBlock sets fields of Readings by their names.
type readingsBlock struct {
	Settings hcl.Attributes `hcl:",remain"`
}

func (p *scenarioParser) parseReadings(block *readingsBlock) {
	if block == nil {
		return
	}
	for _, name := range slices.Sorted(maps.Keys(block.Settings)) {
		setting := block.Settings[name]
		var text string
		if problems := gohcl.DecodeExpression(setting.Expr, nil, &text); problems.HasErrors() {
			p.problems = append(p.problems, problems...)
		} else if err := p.readings.Set(name + "=" + text); err != nil {
			p.refuse(setting.Range, "Invalid reading", "%v.", err)
		}
	}
}
