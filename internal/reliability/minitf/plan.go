package minitf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
)

// Action is what a plan does to a resource.
type Action string

// The actions. A resource that needs none is left out of a plan.
const (
	Create  Action = "create"
	Update  Action = "update"
	Replace Action = "replace"
	Delete  Action = "delete"
)

// Change is what a plan does to one resource.
type Change struct {
	Action        Action
	Before, After cty.Value

	private  []byte
	identity *tfprotov6.ResourceIdentityData
}

// Plan is a saved plan.
type Plan struct {
	Changes  map[string]Change // by address
	Warnings []Warning

	config    *Config
	refreshed State
}

// Plan is "terraform plan": it validates, imports, refreshes and plans, and leaves the workspace's state alone.
func (w *Workspace) Plan(ctx context.Context, config *Config) (*Plan, error) {
	return w.plan(ctx, config, w.State, true)
}

// PlanWithoutRefresh is "terraform plan -refresh=false".
func (w *Workspace) PlanWithoutRefresh(ctx context.Context, config *Config) (*Plan, error) {
	return w.plan(ctx, config, w.State, false)
}

// PlanDestroy is "terraform plan -destroy", which first makes an ordinary plan and keeps only its refresh.
func (w *Workspace) PlanDestroy(ctx context.Context, config *Config) (*Plan, error) {
	ordinary, err := w.Plan(ctx, config)
	if err != nil {
		return nil, err
	}
	return w.plan(ctx, &Config{}, ordinary.refreshed, false)
}

func (w *Workspace) plan(ctx context.Context, config *Config, from State, refresh bool) (*Plan, error) {
	k, err := w.begin(ctx, from)
	if err != nil {
		return nil, err
	}
	p := &planner{walk: k, config: config, changes: map[string]Change{}}
	order := map[string][]string{}
	for address := range from {
		order[address] = nil
	}
	maps.Copy(order, config.dependencies)
	err = k.visitAll(ctx, order, func(address string) error {
		if err := p.upgrade(ctx, address); err != nil {
			return err
		}
		object, _ := p.load(address)
		if refresh {
			if err := p.refresh(ctx, address, &object); err != nil {
				return err
			}
			p.store(address, object)
		}
		return p.planResource(ctx, address, object)
	})
	if err = cmp.Or(err, ctx.Err()); err != nil {
		return nil, err
	}
	return &Plan{Changes: p.changes, Warnings: k.warnings, config: config, refreshed: k.state}, nil
}

type planner struct {
	*walk
	config  *Config
	changes map[string]Change // guarded by mu
}

// refresh gives an object that is gone a null value. It keeps its private state, which Terraform shows to the plan of
// its successor.
func (p *planner) refresh(ctx context.Context, address string, object *Object) error {
	s, found := p.schemas.of(address), !object.Value.IsNull()
	id, hasImportBlock := p.config.importIDs[address]
	importing := hasImportBlock && !found
	switch {
	case importing:
		if err := p.importObject(ctx, s, id, object); err != nil {
			return err
		}
	case !found:
		return nil
	}

	reply, err := p.server.ReadResource(ctx, &tfprotov6.ReadResourceRequest{
		TypeName: s.typeName, CurrentState: s.encode(object.Value), Private: object.private,
		CurrentIdentity: object.identity,
	})
	if err != nil {
		return err
	}
	object.private, object.identity = reply.Private, reply.NewIdentity
	object.Value, err = s.decode(reply.NewState)
	switch err = cmp.Or(p.report(reply.Diagnostics), err); {
	case err != nil:
		return err
	case importing && object.Value.IsNull():
		return errors.New("cannot import an object that does not exist")
	case !object.Value.IsWhollyKnown():
		return fmt.Errorf("%w: a refresh returned unknown values", ErrInconsistent)
	}
	return nil
}

func (p *planner) importObject(ctx context.Context, s *schema, id string, object *Object) error {
	reply, err := p.server.ImportResourceState(ctx, &tfprotov6.ImportResourceStateRequest{TypeName: s.typeName, ID: id})
	if err != nil {
		return err
	}
	if err := p.report(reply.Diagnostics); err != nil {
		return err
	}
	imported := reply.ImportedResources[0]
	object.private, object.identity = imported.Private, imported.Identity
	object.Value, err = s.decode(imported.State)
	return err
}

func (p *planner) planResource(ctx context.Context, address string, object Object) (err error) {
	s := p.schemas.of(address)
	var change Change
	switch {
	case p.config.resources[address] != nil:
		change, err = p.planConfigured(ctx, address, object)
	case !object.Value.IsNull():
		change, _, err = p.askPlan(ctx, s, object, s.null())
		change.Action = Delete
	}
	if change.Action != "" {
		change.Before = object.Value
		p.mu.Lock()
		defer p.mu.Unlock()
		p.changes[address] = change
	}
	return err
}

func (p *planner) planConfigured(ctx context.Context, address string, object Object) (Change, error) {
	s := p.schemas.of(address)
	config, err := p.config.evaluate(address, s, p.plannedValue)
	if err != nil {
		return Change{}, err
	}
	if _, passed := p.config.validated.Load(address); !passed {
		if err := p.validate(ctx, s, config); err != nil {
			return Change{}, err
		}
		p.config.validated.Store(address, true)
	}
	return p.decide(ctx, s, object, config)
}

func (p *planner) validate(ctx context.Context, s *schema, config cty.Value) error {
	reply, err := p.server.ValidateResourceConfig(ctx, &tfprotov6.ValidateResourceConfigRequest{
		TypeName: s.typeName, Config: s.encode(config),
		ClientCapabilities: &tfprotov6.ValidateResourceConfigClientCapabilities{WriteOnlyAttributesAllowed: true},
	})
	if err != nil {
		return err
	}
	return p.report(reply.Diagnostics)
}

func (p *planner) plannedValue(address string) cty.Value {
	p.mu.Lock()
	defer p.mu.Unlock()
	if change, changes := p.changes[address]; changes {
		return change.After
	}
	return p.state[address].Value
}

// decide plans a configured resource. prior is the zero Object if state has none.
func (k *walk) decide(ctx context.Context, s *schema, prior Object, config cty.Value) (Change, error) {
	action := Update
	if prior.Value.IsNull() {
		action, prior = Create, Object{Value: s.null(), private: prior.private}
	} else if prior.Tainted {
		// The provider is shown neither the object nor its private state.
		action, prior = Replace, Object{Value: s.null()}
	}
	change, replace, err := k.askPlan(ctx, s, prior, config)
	switch {
	case err != nil:
		return Change{}, err
	case action == Update && replace:
		action = Replace
		change, _, err = k.askPlan(ctx, s, Object{Value: s.null(), private: change.private}, config)
	case action == Update && change.After.RawEquals(prior.Value):
		action = ""
	}
	change.Action = action
	return change, err
}

// askPlan is one request for a plan. It reports whether an attribute that changes forces a replacement.
func (k *walk) askPlan(
	ctx context.Context, s *schema, prior Object, config cty.Value,
) (change Change, replace bool, err error) {
	reply, err := k.server.PlanResourceChange(ctx, &tfprotov6.PlanResourceChangeRequest{
		TypeName: s.typeName, Config: s.encode(config), ProposedNewState: s.encode(s.propose(prior.Value, config)),
		PriorState: s.encode(prior.Value), PriorPrivate: prior.private, PriorIdentity: prior.identity,
	})
	if err != nil {
		return Change{}, false, err
	}
	change = Change{private: reply.PlannedPrivate, identity: reply.PlannedIdentity}
	change.After, err = s.decode(reply.PlannedState)
	if err = cmp.Or(k.report(reply.Diagnostics), err); err != nil || config.IsNull() {
		return change, false, err
	}
	for _, path := range reply.RequiresReplace {
		name := fmt.Sprint(path.Steps()[0])
		changes := !prior.Value.IsNull() && !prior.Value.GetAttr(name).RawEquals(change.After.GetAttr(name))
		replace = replace || changes
	}
	return change, replace, s.checkPlan(prior.Value, config, change.After)
}
