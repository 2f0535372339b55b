package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"sync/atomic"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// stackResource hands state and configuration to package deploy, which decides, and turns its answers into attributes.
var stackResource = &resourceType[stackModel]{
	name: "stack", noun: "stack", gone: rfs.StackGone,
	schema:   stackSchema,
	identity: []string{"name"},
	validate: func(ctx context.Context, _ *operation, config *stackModel) error { return config.validate(ctx) },
	plan:     planStack,
	create:   createStack,
	read:     readStack,
	update:   updateStack,
	delete:   deleteStack,
	moves: map[string]func(officialState, *stackModel){
		"huaweicloud_rfs_stack": moveStack,
		"huaweicloud_rf_stack":  moveStack,
	},
	list: listStacks,
}

var stackTaint = taint{name: "stack", noun: "stack"}

// stackMemory carries what one of Terraform's requests learnt about a stack to the next, within one plan or apply.
type stackMemory struct {
	// refreshed is empty during an apply, which no refresh precedes.
	refreshed syncMap[string, *deploy.Refreshed] // by id
	indexes   syncMap[string, *deploy.Index]     // by region
	// begun counts the stacks that this run has begun to read, create or update.
	begun atomic.Int64
	// plans holds the plan that Terraform asks for just before it applies.
	plans syncMap[string, *deploy.Plan] // by id
	// records holds the stacks that were refreshed or are to be destroyed. It serves the plan of a new stack of the
	// same name, from which Terraform hides the old one if that is tainted or has another address.
	records syncMap[string, deploy.Record] // by location
	// deleted serves the plan of a successor, which Terraform asks for again after the deletion.
	deleted syncMap[string, deploy.Deletion] // by location
	// existing spares each new stack a request, by listing a region's stacks once.
	existing cloud.Memo[string, map[string]rfs.Ref] // by region
	// firstActions holds the first import, creation or destruction that this plan has seen of each stack.
	firstActions syncMap[string, plannedAction] // by location
	// hasCreated shows that this is an apply, to the deletion that create_before_destroy plans afterwards.
	hasCreated atomic.Bool
}

// planStack runs when Terraform plans, and again just before it applies.
func planStack(ctx context.Context, op *operation, step *change[stackModel]) error {
	if err := planStackDeletion(ctx, op, step); err != nil {
		return err
	}
	if step.planned == nil || step.replacing() {
		return nil // For a replacement, Terraform asks again as for a creation.
	}
	goal, err := stackGoal(ctx, op, step)
	if err != nil {
		return err
	}
	warnOfContent(op, goal.Content, step.planned.subject())
	if step.prior == nil {
		return planStackCreation(ctx, op, step, goal)
	}
	return planStackUpdate(ctx, op, step, goal)
}

func planStackUpdate(ctx context.Context, op *operation, step *change[stackModel], goal deploy.Goal) error {
	planned := step.planned
	state, err := step.prior.state(ctx, op)
	if err != nil {
		return err
	}
	var refreshed *deploy.Refreshed
	if op.client != nil {
		refreshed, _ = op.stacks.refreshed.load(step.prior.ID.ValueString())
	}
	plan, err := op.stack(ctx, step.prior.ref()).Plan(ctx, state, goal, refreshed)
	if errors.Is(err, deploy.ErrChanged) {
		err = cmp.Or(checkProject(ctx, op, &step.prior.ProjectID), err)
	}
	if err == nil && plan.Step != deploy.Keep {
		err = checkBucketFor(ctx, op, goal.Content)
	}
	if err != nil {
		return err
	}
	if op.client != nil && refreshed == nil {
		op.stacks.plans.store(step.prior.ID.ValueString(), plan)
	}
	planned.planUpdate(step.config, step.prior, goal, plan)
	warnOfTemplateNotImported(op, step)
	warnOfMissingOutputs(op, planned.Name, &planned.stackFactsModel, planned.status() == rfs.CreationComplete)
	return nil
}

func planStackCreation(ctx context.Context, op *operation, step *change[stackModel], goal deploy.Goal) error {
	planned := step.planned
	if err := checkSuccessor(ctx, op, goal); err != nil {
		return err
	}
	if err := checkBucketFor(ctx, op, goal.Content); err != nil {
		return err
	}
	changes, err := op.stack(ctx, planned.ref()).PlanCreation(goal)
	if err != nil {
		return err
	}
	if op.client == nil || !step.config.optionsKnown() {
		changes = nil // The apply may find that previews are off.
	}
	lost, err := lostInReplacement(ctx, op, planned)
	if lost != nil {
		changes = lost
	}
	planned.planCreation(step.config, goal, changes)
	warnOfMissingOutputs(op, planned.Name, &planned.stackFactsModel, !goal.HasTemplate)
	return err
}

var errNothingToPin = errors.New("there is no template to pin: " +
	"remove the argument, or set template_body, template_dir or template_uri")

func stackGoal(ctx context.Context, op *operation, step *change[stackModel]) (deploy.Goal, error) {
	config, planned, remote := step.config, step.planned, op.remote()
	if step.prior != nil {
		remote.HeldTemplate = func(ctx context.Context) ([]byte, error) {
			return op.client.StackTemplate(ctx, step.prior.ref())
		}
	}
	source := config.source()
	if !config.hasTemplate() {
		// A hash that only repeats state is no pin: it comes from ignore_changes, or from generated configuration.
		repeatsState := step.prior != nil && config.TemplateSHA256.Equal(step.prior.TemplateSHA256)
		if !config.TemplateSHA256.IsNull() && !repeatsState {
			return deploy.Goal{}, attributeError(content.InputTemplateSHA256, errNothingToPin)
		}
		source = content.Source{}
	}
	wanted, err := content.Load(ctx, source, remote)
	if err != nil {
		return deploy.Goal{}, err
	}
	knownButForVariables := config.optionsKnown() && config.templateKnown() &&
		whollyKnown(config.VarsWOVersion, config.EncryptedVars, config.VarsURISHA256)
	return deploy.Goal{
		Content:              wanted,
		Settings:             planned.settings(),
		Safeguards:           planned.safeguards(op),
		DetectDrift:          planned.DetectDrift.ValueBool(),
		HasTemplate:          config.hasTemplate(),
		NewTimeouts:          step.prior != nil && !planned.Timeouts.Equal(step.prior.Timeouts),
		ShowValues:           op.showsValues(config.PreviewValues),
		InputsKnown:          config.contentKnown() && config.optionsKnown(),
		OnlyVariablesUnknown: knownButForVariables,
	}, nil
}

// createStack calls CreateStack, then DeployStack.
func createStack(ctx context.Context, op *operation, step *change[stackModel]) error {
	op.stacks.hasCreated.Store(true)
	op.stacks.begun.Add(1)
	state := step.planned
	goal, err := stackGoal(ctx, op, step)
	if err != nil {
		return err
	}
	if err := checkProject(ctx, op, &state.ProjectID); err != nil {
		return err
	}
	stack := op.stack(ctx, state.ref())
	outcome, err := stack.Create(ctx, goal)
	if stack.Ref.ID == "" {
		return err
	}
	state.ID = types.StringValue(stack.Ref.ID)
	if err = state.observeOutcome(&outcome, goal, err); err != nil {
		outcome.Record.FailedCreation = true
		err = fmt.Errorf("%w\n\n%s", err, stackTaint.advice())
	}
	state.setRecord(ctx, op, state.trustTime(ctx, op, outcome.Record, outcome.Stack))
	return err
}

// readStack calls GetStackMetadata and, only if that shows a change, GetStackTemplate and ListStackOutputs.
func readStack(ctx context.Context, op *operation, model *stackModel) error {
	op.stacks.begun.Add(1)
	importing := model.ID.IsNull()
	model.hashMovedTemplate()
	state, err := model.state(ctx, op)
	if err != nil {
		return err
	}
	live, err := findStack(ctx, op, model, state.Record)
	if err != nil {
		return err
	}
	live, snapshot, err := op.stack(ctx, live.Ref).Refresh(ctx, &state, live)
	if err != nil {
		return err
	}
	model.observe(live, snapshot, state.Source, importing)
	if importing {
		if _, err := checkSameName(op, model, plannedAction{imports: true}); err != nil {
			return err
		}
	}

	if snapshot != nil { // Terraform would report a record that changed alone as drift.
		state.Record = model.trustTime(ctx, op, state.Record, live)
	}

	warnOfRefreshedStack(op, model, state.Record)
	state.Record.FailedCreation = state.Record.FailedCreation && live.Status != rfs.DeploymentComplete
	op.stacks.refreshed.store(live.ID, &deploy.Refreshed{Live: live})
	op.stacks.records.store(model.location(), model.setRecord(ctx, op, state.Record))
	return nil
}

// updateStack calls UpdateStack for settings, and ApplyExecutionPlan or DeployStack for content.
func updateStack(ctx context.Context, op *operation, step *change[stackModel]) error {
	op.stacks.begun.Add(1)
	prior, planned := step.prior, step.planned
	if err := checkProject(ctx, op, &prior.ProjectID); err != nil {
		return err
	}
	state, err := prior.state(ctx, op)
	if err != nil {
		return err
	}
	plan, found := op.stacks.plans.load(prior.ID.ValueString())
	if !found {
		return errors.New("nothing was changed, because Terraform has not planned the stack in this run")
	}
	outcome, err := op.stack(ctx, prior.ref()).Apply(ctx, state, plan)
	if err == nil || outcome.Sent {
		err = planned.observeOutcome(&outcome, plan.Goal, err)
	}
	if err != nil {
		prior.keepProgress(planned, outcome)
		planned = prior
	}
	planned.setRecord(ctx, op, planned.trustTime(ctx, op, outcome.Record, outcome.Stack))
	return err
}

// deleteStack calls DeleteStack or DeleteStackEnhanced.
func deleteStack(ctx context.Context, op *operation, state *stackModel) error {
	if err := checkProject(ctx, op, &state.ProjectID); err != nil {
		return err
	}
	planned, err := takePlannedDeletion(ctx, op)
	if err != nil {
		return err
	}
	op.stacks.deleted.store(state.location(), planned)
	err = op.stack(ctx, state.ref()).Delete(ctx, planned, state.safeguards(op))
	protected := errors.Is(err, deploy.ErrDeletionProtected) || errors.Is(err, deploy.ErrProtected)
	taintRefused := planned.Tainted && (protected || errors.Is(err, deploy.ErrNotShown))
	if taintRefused || errors.Is(err, deploy.ErrWorthKeeping) {
		return stackTaint.refusal(err)
	}
	return err
}

func moveStack(old officialState, state *stackModel) {
	state.ID, state.Name, state.Description = old.text("id"), old.text("name"), old.text("description")
	state.RetainAllResources = old.flag("retain_all_resources")
	state.Timeouts = old.timeouts(state.Timeouts)
	state.moveContent(old)
}

func listStacks(ctx context.Context, op *operation, _ *stackModel) iter.Seq2[string, error] {
	return namesOf(op.client.Stacks(ctx), func(stack rfs.StackSummary) string { return stack.Name })
}
