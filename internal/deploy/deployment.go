package deploy

import (
	"context"
	"errors"
	"fmt"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

var (
	// ErrUnfinished marks an error after which a deployment that RFS has accepted may still be running.
	ErrUnfinished = errors.New("the deployment was started, and goes on in RFS")
	// ErrUnconfirmed marks an error after which it is not known whether RFS has accepted a request. The stamp tells later.
	ErrUnconfirmed = errors.New("it is not known whether RFS received the request; make a new plan")
)

// MayBeRunning reports whether a deployment that ended in err for us may still go on in RFS.
func MayBeRunning(err error) bool {
	return errors.Is(err, ErrUnfinished) || errors.Is(err, ErrUnconfirmed)
}

// deployment is one run of a stack, whichever call starts it.
type deployment struct {
	// before is the settled stack that the run starts from.
	before *rfs.Stack
	start  func(context.Context) (rfs.Deployment, error)
	// goal is the status in which a good run ends, and stamp the one that it leaves.
	goal  rfs.StackStatus
	stamp string

	// content is nil if it is not known.
	content  *Content
	redactor Redactor

	// accepted has no id if the reply was lost.
	accepted rfs.Deployment
}

func (d *deployment) template() *template.Template {
	if d.content == nil {
		return nil
	}
	return d.content.Template
}

// shownBy reports whether a stack holds what the deployment sent. Without a stamp, only the content can tell.
func (d *deployment) shownBy(end *Snapshot) bool {
	stamp := stampOf(end.Vars)
	if stamp == d.stamp || stamp != "" || d.template() == nil {
		return stamp == d.stamp
	}
	sent := Recorded{Source: d.content.Source, SecretNames: d.content.SecretNames(), TemplateSHA256: end.TemplateSHA256, Digest: d.content.Digest()}
	return d.content.SameTemplate(sent) && d.content.SameVariables(sent, end.Vars)
}

// Deploy deploys content on a settled stack, without a preview.
// Like all that starts a run, it returns a snapshot if the run has ended, even with an error.
func (s *Stack) Deploy(ctx context.Context, before *rfs.Stack, content *Content) (*Snapshot, error) {
	request, err := s.stampedRequest(ctx, content, before)
	if err != nil {
		return nil, err
	}
	return s.run(ctx, &deployment{
		before: before, goal: rfs.DeploymentComplete, stamp: NextStamp(before, content),
		content: content, redactor: content.Redactor(before.Vars),
		start: func(ctx context.Context) (rfs.Deployment, error) { return s.Client.DeployStack(ctx, s.Ref, request) },
	})
}

func (s *Stack) run(ctx context.Context, d *deployment) (*Snapshot, error) {
	err := s.sendOnce(ctx, d.before, func() (err error) {
		d.accepted, err = d.start(ctx)
		return err
	})
	if err != nil {
		return nil, d.explain(err)
	}
	return s.follow(ctx, d)
}

func (d *deployment) explain(err error) error { return Explain(err, d.template(), d.redactor) }

// Continue runs a failed deployment again, or, if goal is rfs.RollbackComplete, a failed rollback.
func (s *Stack) Continue(ctx context.Context, goal rfs.StackStatus) (*Snapshot, error) {
	before, err := s.InspectSettled(ctx)
	if err != nil {
		return nil, err
	}
	from, resume := rfs.DeploymentFailed, s.Client.ContinueDeployment
	if goal == rfs.RollbackComplete {
		from, resume = rfs.RollbackFailed, s.Client.ContinueRollback
	}
	if before.Status != from {
		return nil, fmt.Errorf("the stack is %s, and only one that is %s can be continued in this way", before.Status, from)
	}
	s.Ref = before.Ref
	return s.run(ctx, &deployment{
		before: before.Stack, goal: goal, stamp: stampOf(before.Vars), redactor: before.Redactor(),
		start: func(ctx context.Context) (rfs.Deployment, error) { return resume(ctx, s.Ref) },
	})
}
