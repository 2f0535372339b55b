package rfsmock

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"time"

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
		} else if err := p.readings.setByName(name, text); err != nil {
			p.refuse(setting.Range, "Invalid reading", "%v.", err)
		}
	}
}

func (r *Readings) setByName(name, text string) error {
	field := reflect.ValueOf(r).Elem().FieldByName(name)
	if !field.CanSet() {
		return fmt.Errorf("there is no reading named %s", name)
	}
	var err error
	switch into := field.Addr().Interface().(type) {
	case *time.Duration:
		*into, err = time.ParseDuration(text)
	case *bool:
		*into, err = strconv.ParseBool(text)
	default:
		_, err = fmt.Sscanln(text, into)
	}
	if err != nil {
		return fmt.Errorf("%s cannot be %q", name, text)
	}
	return nil
}
