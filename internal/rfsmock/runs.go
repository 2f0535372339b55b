package rfsmock

import (
	"cmp"
	"slices"
	"time"

	"github.com/google/uuid"
)

// RunKind says what a run was started for.
type RunKind string

// The kinds of run. An automatic rollback is part of its Deployment.
const (
	Deployment RunKind = "deployment"
	Rollback   RunKind = "rollback"
	Deletion   RunKind = "deletion"
	Planning   RunKind = "planning"
)

// Run is an entry of the log of asynchronous work.
type Run struct {
	Kind    RunKind
	Stack   string
	ID      string    // of the deployment or plan
	Started time.Time // when its request was accepted
	Ended   time.Time // when its outcome could first be seen; zero until then
	Failure string    // empty after a success
	Retain  bool      // a deletion that keeps the resources
	// RequestID is the Client-Request-Id of the call that started it. A Colleague's run and a stack set's have none.
	RequestID string

	// Deleted holds the addresses of the resources that it destroyed, in order, replaced ones included.
	Deleted []string
	// DeletedInRollback is the end of Deleted that is due to a rollback.
	DeletedInRollback []string
	// Created holds the addresses of the resources that it made ahead of any rollback, replacements included.
	Created []string
}

type run struct {
	Run
	done        chan struct{} // closed once Run is final
	stack       *stack
	operation   string
	config      Config // as it was at the start
	holds       []hold
	eventsID    string
	plan        *plan   // the one being applied
	rejected    content // what an automatic rollback is undoing
	rollingBack bool
}

// noteResource records the creation or deletion that an event reports.
func (r *run) noteResource(eventType, address string) {
	switch {
	case eventType == "DELETION_COMPLETE":
		r.Deleted = append(r.Deleted, address)
		if r.rollingBack {
			r.DeletedInRollback = append(r.DeletedInRollback, address)
		}
	case eventType == "CREATION_COMPLETE" && !r.rollingBack:
		r.Created = append(r.Created, address)
	}
}

// Runs returns every run so far, oldest first: all of them, or those of the given kinds.
func (s *Server) Runs(kinds ...RunKind) []Run {
	s.mu.Lock()
	defer s.mu.Unlock()
	var runs []Run
	for _, r := range s.runs {
		if len(kinds) == 0 || slices.Contains(kinds, r.Kind) {
			runs = append(runs, r.Run)
		}
	}
	return runs
}

func (s *Server) newRun(kind RunKind, st *stack, operation string) *run {
	id := uuid.NewString()
	r := &run{
		Run:  Run{Kind: kind, Stack: st.name, ID: id, Started: s.now()},
		done: make(chan struct{}), stack: st, operation: operation, config: s.config, eventsID: id,
	}
	r.holds = s.holdsOn(r.Run)
	s.runs = append(s.runs, r)
	return r
}

func (s *Server) endRun(r *run, failure string) {
	r.Ended, r.Failure = s.now(), cmp.Or(r.Failure, failure)
	close(r.done)
}
