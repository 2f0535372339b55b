package provider

import (
	"context"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// timeoutsModel is embedded by the models whose schema has a timeouts block.
type timeoutsModel struct {
	Timeouts timeouts.Value `tfsdk:"timeouts"`
}

func (t *timeoutsModel) timeouts() timeouts.Value { return t.Timeouts }

// timeoutOf selects one timeout of the block, as timeouts.Value.Create does.
type timeoutOf func(timeouts.Value, context.Context, time.Duration) (time.Duration, diag.Diagnostics)

// withTimeout bounds ctx by one of the model's timeouts.
func withTimeout(
	ctx context.Context, op *operation, model any, timeout timeoutOf, limit time.Duration,
) (context.Context, context.CancelFunc) {
	if timed, ok := model.(interface{ timeouts() timeouts.Value }); ok {
		var diags diag.Diagnostics
		limit, diags = timeout(timed.timeouts(), ctx, limit)
		op.diags.Append(diags...)
	}
	return context.WithTimeout(ctx, limit)
}
