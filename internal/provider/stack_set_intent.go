package provider

import (
	"context"
	"errors"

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
	// placesKnown says that request has all its instances, and valuesKnown that it says what each is to run.
	placesKnown, valuesKnown bool
}

// intent reads a configuration. prior and ledger are nil for a set that does not exist yet.
// The ledger learns which of the secrets that it withholds are the configured ones.
func (m *stackSetModel) intent(ctx context.Context, op *operation, prior *stackSetModel, ledger *rollout.Ledger) (*stackSetIntent, error) {
	source, remote := m.content().source(), op.remote()
	if prior != nil {
		remote.HeldTemplate = func(ctx context.Context) ([]byte, error) { return op.client.StackSetTemplate(ctx, prior.ref()) }
	}
	wanted, err := content.Load(ctx, source, remote)
	if err != nil {
		return nil, err
	}
	intent := &stackSetIntent{unread: wanted.Unread}
	if len(wanted.Unread) > 0 && ledger != nil && ledger.Fingerprint().Unread == "" {
		remote.Links = heldLinks{op, prior}
		if wanted, err = content.Load(ctx, source, remote); err != nil {
			return nil, err
		}
	}
	intent.content = wanted
	intent.request = rollout.Request{Unmanaged: m.Targets.IsNull(), Preferences: m.preferences(ctx, op)}

	readLocally := wanted.Template != nil && m.VarsURI.IsNull()
	if m.content().contentKnown() && (op.client != nil || readLocally) {
		intent.request.Source, intent.valuesKnown = rolloutSource(op, wanted), whollyKnown(m.TargetVars)
		if err := m.checkTargetVars(wanted, true); err != nil {
			return nil, err
		}
	}

	if err := intent.resolveTargets(ctx, op, m); err != nil {
		return nil, err
	}
	if ledger != nil && op.client != nil && intent.request.Source != nil {
		err = prior.set(op, ledger).Recognize(ctx, intent.request)
	}
	return intent, err
}

// resolveTargets fills in the instances, if all that selects them is known and within reach.
func (i *stackSetIntent) resolveTargets(ctx context.Context, op *operation, config *stackSetModel) (err error) {
	if !whollyKnown(config.Targets) {
		return nil
	}
	targets := map[string]rollout.Target{}
	for name, model := range config.targets(ctx, op) {
		target := rollout.Target{
			Regions: knownStrings(model.Regions), Accounts: knownStrings(model.DomainIDs), AccountsURI: model.DomainIDsURI.ValueString(),
			Units: knownStrings(model.OrganizationalUnitIDs), Filter: rfs.AccountFilter(model.DomainIDFilterType.ValueString()),
		}
		if op.client == nil && (target.AccountsURI != "" || len(target.Units) > 0) {
			return nil
		}
		if i.valuesKnown {
			target.Overrides = rollout.NewOverrides(i.content.Template, config.overrides(name))
		}
		targets[name] = target
	}
	var session *cloud.Session
	if op.client != nil {
		session = op.client.Session()
	}
	i.placesKnown = true
	i.request.Instances, err = rollout.Resolve(ctx, session, targets)
	return err
}

// outcome returns the instances attribute after a rollout, and the operations that lead there.
// prior and ledger are as for intent.
func (i *stackSetIntent) outcome(prior *stackSetModel, ledger *rollout.Ledger) (types.Map, []rollout.Operation, error) {
	var have rollout.Inventory
	var shown map[string]string
	if prior != nil {
		have, shown = ledger.Inventory(), knownEntries(prior.Instances)
	} else if i.request.Source != nil {
		have.Fingerprint = i.request.Source.Fingerprint
	}
	goal := i.request.Goal(have.Fingerprint)
	operations, err := rollout.Plan(have, goal)
	touched := rollout.Touched(operations)

	instances := map[string]attr.Value{}
	for pair, revision := range goal.Revisions(have.Instances) {
		address, text := pair.String(), revision.String()
		instances[address] = types.StringValue(text)
		// The plan must also show one that looks the same afterwards: it gets a new secret, or only carries the set's new variables.
		if !i.valuesKnown || touched[pair] && text == shown[address] {
			instances[address] = types.StringUnknown()
		}
	}
	return types.MapValueMust(types.StringType, instances), operations, err
}

func rolloutSource(op *operation, wanted *content.Content) *rollout.Source {
	links := map[string]string{content.InputTemplateURI: wanted.Source.TemplateURI, content.InputVarsURI: wanted.Source.VarsURI}
	var unread []string
	for _, fault := range wanted.Unread {
		unread = append(unread, content.LinkAddress(links[fault.Input]))
	}
	return &rollout.Source{
		Fingerprint: rollout.NewFingerprint(wanted.TemplateSHA256(), wanted.Template, wanted.Values, unread...),
		Pack: func(ctx context.Context) (rfs.Payload, error) {
			return wanted.Payload(ctx, op.client, op.artifactBucket)
		},
	}
}

// explain makes the error of a rollout name the user's own files, and hides the sensitive variables
// in it: those of the configuration, and those that instances may still run with.
func (i *stackSetIntent) explain(step *change[stackSetModel], err error) error {
	if incomplete, ok := errors.AsType[*rollout.Incomplete](err); ok && i.content.Template != nil {
		for pair, cause := range incomplete.Failed {
			incomplete.Failed[pair] = i.content.Template.Locate(cause)
		}
	}
	given := step.config.givenVars()
	if step.prior != nil {
		given = append(given, step.prior.givenVars()...)
	}
	return i.content.Redactor(given...).Error(err)
}

// heldLinks reads links, and answers for one that has expired with what RFS took from the same address.
// Otherwise an old signature would look like new content, and redeploy every instance.
type heldLinks struct {
	op    *operation
	prior *stackSetModel
}

func (h heldLinks) Download(ctx context.Context, link string, limit int64) ([]byte, error) {
	data, err := h.op.client.Session().Download(ctx, link, limit)
	if err == nil {
		return data, nil
	}
	ref := h.prior.ref()
	switch content.LinkAddress(link) {
	case content.LinkAddress(h.prior.TemplateURI.ValueString()):
		return h.op.client.StackSetTemplate(ctx, ref)
	case content.LinkAddress(h.prior.VarsURI.ValueString()):
		set, err := h.op.client.StackSet(ctx, ref)
		if err != nil {
			return nil, err
		}
		held, err := content.ParseHeld(set.Vars)
		for name := range h.prior.recorded().Values() {
			delete(held, name)
		}
		return []byte(held.Encode()), err
	}
	return nil, err
}
