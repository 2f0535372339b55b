package minitf

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
)

// Apply is "terraform apply" of a saved plan. State records what happened, even after an error, unless it is killed.
func (w *Workspace) Apply(ctx context.Context, plan *Plan) error {
	k, err := w.begin(ctx, plan.refreshed)
	if err != nil {
		return err
	}
	err = k.apply(ctx, plan)
	if Killed(ctx) {
		return ErrKilled
	}
	w.State = k.state
	return err
}

func (k *walk) apply(ctx context.Context, plan *Plan) error {
	err := k.visitAll(ctx, plan.deletionOrder(), func(address string) error {
		if err := k.upgrade(ctx, address); err != nil {
			return err
		}
		s := k.schemas.of(address)
		change := plan.Changes[address]
		change.After = s.null()
		return k.askApply(ctx, address, change, s.null(), nil)
	})
	if err != nil {
		return err
	}
	return k.visitAll(ctx, plan.config.dependencies, func(address string) error {
		if change, changes := plan.Changes[address]; changes {
			return k.applyConfigured(ctx, plan.config, address, change)
		}
		return nil
	})
}

// deletionOrder lists, for each object that is deleted or replaced, those that depend on it.
func (p *Plan) deletionOrder() map[string][]string {
	order := map[string][]string{}
	for address, change := range p.Changes {
		if change.Action != Delete && change.Action != Replace {
			continue
		}
		order[address] = nil
		for other, object := range p.refreshed {
			if slices.Contains(object.dependencies, address) {
				order[address] = append(order[address], other)
			}
		}
	}
	return order
}

// applyConfigured plans once more, now that all inputs are known, and applies that if it agrees with the saved plan.
func (k *walk) applyConfigured(ctx context.Context, config *Config, address string, planned Change) error {
	s := k.schemas.of(address)
	arguments, err := config.evaluate(address, s, func(address string) cty.Value {
		object, _ := k.load(address)
		return object.Value
	})
	if err != nil {
		return err
	}
	if err := k.upgrade(ctx, address); err != nil {
		return err
	}
	prior, _ := k.load(address)
	final, err := k.decide(ctx, s, prior, arguments)
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return err
	}
	if final.Action == Replace {
		return fmt.Errorf("%w: it turns an update into a replacement", ErrInconsistentFinalPlan)
	}
	if err := checkKept(address, planned.After, final.After); err != nil {
		return fmt.Errorf("%w: %w", ErrInconsistentFinalPlan, err)
	}
	if final.Action == "" {
		return nil
	}
	return k.askApply(ctx, address, final, arguments, config.dependencies[address])
}

func (k *walk) askApply(
	ctx context.Context, address string, change Change, config cty.Value, dependencies []string,
) error {
	s := k.schemas.of(address)
	object, existed := k.load(address)
	if !existed {
		object.Value = s.null()
	}
	if config.IsNull() {
		change.identity, dependencies = object.identity, object.dependencies
	}
	reply, err := k.server.ApplyResourceChange(ctx, &tfprotov6.ApplyResourceChangeRequest{
		TypeName: s.typeName, Config: s.encode(config), PriorState: s.encode(object.Value),
		PlannedState: s.encode(change.After), PlannedPrivate: change.private, PlannedIdentity: change.identity,
	})
	if err != nil {
		return err
	}
	result, err := s.decode(reply.NewState)
	switch err = cmp.Or(k.report(reply.Diagnostics), err); {
	case !result.IsWhollyKnown():
		return fmt.Errorf("%w: an apply returned unknown values", ErrInconsistent)
	case err != nil && result.IsNull():
		return err // Terraform takes this to mean that nothing happened.
	case err == nil:
		if departure := checkKept(address, change.After, result); departure != nil {
			err = fmt.Errorf("%w: in the result, %w", ErrInconsistent, departure)
		}
	}
	k.store(address, Object{
		Value: result, Tainted: err != nil && (!existed || object.Tainted),
		private: reply.Private, identity: reply.NewIdentity, dependencies: dependencies,
	})
	return err
}
