// Package deploy changes one stack safely: it previews, protects, applies, recovers and tidies.
// It serves the stack, the execution plan and the actions, and loads the content that all of them send.
package deploy

import (
	"context"
	"errors"
	"strings"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// ErrChanged stops a change that was planned against an earlier revision of the stack.
var ErrChanged = errors.New("the stack was changed by someone else since this plan was made, so nothing was deployed; " +
	"make a new plan, with a refresh, and review it")

// Stack is one stack, and the means to change it.
type Stack struct {
	Client *rfs.Client
	Ref    rfs.Ref
	// Bucket takes the templates that do not fit inline.
	Bucket string
	// Progress, if set, is given each event of a deployment while it runs, without secrets. That costs further polls.
	Progress func(rfs.Event)
}

// Read returns the stack's metadata.
func (s *Stack) Read(ctx context.Context) (*rfs.Stack, error) {
	return s.Client.Stack(ctx, s.Ref)
}

// Settled returns the stack's metadata once it is not busy.
func (s *Stack) Settled(ctx context.Context) (*rfs.Stack, error) {
	for {
		stack, err := s.Read(ctx)
		if err != nil || !stack.Status.Busy() {
			return stack, err
		}
		err = s.Client.WaitForStack(ctx, stack.Ref, func(_ context.Context, now rfs.StackSummary) (bool, error) {
			return !now.Status.Busy(), nil
		})
		if err != nil {
			return nil, err
		}
	}
}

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

// SameDeployment reports whether, as far as can be told, only settings changed between two revisions.
func (r Revision) SameDeployment(other Revision) bool {
	return r.Status == other.Status && r.Stamp == other.Stamp
}

// Metadata names no deployment, and its times have whole seconds. So each deployment is stamped with a comment in the
// first line of its variables, which RFS returns. That tells ours from someone else's, even within one second.
const stampPrefix = "# terraform-provider-rfs deployment "

func stampOf(vars rfs.Vars) string {
	rest, stamped := strings.CutPrefix(vars.Body, stampPrefix)
	if !stamped {
		return ""
	}
	stamp, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(stamp)
}

// NextStamp is the stamp that a deployment of content on base leaves.
func NextStamp(base *rfs.Stack, content *Content) string {
	return shortHash(stampOf(base.Vars), content.Digest())
}

// stampedRequest prepares the deployment of content that follows base.
func (s *Stack) stampedRequest(ctx context.Context, content *Content, base *rfs.Stack) (rfs.Content, error) {
	request, err := content.Request(ctx, s.Client, s.Bucket)
	line := stampPrefix + NextStamp(base, content) + "\n"
	if len(line)+len(request.VarsBody) <= template.MaxInlineBytes {
		request.VarsBody = line + request.VarsBody
	}
	return request, err
}
