package rfsmock

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine"
)

// step is one use of the engine within a run.
type step struct {
	content    content
	destroy    bool
	checkHooks bool
	duration   time.Duration
	log        string // the event that opens it
}

// outcome is how a step ended. The zero value is a success.
type outcome struct {
	failure       string
	refusedByHook bool
}

// perform applies or destroys, and records the result on the stack. It is called without mu.
func (s *Server) perform(r *run, work step) outcome {
	defer s.takeAtLeast(work.duration)()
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
	result, err := s.runPastHangs(r, act, input)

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

// takeAtLeast returns a function to defer, which waits for what is left of d.
func (s *Server) takeAtLeast(d time.Duration) (finish func()) {
	end := time.Now().Add(d)
	return func() { _ = s.sleep(s.ctx, time.Until(end)) }
}

// fail logs the causes of a failure as events.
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
	for _, h := range hooks {
		denial := h.policy.denial(s.ctx, r.operation, r.Stack, input.Files)
		if denial == "" {
			continue
		}
		message := fmt.Sprintf("Private hook %s: %s", h.name, denial)
		s.locked(func() {
			if h.failsRun {
				stopped = s.fail(r, message)
				stopped.refusedByHook = true
			} else {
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
		Files:            work.content.template.files,
		Modules:          map[string]map[string][]byte{},
		VarFiles:         []string{vars.Body, vars.URIContent},
		StringVars:       map[string]string{},
		State:            st.state,
		Seed:             st.id,
		Rules:            s.rulesFor(st),
		PrivateProviders: st.project.privateProviders(),
		ProviderVersions: r.config.ProviderVersions,
		Provider:         r.config.Provider,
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
	if r.Kind == Deployment && r.config.Readings.UndeclaredVarFails {
		if name := work.content.undeclaredVar(); name != "" {
			return input, fmt.Errorf("a value was given for the undeclared variable %q", name)
		}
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
