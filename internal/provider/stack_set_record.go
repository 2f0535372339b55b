package provider

import (
	"context"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rollout"
)

// stackSetRecord is the private state of a stack set.
type stackSetRecord struct {
	// Ledger is nil after an import or a move, until the first refresh.
	Ledger         *rollout.Ledger `json:"ledger,omitempty"`
	FailedCreation bool            `json:"failed_creation,omitempty"`

	// The rest repeats state, because the plan of a replacement gets no other prior state.

	Subject string `json:"subject"`
	// Protected is enable_deletion_protection.
	Protected bool `json:"protected,omitempty"`
	// Abandoned lists the abandoned instances that exist. Location is set only if there are any.
	Abandoned  []string          `json:"abandoned,omitempty"`
	Location   string            `json:"location,omitempty"`
	Protection deploy.Protection `json:"protected_resources,omitempty"`
	Ref        rfs.SetRef        `json:"ref,omitzero"`
	Region     string            `json:"region,omitempty"`
}

// save completes the record with what it repeats of state, and stores it.
func (r *stackSetRecord) save(ctx context.Context, op *operation, state *stackSetModel) {
	r.Subject, r.Ref, r.Region = state.subject(), state.ref(), state.Region.ValueString()
	r.Protected = state.EnableDeletionProtection.ValueBool()
	r.Protection = knownStrings(state.ProtectedResources)
	r.Abandoned, r.Location = nil, ""
	for _, pair := range r.inventory().Holding(state.abandoned()) {
		r.Abandoned = append(r.Abandoned, pair.String())
		r.Location = state.location()
	}
	op.setPrivate(ctx, recordKey, r)
}

// addProtection lets the configuration of a replacement protect the set that it would delete.
func (r *stackSetRecord) addProtection(planned *stackSetModel) {
	r.Protection = append(r.Protection, knownStrings(planned.ProtectedResources)...)
	r.Protected = r.Protected || planned.EnableDeletionProtection.ValueBool()
}

// inventory leaves out the abandoned instances.
func (r *stackSetRecord) inventory() rollout.Inventory {
	if r.Ledger == nil {
		return rollout.Inventory{}
	}
	return r.Ledger.Inventory().Without(pairsOf(r.Abandoned))
}
