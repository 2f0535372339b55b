package provider

import (
	"context"
	"errors"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// These map between the state of a stack and what package deploy works with.

func (m *stackModel) state(ctx context.Context, op *operation) (deploy.State, error) {
	updatedAt, _ := time.Parse(time.RFC3339, m.UpdatedAt.ValueString()) // It is null until the first refresh.
	state := deploy.State{
		Source:     m.source(),
		Status:     m.status(),
		UpdatedAt:  updatedAt,
		Settings:   m.settings(),
		Safeguards: m.safeguards(op),
	}
	_, err := op.getPrivate(ctx, recordKey, &state.Record)
	return state, err
}

// setRecord completes the record with what it repeats of state, and stores it.
func (m *stackModel) setRecord(ctx context.Context, op *operation, record deploy.Record) deploy.Record {
	record.Ref, record.Region, record.Safeguards = m.ref(), m.Region.ValueString(), m.safeguards(op)
	op.setPrivate(ctx, recordKey, record)
	return record
}

// observe makes state describe a refreshed stack. If its content was read, that is in snapshot and source.
// Otherwise snapshot is nil.
func (m *stackModel) observe(live *rfs.Stack, snapshot *deploy.Snapshot, source content.Source, importing bool) {
	m.ID, m.Name = types.StringValue(live.ID), types.StringValue(live.Name)
	m.observeMetadata(live)
	if importing {
		m.RetainAllResources = types.BoolValue(false)
	}
	if snapshot == nil {
		return
	}
	hadContent := m.hasTemplate() || m.source().VariablesInput() != ""
	m.observeTemplate(snapshot.Held(), importing)
	// Variables need a template, so a stack that is imported without one, since it has modules, gets none.
	if hadContent || m.hasTemplate() {
		m.observeVariables(source)
		m.VarsWOVersion = types.Int64PointerValue(source.SecretsVersion)
		m.VarsURISHA256 = stringOrNull(source.VarsURISHA256)
	}
	if m.Outputs.IsNull() || !snapshot.LacksOutputs() {
		m.Outputs, m.SensitiveOutputNames = outputsOf(snapshot)
	}
}

var errNotAsPlanned = errors.New("the stack was deployed, but its settings or outputs are not the planned ones, " +
	"so someone else has changed it meanwhile; make a new plan")

// observeOutcome fills in what the plan left unknown, and passes failure on.
// An outcome that is not the planned one is a failure too.
func (m *stackModel) observeOutcome(outcome *deploy.Outcome, goal deploy.Goal, failure error) error {
	planned := *m
	if outcome.Stack != nil {
		m.observeMetadata(outcome.Stack)
	}
	m.Changes = knownOr(m.Changes, changesValue(outcome.Changes))
	m.ReceiptID = knownOr(m.ReceiptID, stringOrNull(outcome.ReceiptID))
	m.VarsURISHA256 = knownOr(m.VarsURISHA256, stringOrNull(goal.Content.VarsURISHA256))
	if outcome.End == nil {
		return failure
	}
	outputs, sensitiveNames := outputsOf(outcome.End)
	m.Outputs = completeOutputs(m.Outputs, outputs)
	m.SensitiveOutputNames = knownOr(m.SensitiveOutputNames, sensitiveNames)
	m.TemplateSHA256 = knownOr(m.TemplateSHA256, stringOrNull(outcome.End.TemplateSHA256))

	asPlanned := deploy.SameSettings(planned.settings(), m.settings()) &&
		matchesPlan(toCty(m.Outputs), toCty(planned.Outputs))
	if failure == nil && !asPlanned {
		outcome.Record.Doubt()
		return errNotAsPlanned
	}
	return failure
}

// keepProgress makes prior state say what a failed update did achieve.
func (m *stackModel) keepProgress(planned *stackModel, outcome deploy.Outcome) {
	if outcome.Sent {
		outputs, sensitiveNames := m.Outputs, m.SensitiveOutputNames
		*m = *planned
		if outcome.End == nil || outcome.End.LacksOutputs() {
			m.Outputs, m.SensitiveOutputNames = outputs, sensitiveNames
		}
		return
	}
	if outcome.Stack != nil {
		m.observeMetadata(outcome.Stack)
	}
	if outcome.Configured {
		m.ProtectedResources, m.RetainAllResources = planned.ProtectedResources, planned.RetainAllResources
		m.PreviewChanges, m.Timeouts = planned.PreviewChanges, planned.Timeouts
	}
}
