package provider

import (
	"context"
	"errors"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/deploy"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// stackRecord is the private state of a stack.
type stackRecord struct {
	contentRecord

	// Revision is the one that state describes. While it holds, a refresh needs the metadata alone.
	Revision      deploy.Revision   `json:"revision"`
	OutputDigests map[string]string `json:"output_digests,omitempty"`
	// Unfinished means that the end of our own deployment was not seen, and FailedCreation that it was the first.
	Unfinished     bool `json:"unfinished,omitempty"`
	FailedCreation bool `json:"failed_creation,omitempty"`
	// Unconfirmed is a deployment that RFS may have received, and Untidy means that previews may be left. A refresh settles both.
	Unconfirmed *unconfirmedDeployment `json:"unconfirmed,omitempty"`
	Untidy      bool                   `json:"untidy,omitempty"`

	// Terraform plans a replacement with no prior state but this, so it holds what the deletion must be checked with.
	Ref      rfs.Ref         `json:"ref"`
	Region   string          `json:"region"`
	Deletion deploy.Deletion `json:"deletion"`
}

// unconfirmedDeployment holds what RFS cannot be asked about a deployment, for when the stack turns out to have its stamp.
type unconfirmedDeployment struct {
	contentRecord

	Stamp         string `json:"stamp"`
	VarsWOVersion *int64 `json:"vars_wo_version,omitempty"`
}

func (r *stackRecord) save(ctx context.Context, op *operation, state *stackModel) {
	r.Ref, r.Region, r.Deletion = state.ref(), state.Region.ValueString(), state.deletion()
	op.remember(ctx, r)
}

// readUnchanged returns the stack, provided that it is still as state describes it.
func (r *stackRecord) readUnchanged(ctx context.Context, stack *deploy.Stack, state *stackModel) (*rfs.Stack, error) {
	live, err := stack.Read(ctx)
	if errors.Is(err, rfs.ErrNotFound) {
		return nil, deploy.ErrChanged
	}
	if err != nil || deploy.RevisionOf(live) == r.Revision {
		return live, err
	}
	// A failure leaves no revision, so that the next refresh reads everything.
	if r.Revision == (deploy.Revision{}) && live.Status.Failed() && live.Status == state.status() && timeOrNull(live.UpdatedAt).Equal(state.UpdatedAt) {
		return live, nil
	}
	return nil, deploy.ErrChanged
}

// stackMemory carries what one of Terraform's requests learnt about a stack to the next.
type stackMemory struct {
	// refreshed is empty during an apply, which no refresh precedes.
	refreshed syncMap[string, *rfs.Stack]      // by id
	previews  syncMap[string, *deploy.Preview] // by id
	records   syncMap[string, stackRecord]     // by location
}
