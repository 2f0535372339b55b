package reliability_test

import (
	"context"
	"errors"
	"net/http"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/provider"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/reliability/minitf"
)

// user has a state of their own.
type user struct {
	*minitf.Workspace
	world *world
	// applying is nil outside an apply.
	applying *minitf.Plan
}

func (w *world) user() *user {
	u := &user{world: w}
	u.Workspace = minitf.New(schemas(), func(ctx context.Context) tfprotov6.ProviderServer {
		transport := connection{world: w, applying: u.applying, killed: func() bool { return minitf.Killed(ctx) }}
		return provider.NewServer("test", cloud.WithTransport(transport), cloud.WithEnvironment(w.environment))
	})
	return u
}

// connection carries the requests of one provider process, and notes which plan they carry out.
type connection struct {
	world    *world
	applying *minitf.Plan
	killed   func() bool
}

func (c connection) RoundTrip(request *http.Request) (*http.Response, error) {
	if c.killed() {
		return nil, context.Canceled // A dead process tidies nothing up.
	}
	if id := request.Header.Get("Client-Request-Id"); id != "" && c.applying != nil {
		c.world.appliedBy.Store(id, c.applying)
	}
	return c.world.RoundTrip(request)
}

// planning is one of the ways to make a plan.
type planning func(context.Context, *minitf.Config) (*minitf.Plan, error)

// apply is "terraform apply".
func (u *user) apply(ctx context.Context, config *minitf.Config) error {
	return u.planAndApply(ctx, config, u.Plan)
}

func (u *user) destroy(ctx context.Context, config *minitf.Config) error {
	return u.planAndApply(ctx, config, u.PlanDestroy)
}

func (u *user) planAndApply(ctx context.Context, config *minitf.Config, makePlan planning) error {
	plan, err := makePlan(ctx, config)
	if err == nil {
		err = u.applySaved(ctx, plan)
	}
	u.world.expectConsistent(err, false)
	return err
}

func (u *user) applySaved(ctx context.Context, plan *minitf.Plan) error {
	u.applying = plan
	defer func() { u.applying = nil }()
	return u.Apply(ctx, plan)
}

// expectConsistent fails the test if Terraform would blame the provider. No fault excuses that. A plan is overtaken
// once a file or link has changed or another plan has run, and then Terraform's own check may be what stops its apply.
func (w *world) expectConsistent(err error, overtaken bool) {
	w.t.Helper()
	contradictsPlan := errors.Is(err, minitf.ErrInconsistentFinalPlan) && !overtaken
	if contradictsPlan || errors.Is(err, minitf.ErrInconsistent) {
		w.t.Error(err)
	}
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
