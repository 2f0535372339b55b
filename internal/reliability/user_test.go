package reliability_test

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/reliability/minitf"
)

// user has a state of their own, and remembers the plans that they have applied.
type user struct {
	*minitf.Workspace
	world   *world
	applied []*minitf.Plan
}

func (w *world) user() *user {
	start := func(context.Context) tfprotov6.ProviderServer {
		return newProvider(cloud.WithTransport(w.Server), cloud.WithEnvironment(w.environment))
	}
	return &user{Workspace: minitf.New(schemas(), start), world: w}
}

// apply is "terraform apply". No error excuses a provider that contradicts itself.
func (u *user) apply(ctx context.Context, config *minitf.Config) error {
	return u.planAndApply(ctx, config, u.Plan)
}

func (u *user) destroy(ctx context.Context, config *minitf.Config) error {
	return u.planAndApply(ctx, config, u.PlanDestroy)
}

func (u *user) planAndApply(ctx context.Context, config *minitf.Config, makePlan func(context.Context, *minitf.Config) (*minitf.Plan, error)) error {
	plan, err := makePlan(ctx, config)
	if err == nil {
		u.applied = append(u.applied, plan)
		err = u.Apply(ctx, plan)
	}
	if errors.Is(err, minitf.ErrInconsistent) || errors.Is(err, minitf.ErrInconsistentFinalPlan) {
		u.world.t.Error(err)
	}
	return err
}

func (u *user) mustApply(config *minitf.Config) {
	u.world.t.Helper()
	u.world.must(u.apply(u.world.t.Context(), config))
}

// untaintAll follows the advice of a failed creation.
func (u *user) untaintAll() {
	for address := range u.State {
		u.Untaint(address)
	}
}
