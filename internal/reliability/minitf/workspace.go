// Package minitf does to a provider what Terraform does, in memory and without a process, so that a test can run
// thousands of plans and applies inside testing/synctest.
//
// It knows resource blocks, references between them, and import blocks. It has no variables, functions, data sources,
// count or lifecycle.
package minitf

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
)

const defaultParallelism = 10

// ErrInconsistent marks what Terraform reports as a bug in the provider.
var ErrInconsistent = errors.New("the provider is inconsistent")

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

	schemas *Schemas
	server  tfprotov6.ProviderServer
}

// New returns a workspace with an empty state.
func New(schemas *Schemas, server tfprotov6.ProviderServer) *Workspace {
	return &Workspace{State: State{}, Parallelism: defaultParallelism, schemas: schemas, server: server}
}

// Untaint is "terraform untaint".
func (w *Workspace) Untaint(address string) {
	object := w.State[address]
	object.Tainted = false
	w.State[address] = object
}

// walk is one pass over the resources, for which Terraform configures the provider anew.
type walk struct {
	*Workspace

	mu       sync.Mutex
	state    State
	warnings []string
}

func (w *Workspace) begin(ctx context.Context, from State) (*walk, error) {
	k := &walk{Workspace: w, state: maps.Clone(from)}
	config, err := w.schemas.provider.complete(cty.ObjectVal(w.Provider))
	if err != nil {
		return nil, err
	}
	reply, err := w.server.ConfigureProvider(ctx, &tfprotov6.ConfigureProviderRequest{Config: w.schemas.provider.encode(config)})
	if err != nil {
		return nil, err
	}
	return k, k.report(reply.Diagnostics)
}

// report keeps the warnings and returns the errors.
func (k *walk) report(diagnostics []*tfprotov6.Diagnostic) (err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	for _, diagnostic := range diagnostics {
		text := diagnostic.Summary + ": " + diagnostic.Detail
		if diagnostic.Severity == tfprotov6.DiagnosticSeverityError {
			err = errors.Join(err, errors.New(text))
		} else {
			k.warnings = append(k.warnings, text)
		}
	}
	return err
}

func (k *walk) load(address string) (Object, bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	object, found := k.state[address]
	return object, found
}

// store removes an object whose value is null.
func (k *walk) store(address string, object Object) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if object.Value.IsNull() {
		delete(k.state, address)
	} else {
		k.state[address] = object
	}
}

// visitAll visits the keys of after side by side, each once those that it lists have succeeded.
func (k *walk) visitAll(ctx context.Context, after map[string][]string, visit func(address string) error) error {
	type node struct {
		done      chan struct{}
		succeeded bool
		err       error
	}
	nodes := map[string]*node{}
	for address := range after {
		nodes[address] = &node{done: make(chan struct{})}
	}
	slots := make(chan struct{}, k.Parallelism)
	for address, n := range nodes {
		go func() {
			defer close(n.done)
			for _, earlier := range after[address] {
				if needed := nodes[earlier]; needed != nil {
					if <-needed.done; !needed.succeeded {
						return
					}
				}
			}
			slots <- struct{}{}
			defer func() { <-slots }()
			if n.err = ctx.Err(); n.err == nil {
				n.err = visit(address)
			}
			n.succeeded = n.err == nil
		}()
	}
	var failures []error
	for _, address := range slices.Sorted(maps.Keys(nodes)) {
		if <-nodes[address].done; nodes[address].err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", address, nodes[address].err))
		}
	}
	return errors.Join(failures...)
}
