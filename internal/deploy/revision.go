package deploy

import (
	"context"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// Revision tells apart the states of a stack, from its metadata alone.
type Revision struct {
	Status    rfs.StackStatus `json:"status"`
	UpdatedAt int64           `json:"updated_at"`
	Stamp     string          `json:"stamp,omitempty"`
}

// RevisionOf returns the revision that the metadata describes.
func RevisionOf(stack *rfs.Stack) Revision {
	return Revision{Status: stack.Status, UpdatedAt: stack.UpdatedAt.Unix(), Stamp: stampOf(stack.Vars)}
}

func (r Revision) known() bool { return r != Revision{} }

// SameDeployment reports whether, as far as can be told, only settings changed between two revisions.
func (r Revision) SameDeployment(other Revision) bool {
	return r.Status == other.Status && r.Stamp == other.Stamp
}

// provesSameDeployment is SameDeployment that does not take two deployments without a stamp for one.
func (r Revision) provesSameDeployment(other Revision) bool {
	if r.Stamp == "" {
		return r == other
	}
	return r.SameDeployment(other)
}

// Metadata names no deployment, and its times have whole seconds. So each deployment is stamped with a comment in the
// first line of its variables, which RFS returns. That tells ours from someone else's, even within one second.
// A deployment has no stamp if it has no variables, or if RFS refuses or drops comments: see unstamped.go.
const stampPrefix = "# terraform-provider-rfs deployment "

func stampOf(vars rfs.Vars) string {
	rest, stamped := strings.CutPrefix(vars.Body, stampPrefix)
	if !stamped {
		return ""
	}
	stamp, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(stamp)
}

// nextStamp is the stamp that a deployment of next on base leaves.
func nextStamp(base *rfs.Stack, next *content.Content) string {
	return content.ShortHash(stampOf(base.Vars), next.Digest())
}

// stampedPayload prepares the deployment of next that follows base.
func (s *Stack) stampedPayload(ctx context.Context, next *content.Content, base *rfs.Stack) (rfs.Payload, error) {
	payload, err := next.WithoutEmptyDefaults().Payload(ctx, s.Client, s.Bucket)
	line := stampPrefix + nextStamp(base, next) + "\n"
	if len(line)+len(payload.VarsBody) <= template.MaxInlineBytes {
		payload.VarsBody = line + payload.VarsBody
	}
	return payload, err
}
