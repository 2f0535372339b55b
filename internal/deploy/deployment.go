package deploy

import (
	"context"
	"errors"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/content"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

// ErrUnfinished marks an error after which a deployment that RFS has accepted may still be running.
var ErrUnfinished = errors.New("the deployment was started, and goes on in RFS")

// mayBeRunning reports whether a deployment that ended in err for us may still go on in RFS.
func mayBeRunning(err error) bool {
	return errors.Is(err, ErrUnfinished) || errors.Is(err, rfs.ErrUnconfirmed)
}

// deployment is one run of a stack, whichever call starts it.
type deployment struct {
	// before is the settled stack that the run starts from.
	before   *rfs.Stack
	call     call
	evidence evidence
	// goodEnd is the status in which a good run ends, and stamp the one that it leaves.
	goodEnd rfs.StackStatus
	stamp   string

	// content is nil if it is not known.
	content  *content.Content
	redactor content.Redactor

	// accepted has no id if the reply was lost.
	accepted rfs.Deployment
}

func deploymentOf(base *rfs.Stack, next *content.Content, c call, e evidence) *deployment {
	return &deployment{
		before: base, call: c, evidence: e, goodEnd: rfs.DeploymentComplete, stamp: nextStamp(base, next),
		content: next, redactor: next.Redactor(base.Vars),
	}
}

func (d *deployment) replyLost() bool { return d.accepted.ID == "" }

func (d *deployment) template() *template.Template {
	if d.content == nil {
		return nil
	}
	return d.content.Template
}

// run takes a deployment through the gate and waits for it.
// It returns a snapshot if the run has ended, even with an error.
func (s *Stack) run(ctx context.Context, d *deployment) (_ *Snapshot, err error) {
	d.accepted, err = s.gate(ctx, d.before, d.call, d.evidence)
	// A refusal by the gate may quote an error from RFS too, but that has been explained already.
	_, fromRFS := errors.AsType[*rfs.Error](err)
	if fromRFS && d.evidence.check() == nil {
		return nil, d.redactor.Explain(err)
	}
	if err != nil {
		return nil, err
	}
	return s.follow(ctx, d)
}
