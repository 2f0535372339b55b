package rfsmock

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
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
	// RequestID is the Client-Request-Id of the call that started it.
	// A Colleague's run has none, nor has a stack set's.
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

// step is one use of the engine within a run.
type step struct {
	content    content
	destroy    bool
	checkHooks bool
	duration   time.Duration
	log        string // the event that opens it
}

type outcome struct {
	failure       string
	refusedByHook bool
}

// hook judges a run before it touches anything. It is called without mu. An empty message is a pass;
// a message without refuse is a warning.
type hook func(ctx context.Context, operation, stackName string, files map[string][]byte) (message string, refuse bool)

// perform applies or destroys, and records the result on the stack. It is called without mu.
func (s *Server) perform(r *run, work step) outcome {
	defer s.pace(work.duration)()
	s.locked(func() { s.logEvent(r, event{Type: eventLog, Message: work.log}) })
	input, stopped := s.prepare(r, work)
	nothingToDestroy := work.destroy && input.State == nil
	if stopped.failure != "" || nothingToDestroy {
		return stopped
	}
	act := engine.Runner.Apply
	if work.destroy {
		act = engine.Runner.Destroy
	}
	result, err := s.runThroughTroubles(r, act, input)

	s.mu.Lock()
	defer s.mu.Unlock()
	s.unsaved = true
	if err != nil {
		return s.fail(r, "Internal error: "+err.Error())
	}
	s.record(r, result)
	if result.Failure == nil {
		return outcome{}
	}
	if result.Failure.Init {
		cause := initFailure(result.Failure)
		s.logEvent(r, event{Type: eventLog, Message: cause})
		return outcome{failure: cause}
	}
	var causes []string
	for _, diagnostic := range result.Failure.Diagnostics {
		causes = append(causes, "Error: "+diagnostic.String())
	}
	return s.fail(r, causes...)
}

// initFailure is how RFS words a failed terraform init.
func initFailure(failure *engine.Failure) string {
	return "Failed to init workflow due to bad template. Error: " + failure.Error()
}

// pace returns a function that waits for what is left of d.
func (s *Server) pace(d time.Duration) (finish func()) {
	end := time.Now().Add(d)
	return func() { _ = s.sleep(s.ctx, time.Until(end)) }
}

func (s *Server) fail(r *run, causes ...string) outcome {
	kind := eventError
	if r.config.Readings.CauseAsLog {
		kind = eventLog
	}
	for _, cause := range causes {
		s.logEvent(r, event{Type: kind, Message: cause})
	}
	return outcome{failure: strings.Join(causes, "\n")}
}

// prepare waits out holds, consults hooks and gathers the engine's input. It is called without mu.
func (s *Server) prepare(r *run, work step) (input engine.Input, stopped outcome) {
	for _, h := range r.holds {
		s.await(h.released)
	}
	var hooks []hook
	s.locked(func() {
		var err error
		if input, err = s.engineInput(r, work); err != nil {
			stopped = s.fail(r, "Error: "+err.Error())
		} else if work.checkHooks {
			hooks = r.stack.project.hooks()
		}
	})
	for _, judge := range hooks {
		message, refuse := judge(s.ctx, r.operation, r.Stack, input.Files)
		s.locked(func() {
			if refuse {
				stopped = outcome{failure: s.fail(r, message).failure, refusedByHook: true}
			} else if message != "" {
				s.logEvent(r, event{Type: eventLog, Message: message})
			}
		})
	}
	return input, stopped
}

func (s *Server) engineInput(r *run, work step) (engine.Input, error) {
	st, vars := r.stack, work.content.vars
	if work.content.template == nil {
		return engine.Input{}, nil
	}
	input := engine.Input{
		Files: work.content.template.files, Modules: map[string]map[string][]byte{},
		VarFiles: []string{vars.Body, vars.URIContent}, StringVars: map[string]string{},
		State: st.state, Seed: st.id, Rules: s.rulesFor(st),
		PrivateProviders: st.project.privateProviders(), ProviderVersions: r.config.ProviderVersions,
		Provider: r.config.Provider,
	}
	if work.destroy && (r.Retain || len(st.resources) == 0) {
		input.State = nil // nothing to destroy, so neither the template nor the agency has to work
		return input, nil
	}
	for _, a := range st.settings.Agencies {
		if name := cmp.Or(a.Name, a.URN); s.brokenAgencies[name] {
			return input, fmt.Errorf("failed to assume the agency %s of provider %s", name, a.Provider)
		}
	}
	if r.config.Readings.ProviderBlockRequired {
		if err := work.content.template.checkProviderBlock(st); err != nil {
			return input, err
		}
	}
	name := work.content.undeclaredVar()
	if name != "" && r.Kind == Deployment && r.config.Readings.UndeclaredVarFails {
		return input, fmt.Errorf("a value was given for the undeclared variable %q", name)
	}
	for _, item := range vars.Structure {
		input.StringVars[item.Key] = item.Value
	}
	st.project.gatherModules(work.content.declared.modules, input.Modules)
	return input, nil
}

// gatherModules adds the private modules at sources, and those that they call. The engine reports a missing one.
func (p *project) gatherModules(sources []string, into map[string]map[string][]byte) {
	for _, source := range sources {
		if module, ok := p.moduleFiles(source); ok && into[source] == nil {
			into[source] = module
			p.gatherModules(engine.ModuleSources(module), into)
		}
	}
}
