package minitf

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

// walk is one pass over the resources. It has a provider of its own, which remembers nothing of an earlier walk.
type walk struct {
	*Workspace
	server tfprotov6.ProviderServer

	mu       sync.Mutex
	state    State
	warnings []Warning
}

func (w *Workspace) begin(ctx context.Context, from State) (*walk, error) {
	k := &walk{Workspace: w, server: w.startProvider(ctx), state: maps.Clone(from)}
	config, err := w.schemas.provider.complete(cty.ObjectVal(w.Provider))
	if err != nil {
		return nil, err
	}
	request := &tfprotov6.ConfigureProviderRequest{Config: w.schemas.provider.encode(config)}
	reply, err := k.server.ConfigureProvider(ctx, request)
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
		sameSummary := func(earlier Warning) bool { return earlier.Summary == diagnostic.Summary }
		switch {
		case diagnostic.Severity == tfprotov6.DiagnosticSeverityError:
			err = errors.Join(err, errors.New(diagnostic.Summary+": "+diagnostic.Detail))
		case !slices.ContainsFunc(k.warnings, sameSummary):
			k.warnings = append(k.warnings, Warning{diagnostic.Summary, diagnostic.Detail})
		}
	}
	return err
}

// upgrade has the provider read a stored object, as Terraform does ahead of any other call, even at an equal version.
func (k *walk) upgrade(ctx context.Context, address string) error {
	object, stored := k.load(address)
	if !stored {
		return nil
	}
	s := k.schemas.of(address)
	text, err := ctyjson.Marshal(object.Value, s.valueType)
	if err != nil {
		return err
	}
	reply, err := k.server.UpgradeResourceState(ctx, &tfprotov6.UpgradeResourceStateRequest{
		TypeName: s.typeName, Version: s.version, RawState: &tfprotov6.RawState{JSON: text},
	})
	if err != nil {
		return err
	}
	object.Value, err = s.decode(reply.UpgradedState)
	if err := cmp.Or(k.report(reply.Diagnostics), err); err != nil {
		return err
	}
	k.store(address, object)
	return nil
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
