package deploy

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template/eval"
)

// deployedReader waits for the evaluation of what a stack runs. That is nil where it cannot be told.
type deployedReader func() (*eval.Evaluation, error)

// startReadingDeployed reads the deployed template while RFS plans, unless it is the configured one or of no use.
func (p *planner) startReadingDeployed(ctx context.Context) deployedReader {
	next := p.Goal.Content.Template
	read := sync.OnceValues(func() (*eval.Evaluation, error) {
		isNeeded := next != nil && (len(next.Outputs()) > 0 || p.Goal.ShowValues)
		if !isNeeded || p.live.Status != rfs.DeploymentComplete {
			return nil, nil
		}
		held := content.Held{Template: next, Vars: p.live.Vars}
		var err error
		if next.SHA256() != p.state.Source.TemplateSHA256 {
			held.Template, _, err = p.Template(ctx)
		}
		return held.Evaluate(), err
	})
	go read() //nolint:errcheck // The caller gets the error.
	return read
}

// setPreview gives the plan its preview, and works out what it says of outputs and values.
func (p *planner) setPreview(preview *Preview, deployed deployedReader) error {
	before, err := deployed()
	if err != nil && (!p.refreshed || p.Goal.ShowValues) {
		// Going on with less would make the apply contradict its plan.
		return fmt.Errorf("reading the deployed template: %w", err)
	}
	after := p.Goal.Content.Evaluate()
	if before != nil {
		p.Outputs = eval.NewUpdate(before, after, preview.keepsAttribute())
	}
	if p.Goal.ShowValues {
		preview.addValues(before, after, p.Goal.Content.Redactor(p.live.Vars))
	}
	p.Preview = preview
	return nil
}

// keepsAttribute returns the test of whether the preview leaves an attribute of a resource as it is.
// RFS does not say which module a resource is in, so what it says of one goes for its namesakes too.
func (p *Preview) keepsAttribute() func(*eval.Instance, string) bool {
	items := map[instance][]rfs.PlanItem{}
	for _, item := range p.items {
		if !item.DataSource {
			key := instanceOfItem(item).canonical()
			items[key] = append(items[key], item)
		}
	}
	return func(resource *eval.Instance, attribute string) bool {
		return !slices.ContainsFunc(items[instanceOfEvaluated(resource).canonical()], func(item rfs.PlanItem) bool {
			action := ActionOf(item)
			staysInPlace := action == "" || action == Update
			anyMayChange := item.Drifted || item.Imported || !staysInPlace
			return anyMayChange || slices.Contains(changedAttributes(item, action), attribute)
		})
	}
}
