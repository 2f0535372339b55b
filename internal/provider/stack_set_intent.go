package provider

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/cloud"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rollout"
)

// stackSetIntent is a configuration with all that it points to read: files, links and the organization.
type stackSetIntent struct {
	content *content.Content
	unread  content.InputErrors
	// request has no Source while the content is unknown.
	request rollout.Request
	// instancesKnown says that request has all its instances.
	instancesKnown bool
	// valuesKnown says that it is known what each instance is to run.
	valuesKnown bool
	emptyWaves  []int64
}

// intent reads a configuration. prior and ledger are nil for a set that does not exist yet.
// The ledger learns which of its foreign secrets are the configured ones.
func (m *stackSetModel) intent(
	ctx context.Context, op *operation, prior *stackSetModel, ledger *rollout.Ledger,
) (*stackSetIntent, error) {
	intent := &stackSetIntent{}
	if err := intent.loadContent(ctx, op, m, prior, ledger); err != nil {
		return nil, err
	}
	wanted := intent.content
	intent.request = rollout.Request{
		Pinned:      wanted.Source.Pinned(),
		Unmanaged:   m.Targets.IsNull(),
		Abandoned:   m.abandoned(),
		Preferences: m.preferences(ctx, op),
		Waived:      op.waives(m.PreviewChanges),
	}
	readLocally := wanted.Template != nil && m.VarsURI.IsNull()
	if m.contentKnown() && (op.client != nil || readLocally) {
		intent.request.Source = rolloutSource(op, wanted)
		intent.valuesKnown = whollyKnown(m.TargetVars)
		if err := m.checkTargetVars(wanted, true); err != nil {
			return nil, err
		}
	}
	if !intent.valuesKnown && wanted.Template != nil && m.templateKnown() {
		intent.request.Forecast = m.forecast(wanted)
	}
	if err := intent.resolveTargets(ctx, op, m); err != nil {
		return nil, err
	}
	if prior != nil {
		intent.request.EarlierValues = prior.givenValues()
	}
	if op.client == nil || intent.request.Source == nil {
		return intent, nil
	}

	intent.request.ArtifactBucket = op.artifactBucket
	intent.request.Redactor = wanted.Redactor(m.givenVars()...)
	if ledger == nil {
		return intent, nil
	}
	// A failure may also quote what an instance ran before.
	intent.request.Redactor = intent.request.Redactor.With(prior.givenVars()...)
	return intent, prior.set(ctx, op, ledger).Recognize(ctx, intent.request)
}

func (i *stackSetIntent) loadContent(
	ctx context.Context, op *operation, config, prior *stackSetModel, ledger *rollout.Ledger,
) (err error) {
	remote := op.remote()
	if prior != nil {
		remote.HeldTemplate = func(ctx context.Context) ([]byte, error) {
			return op.client.StackSetTemplate(ctx, prior.ref())
		}
	}
	if i.content, err = content.Load(ctx, config.source(), remote); err != nil {
		return err
	}
	i.unread = i.content.Unread
	if ledger != nil && op.client != nil {
		i.content, err = heldLinks{op, prior, ledger}.reload(ctx, i.content, remote)
	}
	return err
}

// resolveTargets fills in the instances, if all that selects them is known and within reach.
func (i *stackSetIntent) resolveTargets(ctx context.Context, op *operation, config *stackSetModel) (err error) {
	if !whollyKnown(config.Targets, config.AbandonedInstances) {
		return nil
	}
	targets, overrides := map[string]rollout.Target{}, config.overrides()
	for name, model := range config.targets(ctx, op) {
		target := model.target()
		needsService := target.AccountsURI != "" || len(target.Units) > 0
		if needsService && op.client == nil {
			return nil
		}
		target.Overrides = rollout.ForecastOverrides(overrides[name])
		if i.valuesKnown {
			target.Overrides = rollout.NewOverrides(i.content.Template, overrides[name])
		}
		targets[name] = target
	}
	var session *cloud.Session
	if op.client != nil {
		session = op.client.Session()
	}
	i.instancesKnown = true
	i.request.Instances, err = rollout.Resolve(ctx, session, targets)
	i.emptyWaves = rollout.EmptyWaves(targets, i.request.Instances)
	return err
}

// rolloutPlan is what an intent does to a set.
type rolloutPlan struct {
	have rollout.Inventory
	goal rollout.Goal
	// operations has only the deletions while values are unknown.
	operations []rollout.Operation
	// instances is the attribute after the rollout.
	instances types.Map
}

// plan works out the operations. prior and ledger are nil for a set that does not exist yet.
func (i *stackSetIntent) plan(prior *stackSetModel, ledger *rollout.Ledger) (plan rolloutPlan, err error) {
	var shown map[string]string
	if prior != nil {
		plan.have, shown = ledger.Inventory(), knownEntries(prior.Instances)
	} else if i.request.Source != nil {
		plan.have.Fingerprint = i.request.Source.Fingerprint
	}
	plan.goal = i.request.Goal(plan.have.Fingerprint)
	if !i.valuesKnown {
		plan.operations = rollout.Deletions(plan.have, plan.goal)
	} else if plan.operations, err = rollout.Plan(plan.have, plan.goal); err != nil {
		return plan, err
	}

	instances, touched := map[string]attr.Value{}, rollout.Touched(plan.operations)
	for pair, revision := range plan.goal.Revisions(plan.have) {
		address, text := pair.String(), shownRevision(revision)
		instances[address] = types.StringValue(text)
		// One that gets a new secret, or only carries the set's new variables, looks the same afterwards.
		looksUnchanged := text == shown[address]
		// The apply may be able to read a link that the plan cannot.
		mayDiffer := len(i.content.Unread) > 0
		changesUnseen := touched[pair] && (looksUnchanged || mayDiffer)
		if !i.valuesKnown || changesUnseen {
			instances[address] = types.StringUnknown()
		}
	}
	for _, pair := range plan.have.Holding(plan.goal.Abandoned) {
		instances[pair.String()] = types.StringValue(abandoned)
	}
	plan.instances = types.MapValueMust(types.StringType, instances)
	return plan, nil
}

// checkSendable finds what stands in the way of sending the content.
func (i *stackSetIntent) checkSendable(ctx context.Context, op *operation) error {
	links := unreadLinks(i.content)
	for _, input := range sortedKeys(links) {
		if content.LinkExpired(links[input], time.Now()) {
			return attributeError(input, errors.New("the link has expired, so RFS cannot read it either; "+
				"renew it, and make a new plan"))
		}
	}
	return checkDeployable(ctx, op, i.content)
}

func rolloutSource(op *operation, wanted *content.Content) *rollout.Source {
	links := unreadLinks(wanted)
	var unread []string
	for _, input := range sortedKeys(links) {
		unread = append(unread, content.LinkAddress(links[input]))
	}
	return &rollout.Source{
		Fingerprint: rollout.NewFingerprint(wanted.TemplateSHA256(), wanted.Template, wanted.Values, unread...),
		Template:    wanted.Template,
		Values:      wanted.Values,
		Pack: func(ctx context.Context) (rfs.Payload, error) {
			return wanted.Payload(ctx, op.client, op.artifactBucket)
		},
	}
}
