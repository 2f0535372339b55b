package deploy

import (
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// Record is what Terraform keeps of a stack in private state. RFS can be asked none of it.
type Record struct {
	content.Record

	// Revision is the one that state describes. While it holds, a refresh needs the metadata alone.
	// It is zero where state may be incomplete, as after a failure.
	Revision Revision `json:"revision"`
	// TrustedTime is a time of update that any later change has moved, so that an Index can refresh the stack.
	TrustedTime int64 `json:"trusted_time,omitempty"`
	// Protected holds the resources that each pattern has matched, which stay protected under any other address.
	Protected Protected `json:"protected,omitempty"`
	// MadeMoves are the moved blocks of the last good deployment, whose template RFS does not show after a failure.
	MadeMoves []string `json:"made_moves,omitempty"`
	// SecretsKeptAt is a failed deployment of ours that changed no secret, so the held ones are still in use.
	SecretsKeptAt Revision `json:"secrets_kept_at,omitzero"`

	// FailedCreation means that the first deployment was not seen to succeed, for which Terraform taints the stack.
	FailedCreation bool `json:"failed_creation,omitempty"`
	// Unconfirmed is a deployment that RFS may have received.
	Unconfirmed *Unconfirmed `json:"unconfirmed,omitempty"`
	// InFlightUntil is how long a request that was never answered may still land, and undo a later deployment.
	InFlightUntil time.Time `json:"in_flight_until,omitzero"`
	// Untidy means that previews may be left, which the next refresh deletes.
	Untidy bool `json:"untidy,omitempty"`

	// These repeat what the checks of a deletion need, since the plan of a replacement gets no other prior state.
	Ref        rfs.Ref    `json:"ref"`
	Region     string     `json:"region"`
	Safeguards Safeguards `json:"deletion"`
}

// Unconfirmed holds what RFS cannot be asked about a deployment, for when the stack turns out to have its stamp.
type Unconfirmed struct {
	content.Record

	Stamp string `json:"stamp"`
	// Preview is the execution plan that it was to apply, if any.
	Preview        rfs.Ref `json:"preview,omitzero"`
	SecretsVersion *int64  `json:"vars_wo_version,omitempty"`
	VarsURISHA256  string  `json:"vars_uri_sha256,omitempty"`
}

// Doubt makes the next refresh read everything.
func (r *Record) Doubt() { r.Revision = Revision{} }

// noteSettled notes that state now describes a settled stack.
func (r *Record) noteSettled(snapshot *Snapshot) {
	r.Revision = RevisionOf(snapshot.Stack)
	if snapshot.Status == rfs.DeploymentComplete {
		r.MadeMoves = moveAddresses(snapshot.Template)
	}
}

// noteSent notes that RFS holds the content. end is nil if the end of its deployment was not seen.
func (r *Record) noteSent(sent *content.Content, secrets content.Secrets, end *Snapshot) {
	r.Record, r.Unconfirmed, r.SecretsKeptAt = sent.Record(r.Record), nil, Revision{}
	r.Doubt()
	switch {
	case end == nil:
	case end.Status.Failed():
		if secrets.Kept && sent.HasSecrets() {
			r.SecretsKeptAt = RevisionOf(end.Stack)
		}
	case !end.Superseded:
		r.EchoedSecrets, r.EchoChecked = sent.Echoed(end.Vars), sent.HasSecrets()
		r.noteSettled(end)
	}
}
