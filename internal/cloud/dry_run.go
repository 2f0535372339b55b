package cloud

import "context"

type dryRunKey struct{}

// DryRun returns a context that the first call to the cloud cancels, before anything is sent.
func DryRun(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	return context.WithValue(ctx, dryRunKey{}, cancel), cancel
}

// endDryRun cancels ctx if it is that of a dry run, and reports whether it was.
func endDryRun(ctx context.Context) bool {
	cancel, isDryRun := ctx.Value(dryRunKey{}).(context.CancelFunc)
	if isDryRun {
		cancel()
	}
	return isDryRun
}
