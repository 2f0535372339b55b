// Package minitf does to a provider what Terraform does, in memory and without a process, so that a test can run
// thousands of plans and applies inside testing/synctest.
//
// It knows resource blocks, references between them, and import blocks. It has no variables, functions, data sources,
// count or lifecycle.
package minitf

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
)

const defaultParallelism = 10

var (
	// ErrInconsistent marks what Terraform reports as a bug in the provider, other than ErrInconsistentFinalPlan.
	ErrInconsistent = errors.New("the provider is inconsistent")
	// ErrInconsistentFinalPlan stops an apply ahead of a change whose second plan departs from the saved one.
	ErrInconsistentFinalPlan = errors.New("the provider produced an inconsistent final plan")
	// ErrKilled, as the cause with which its context is cancelled, is kill -9 of an apply: no state is written.
	ErrKilled = errors.New("killed")
)

// Killed reports whether ctx was cancelled with ErrKilled.
func Killed(ctx context.Context) bool { return errors.Is(context.Cause(ctx), ErrKilled) }

// Warning is one that Terraform shows. Of several with the same summary, that is only the first.
type Warning struct{ Summary, Detail string }

// Object is a resource in state.
type Object struct {
	Value   cty.Value
	Tainted bool

	private      []byte
	identity     *tfprotov6.ResourceIdentityData
	dependencies []string
}

// State holds objects by address.
type State map[string]Object

// Workspace is one user's state and provider. Cancelling the context of a plan or an apply is Ctrl-C.
type Workspace struct {
	State State
	// Provider holds the arguments of the provider block.
	Provider    map[string]cty.Value
	Parallelism int

	schemas       *Schemas
	startProvider func(context.Context) tfprotov6.ProviderServer
}

// New returns a workspace with an empty state. It calls startProvider, with the context of the plan or apply, wherever
// Terraform starts a process.
func New(schemas *Schemas, startProvider func(context.Context) tfprotov6.ProviderServer) *Workspace {
	return &Workspace{State: State{}, Parallelism: defaultParallelism, schemas: schemas, startProvider: startProvider}
}

// Untaint is "terraform untaint".
func (w *Workspace) Untaint(address string) {
	object := w.State[address]
	object.Tainted = false
	w.State[address] = object
}
