// Package engine runs templates as RFS does: with Terraform or OpenTofu. The providers are played by package standin,
// so a run needs no init, no download and no cloud. Given the official provider, the stand-in leaves validation and
// plans to it.
//
// The engine keeps nothing between runs. A failure of Terraform is part of the result; an error means that the engine
// itself broke or was cancelled.
package engine

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"sync"

	"github.com/hashicorp/hcl/v2"

	"github.com/huaweicloud-rfs/terraform-provider-rfs/internal/rfsmock/engine/config"
)

// A Runner runs templates. It is safe for concurrent use.
type Runner interface {
	Plan(context.Context, Input) (*Plan, error)
	Apply(context.Context, Input) (*Result, error)
	Destroy(context.Context, Input) (*Result, error)
}

// ErrClosed is the error of a run that [Engine.Close] ended or preceded.
var ErrClosed = errors.New("the engine is closed")

// slots bounds the runs of all engines in the process, since they share its cores.
var slots = make(chan struct{}, runtime.GOMAXPROCS(0))

// An Engine is the [Runner] that starts a CLI for every run.
type Engine struct {
	cli     string
	open    context.Context // ends with Close
	close   context.CancelFunc
	running sync.RWMutex // each run holds it for reading
}

// New returns an engine that runs the terraform or tofu binary at cli.
func New(cli string) (*Engine, error) {
	cli, err := exec.LookPath(cli)
	if err != nil {
		return nil, err
	}
	e := &Engine{}
	if e.cli, err = filepath.Abs(cli); err != nil {
		return nil, err
	}
	e.open, e.close = context.WithCancel(context.Background())
	return e, nil
}

// Close ends the runs in progress, and returns once their processes and files are gone.
func (e *Engine) Close() {
	e.close()
	e.running.Lock()
	defer e.running.Unlock()
}

// Check returns a [*Failure] if a template has syntax errors or does what RFS forbids. Every run checks the same, and
// the private modules too.
func Check(files map[string][]byte) error {
	if _, diags := config.Load(files, nil); diags.HasErrors() {
		return failureOf(diags)
	}
	return nil
}

// ModuleSources returns the rf:// sources that a template or a private module calls, also through its local modules.
func ModuleSources(files map[string][]byte) []string {
	template, _ := config.Load(files, nil) // what is wrong with it is for Check to say
	return slices.Sorted(maps.Keys(template.Missing))
}

// Plan finds out what [Engine.Apply] would do.
func (e *Engine) Plan(ctx context.Context, in Input) (*Plan, error) {
	var plan *Plan
	err := e.inWorkspace(ctx, in, func(ctx context.Context, w *workspace) (err error) {
		if plan, err = w.plan(ctx); err != nil {
			return err
		}
		return checkInstances(plan.wanted())
	})
	if failure, ok := errors.AsType[*Failure](err); ok {
		return &Plan{Failure: failure}, nil
	}
	return plan, err
}

// Apply deploys a template.
func (e *Engine) Apply(ctx context.Context, in Input) (*Result, error) {
	return e.change(ctx, in, "apply")
}

// Destroy deletes everything in the state. Like Terraform, it needs the template and its variables for that.
func (e *Engine) Destroy(ctx context.Context, in Input) (*Result, error) {
	return e.change(ctx, in, "destroy")
}

func (e *Engine) change(ctx context.Context, in Input, command string) (*Result, error) {
	result := &Result{State: in.State}
	describe := func(string) string { return "" }
	err := e.inWorkspace(ctx, in, func(ctx context.Context, w *workspace) (err error) {
		describe = w.template.OutputDescription
		return w.change(ctx, command, result)
	})
	if failure, ok := errors.AsType[*Failure](err); ok {
		result.Failure = failure
	} else if err != nil {
		return nil, err
	}
	left, err := parseState(result.State)
	if err != nil {
		return nil, err
	}
	if failure, ok := errors.AsType[*Failure](checkInstances(addressesOf(left.resources()))); ok {
		// Resources exist only in the state, so going back to the one before undoes the run.
		result = &Result{State: in.State, Failure: failure}
		if left, err = parseState(in.State); err != nil {
			return nil, err
		}
	}
	result.Outputs, result.Resources = left.outputs(describe), left.resources()
	return result, nil
}

// inWorkspace waits for a free core, then calls run with a workspace that holds the input.
func (e *Engine) inWorkspace(ctx context.Context, in Input, run func(context.Context, *workspace) error) (err error) {
	e.running.RLock()
	defer e.running.RUnlock()
	if e.open.Err() != nil {
		return ErrClosed
	}
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	defer context.AfterFunc(e.open, func() { cancel(ErrClosed) })()

	select {
	case slots <- struct{}{}:
		defer func() { <-slots }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	template, diags := config.Load(in.Files, in.Modules)
	if !diags.HasErrors() {
		diags = checkInit(template, in)
	}
	if diags.HasErrors() {
		failure := failureOf(diags)
		failure.Init = true
		return failure
	}
	dir, err := os.MkdirTemp("", "rfs")
	if err != nil {
		return err
	}
	w := &workspace{cli: e.cli, dir: dir, template: template}
	defer func() { err = cmp.Or(w.close(), err) }()
	if err := w.prepare(ctx, in); err != nil {
		return err
	}
	return run(ctx, w)
}

// failureOf turns what the engine itself finds wrong with a template into a failure.
func failureOf(diags hcl.Diagnostics) *Failure {
	failure := &Failure{}
	for _, diag := range diags {
		diagnostic := Diagnostic{Summary: diag.Summary, Detail: diag.Detail}
		if at := diag.Subject; at != nil {
			diagnostic.File, diagnostic.Line = at.Filename, at.Start.Line
		}
		// A module is read once for each call.
		if !slices.Contains(failure.Diagnostics, diagnostic) {
			failure.Diagnostics = append(failure.Diagnostics, diagnostic)
		}
	}
	return failure
}
