package deploy

import (
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

const (
	// eventsDelay is how long a status that has not moved is taken to be late, before the events are asked again.
	eventsDelay = time.Second
	// silenceTimeout is how long a run that has logged a single event, and never looked busy, counts as not begun.
	silenceTimeout = 15 * time.Second
)

// follow waits for the end of a run that RFS has accepted, and judges it.
func (s *Stack) follow(ctx context.Context, d *deployment) (*Snapshot, error) {
	stopProgress := s.streamProgress(ctx, d)
	snapshot, err := s.awaitEnd(ctx, d)
	if err == nil {
		var ours bool
		ours, err = s.ranLast(ctx, d, snapshot)
		snapshot.Superseded = !ours
	}
	err = s.orGone(ctx, err)
	stopProgress()
	switch {
	case errors.Is(err, rfs.StackGone):
		return nil, errors.New("the stack was deleted by someone else during the deployment")
	case err != nil:
		return nil, d.redactor.Explain(fmt.Errorf("%w, but its end was not seen: %w", ErrUnfinished, err))
	}
	return snapshot, s.judge(ctx, d, snapshot)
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

// extraPolls rations the requests that one wait makes on top of its polls. All but the first count as polls.
func (s *Stack) extraPolls() (mayAsk func(context.Context) (bool, error)) {
	var first time.Time
	return func(ctx context.Context) (bool, error) {
		if first.IsZero() {
			first = time.Now()
			return true, nil
		}
		if time.Since(first) < eventsDelay {
			return false, nil
		}
		err := s.Client.AwaitTurn(ctx)
		return err == nil, err
	}
}

func (s *Stack) hasBegun(ctx context.Context, d *deployment, waited time.Duration) (bool, error) {
	events, err := s.eventsOf(ctx, d)
	mayHaveRun := len(events) > 0 || d.replyLost()
	ranSilently := mayHaveRun && waited > silenceTimeout
	// A first event can be logged when the run is merely accepted.
	return len(events) > 1 || ranSilently, err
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
	hasOurStamp := d.stamp != "" && stampOf(snapshot.Vars) == d.stamp
	holdsSent := sent != nil && hasOurStamp && snapshot.Status != rfs.RollbackComplete
	lacksOutputs := holdsSent && len(snapshot.Outputs) == 0 && len(sent.Outputs()) > 0
	if !holdsSent || lacksOutputs {
		stack, err := s.outlastSecond(ctx, snapshot.Stack)
		if err != nil {
			return nil, err
		}
		return s.Inspect(ctx, stack)
	}
	snapshot.Template, snapshot.TemplateSHA256 = sent, sent.SHA256()
	return snapshot, nil
}

// ranLast reports whether the stack's latest run is known to be the deployment, or one of just the same content.
func (s *Stack) ranLast(ctx context.Context, d *deployment, end *Snapshot) (bool, error) {
	if stamp := stampOf(end.Vars); stamp != "" {
		return stamp == d.stamp, nil
	}
	return s.ranLastUnstamped(ctx, d, end)
}

// judge returns nil if our run succeeded, which the status alone does not prove: someone else may have deployed since.
func (s *Stack) judge(ctx context.Context, d *deployment, end *Snapshot) error {
	endIsOurs := !end.Superseded || d.goodEnd == rfs.RollbackComplete
	if end.Status == d.goodEnd && endIsOurs {
		return nil
	}
	events, err := s.eventsOf(ctx, d)
	failure := &Failure{Status: end.Status, Message: end.StatusMessage, Events: events, Deployment: d.accepted}
	// Only now does RFS show the variables of a link that we cannot read.
	failure.redactor = d.redactor.With(end.Vars)
	switch {
	case end.Status != d.goodEnd:
		return errors.Join(failure, err)
	case d.replyLost() && stampOf(end.Vars) == "":
		return fmt.Errorf("the reply was lost and the provider cannot tell whose deployment the stack now holds, "+
			"so %w; make a new plan", rfs.ErrUnconfirmed)
	case d.replyLost():
		return fmt.Errorf("the reply was lost and the stack now holds someone else's deployment, "+
			"so %w; make a new plan", rfs.ErrUnconfirmed)
	case err != nil:
		return err
	case d.succeededBy(events): // That no event is an error proves nothing, since RFS only logs some failures.
		return nil
	default:
		failure.Message = "Someone else has deployed the stack since."
		return failure
	}
}
