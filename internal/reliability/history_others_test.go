package reliability_test

import (
	"context"
	"fmt"
	"maps"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock"
)

// moment falls within a command or just after it, and never on the same instant as one of its requests.
func (h *history) moment() time.Duration {
	return time.Duration(h.random.IntN(2000))*time.Millisecond + time.Duration(1+h.random.IntN(999))
}

// colleagueAct returns something for the colleague to do. RFS may refuse it, as when the stack is busy.
func (h *history) colleagueAct() func() {
	stack, colleague := h.config.stackName, h.world.Colleague()
	// Whoever deploys on top of this deletes a database, or replaces the service's network.
	theirs := rfsmock.Content{
		Template: databasesTemplate(h.config.databasesName),
		VarsBody: fmt.Sprintf("label = \"theirs\"\ncidr = %q\ndatabases = [\"prod\", \"theirs\"]", h.config.cidr),
	}
	if h.chance(4) {
		stack = "service"
		theirs = rfsmock.Content{Template: labelTemplate, VarsBody: "label = \"theirs\"\ncidr = \"10.2.0.0/16\""}
	}
	acts := map[string]func() error{
		"deploys": func() error { return colleague.StartDeploy(stack, theirs) },
		"describes": func() error {
			return colleague.UpdateSettings(stack, func(s *rfsmock.Settings) { s.Description = "theirs" })
		},
		"deletes": func() error { return colleague.Delete(stack) },
	}
	act := pick(h, "deploys", "deploys", "deploys", "deploys", "describes", "deletes")
	return func() {
		if _, exists := colleague.Stack(stack); exists {
			h.tell("a colleague %s %s", act, stack)
			_ = acts[act]()
		}
	}
}

// rival is a second user, who starts from a copy of the state, as if nothing locked it.
type rival struct {
	*user
	config stacksConfig
	err    error
}

func (h *history) newRival() *rival {
	r := &rival{user: h.world.user(), config: h.config}
	r.State = maps.Clone(h.State)
	r.config.label = pick(h, h.config.label, "theirs")
	_, r.config.service = h.State["rfs_stack.service"]
	return r
}

func (h *history) rivalApplies(ctx context.Context, r *rival) {
	h.tell("a second user applies %+v", r.config)
	plan, err := r.Plan(ctx, parsed(r.config.text()))
	if err == nil {
		err = r.applySaved(ctx, plan)
	}
	r.err = err
	h.tell("the second user's apply ends in: %v", err)
	h.world.expectConsistent(err, true) // The first user plans as well.
}

// whileSaved draws what happens between a plan and its apply. The result reports whether it has overtaken the plan.
func (h *history) whileSaved() func(context.Context) (overtaken bool) {
	act, unapplied := h.colleagueAct(), h.config
	unapplied.databases, unapplied.cidr = "theirs prod", pick(h, h.config.cidr, "10.2.0.0/16")
	switch pick(h, "nothing", "nothing", "nothing", "time", "colleague", "colleague", "file", "file", "plan") {
	case "time":
		return func(ctx context.Context) bool {
			h.tell("the plan is saved for ten minutes")
			interrupted := rfs.Pause(ctx, 10*time.Minute) != nil
			h.seen.countIf(savedPlan, !interrupted)
			return false
		}
	case "colleague":
		return func(context.Context) bool {
			runs := len(h.world.Runs(rfsmock.Deployment, rfsmock.Deletion))
			act()
			time.Sleep(2 * time.Second)
			h.seen.countIf(stalePlan, len(h.world.Runs(rfsmock.Deployment, rfsmock.Deletion)) > runs)
			return false
		}
	case "file":
		return func(context.Context) bool {
			if h.config.link == "" {
				return false
			}
			h.config.databases = other(h.config.databases, "prod", "staging")
			h.tell("the link now gives %s", h.config.databasesVar())
			h.publishDatabases()
			h.seen.count(changedLink)
			return true
		}
	case "plan":
		return func(ctx context.Context) bool {
			_, err := h.Plan(ctx, parsed(unapplied.text()))
			h.tell("another plan, of %+v, ends in: %v", unapplied, err)
			h.world.expectConsistent(err, false)
			h.seen.countIf(anotherPlan, err == nil)
			return true
		}
	default:
		return func(context.Context) bool { return false }
	}
}
