package deploy

import (
	"context"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfs"
)

// A listing shows each stack's time of update, in whole seconds. That proves a stack unchanged only if state describes
// a read made after that second had ended, since a change within the second leaves the time as it is.

const (
	// missesPerPage is how many stacks have to be missing from an Index before a page is worth its cost.
	missesPerPage = 3
	// maxIndexAge keeps a long plan from resting on a listing made at its start.
	maxIndexAge = 10 * time.Second
	// maxWaitForSecond allows for RFS's clock being known only to the second.
	maxWaitForSecond = 2 * time.Second
)

// Index refreshes many stacks of a region from one listing.
type Index struct {
	client *rfs.Client
	lock   chan struct{} // a mutex that a caller can give up on

	stacks   map[string]rfs.StackSummary // by id
	listedAt time.Time
	marker   string
	ended    bool
	misses   int
}

// NewIndex returns an index that has listed nothing yet.
func NewIndex(client *rfs.Client) *Index {
	return &Index{client: client, lock: make(chan struct{}, 1)}
}

// ShowsUnchanged reports whether a refresh of the stack would find nothing to change and nothing to do.
func (x *Index) ShowsUnchanged(ctx context.Context, record Record) bool {
	if !record.listingSuffices() {
		return false
	}
	listed, found := x.find(ctx, record.Ref.ID)
	return found && listed.Status == record.Revision.Status && listed.UpdatedAt.Unix() == record.TrustedTime
}

func (r Record) listingSuffices() bool {
	isTrusted := r.TrustedTime != 0 && r.TrustedTime == r.Revision.UpdatedAt
	hasLooseEnds := r.Untidy || r.FailedCreation || r.Unconfirmed != nil
	return isTrusted && r.Revision.Status == rfs.DeploymentComplete && !hasLooseEnds
}

func (x *Index) find(ctx context.Context, id string) (stack rfs.StackSummary, found bool) {
	select {
	case x.lock <- struct{}{}:
		defer func() { <-x.lock }()
	case <-ctx.Done():
		return stack, false
	}
	if time.Since(x.listedAt) > maxIndexAge {
		x.stacks, x.listedAt, x.marker, x.ended = map[string]rfs.StackSummary{}, time.Now(), "", false
	}
	if _, found = x.stacks[id]; !found && !x.ended {
		if x.misses++; x.misses == missesPerPage {
			x.readPage(ctx)
		}
	}
	stack, found = x.stacks[id]
	return stack, found
}

// readPage ends the listing after a failure, since each stack's own request does as well.
func (x *Index) readPage(ctx context.Context) {
	page, next, err := x.client.StackPage(ctx, x.marker)
	for _, stack := range page {
		x.stacks[stack.ID] = stack
	}
	x.misses, x.marker, x.ended = 0, next, err != nil || next == ""
}

// TrustTime lets listings stand in for the stack's next refreshes. live is the read that state describes.
// If that was made too soon it waits and reads again, and if that fails it leaves the record alone.
func (s *Stack) TrustTime(ctx context.Context, state *State, live *rfs.Stack) {
	if live.Status != rfs.DeploymentComplete || !state.describes(live) {
		return
	}
	secondEnds := live.UpdatedAt.Add(time.Second)
	if live.ReadAfter.Before(secondEnds) {
		left := secondEnds.Sub(s.Client.Session().ServiceTime())
		if left > maxWaitForSecond || rfs.Pause(ctx, left) != nil {
			return
		}
		var err error
		if live, err = s.Read(ctx); err != nil {
			return
		}
	}
	if state.describes(live) && !live.ReadAfter.Before(secondEnds) {
		state.Record.TrustedTime = live.UpdatedAt.Unix()
	}
}
