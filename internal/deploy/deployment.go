package deploy

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/template"
)

const (
	// refusalPatience is how long the status may lag behind the change that made RFS refuse ours.
	refusalPatience = 3 * time.Second
	// lagPatience is how long a status that has not moved is taken to be late, before the events are asked again.
	lagPatience = time.Second
	// silencePatience is how long a run that has logged a single event, and never looked busy, counts as not begun.
	silencePatience = 15 * time.Second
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

// sendOnce makes a write that starts a run, and never starts two. If the reply is lost, the stack shows whether it arrived.
func (s *Stack) sendOnce(ctx context.Context, before *rfs.Stack, write func() error) error {
	for sends := 1; ; sends++ {
		err := write()
		lost := errors.Is(err, rfs.ErrReplyLost)
		patience := rfs.ArrivalPatience
		switch {
		case lost:
		case !isRefusedForStatus(err):
			return err
		case sends > 1:
			patience = rfs.VisibilityPatience // The earlier one has probably arrived after all.
		case s.becameBusy(ctx, before):
			return ErrChanged
		default:
			return refusedIn(before.Status, err)
		}
		arrived, lookErr := s.Client.Within(ctx, patience, func(ctx context.Context) (bool, error) {
			now, err := s.Read(ctx)
			return err == nil && hasRun(before, now), err
		})
		switch {
		case arrived, errors.Is(lookErr, rfs.ErrNotFound):
			return lookErr
		case lookErr != nil:
			return fmt.Errorf("%w\n\nAfter that, %w: %w", err, ErrUnconfirmed, lookErr)
		case !lost, sends == rfs.MaxSends:
			return err
		}
	}
}

// refusedIn adds the way out of the two statuses from which RFS does not document that every call is accepted.
func refusedIn(status rfs.StackStatus, refusal error) error {
	switch status {
	case rfs.DeletionFailed:
		return fmt.Errorf("%w\n\nThe stack is %s. Repair what failed, deploy it again, and then delete it", refusal, status)
	case rfs.RollbackFailed:
		return fmt.Errorf("%w\n\nThe stack is %s. Repair what failed, and finish the rollback with the rfs_continue_rollback action", refusal, status)
	default:
		return refusal
	}
}

// hasRun reports whether a run has begun between two reads. A change of settings moves the time as well.
func hasRun(before, now *rfs.Stack) bool {
	was, is := RevisionOf(before), RevisionOf(now)
	return !is.SameDeployment(was) || is != was && SameSettings(before.Settings, now.Settings)
}

// isRefusedForStatus reports whether a refusal may be due to the stack's status. RFS has one status code for many causes.
func isRefusedForStatus(err error) bool {
	return errors.Is(err, rfs.ErrForbidden) && !errors.Is(err, rfs.ErrDenied)
}

// movesFrom reports whether the stack leaves a revision within the given time.
func (s *Stack) movesFrom(ctx context.Context, before *rfs.Stack, patience time.Duration) (bool, error) {
	return s.Client.Within(ctx, patience, func(ctx context.Context) (bool, error) {
		now, err := s.Read(ctx)
		return err == nil && RevisionOf(now) != RevisionOf(before), err
	})
}

// follow waits for the end of a run that RFS has accepted, and judges it.
func (s *Stack) follow(ctx context.Context, d *deployment) (*Snapshot, error) {
	stopProgress := s.streamProgress(ctx, d)
	snapshot, err := s.awaitEnd(ctx, d)
	stopProgress()
	switch {
	case errors.Is(err, rfs.ErrNotFound):
		return nil, errors.New("the stack was deleted by someone else during the deployment")
	case err != nil:
		return nil, d.explain(fmt.Errorf("%w, but its end was not seen: %w", ErrUnfinished, err))
	}
	snapshot.Superseded = !d.shownBy(snapshot)
	return snapshot, d.explain(s.judge(ctx, d, snapshot))
}

func (s *Stack) awaitEnd(ctx context.Context, d *deployment) (*Snapshot, error) {
	begun, since, mayAsk := d.before.Status.Busy(), time.Now(), s.extraPolls()
	var snapshot *Snapshot
	err := s.Client.WaitForStack(ctx, s.Ref, func(ctx context.Context, now rfs.StackSummary) (done bool, err error) {
		begun = begun || now.Status != d.before.Status
		if now.Status.Busy() {
			return false, nil
		}
		if !begun {
			// The status is either left over from the last run, or ours ended between two polls.
			if ask, err := mayAsk(ctx); !ask {
				return false, err
			}
			if begun, err = s.hasBegun(ctx, d, time.Since(since)); !begun {
				return false, err
			}
		}
		snapshot, err = s.readEnd(ctx, d)
		return err == nil && !snapshot.Status.Busy(), err
	})
	return snapshot, err
}

// extraPolls rations the requests that one wait makes on top of its polls. All but the first come out of the same budget.
func (s *Stack) extraPolls() (mayAsk func(context.Context) (bool, error)) {
	var first time.Time
	return func(ctx context.Context) (bool, error) {
		if first.IsZero() {
			first = time.Now()
			return true, nil
		}
		if time.Since(first) < lagPatience {
			return false, nil
		}
		err := s.Client.AwaitTurn(ctx)
		return err == nil, err
	}
}

func (s *Stack) hasBegun(ctx context.Context, d *deployment, waited time.Duration) (bool, error) {
	events, err := s.eventsOf(ctx, d)
	// A first event can be logged when the run is merely accepted.
	return len(events) > 1 || waited > silencePatience && (len(events) > 0 || d.accepted.ID == ""), err
}

// readEnd reads the metadata and the outputs side by side, which is most of the time that we add to a deployment.
func (s *Stack) readEnd(ctx context.Context, d *deployment) (*Snapshot, error) {
	snapshot := &Snapshot{}
	reads, readCtx := errgroup.WithContext(ctx)
	reads.Go(func() (err error) {
		snapshot.Stack, err = s.Read(readCtx)
		return err
	})
	reads.Go(func() (err error) {
		snapshot.Outputs, err = s.Client.StackOutputs(readCtx, s.Ref)
		return err
	})
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	sent := d.template()
	ours := sent != nil && stampOf(snapshot.Vars) == d.stamp && snapshot.Status != rfs.RollbackComplete
	if !ours || len(snapshot.Outputs) == 0 && len(sent.Outputs()) > 0 {
		return s.Inspect(ctx, snapshot.Stack)
	}
	snapshot.Template, snapshot.TemplateSHA256 = sent, sent.SHA256()
	return snapshot, nil
}

// judge returns nil if our run succeeded, which the status alone does not prove: someone else may have deployed since.
func (s *Stack) judge(ctx context.Context, d *deployment, end *Snapshot) error {
	if end.Status == d.goal && (!end.Superseded || d.goal == rfs.RollbackComplete) {
		return nil
	}
	events, err := s.eventsOf(ctx, d)
	failure := &Failure{Status: end.Status, Message: end.StatusMessage, Events: events, Deployment: d.accepted}
	switch {
	case end.Status != d.goal:
		return errors.Join(failure, err)
	case d.accepted.ID == "":
		return fmt.Errorf("the reply was lost and the stack now holds someone else's deployment, so %w", ErrUnconfirmed)
	case err != nil:
		return err
	case hasSucceeded(events), stampOf(end.Vars) == "" && !hasFailed(events):
		return nil
	default:
		failure.Message = "Someone else has deployed the stack since."
		return failure
	}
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
